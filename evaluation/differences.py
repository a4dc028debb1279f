"""What differs between two versions of a knowledge base, in a clinician's words."""

from collections.abc import Iterator
from dataclasses import dataclass, fields
from typing import Any, Literal

from inference.bands import Band
from inference.knowledge import Authored
from inference.overrides import Edit
from inference.vocabulary import Finding, Term, number_text

Kind = Literal["edit", "vocabulary", "settings"]
_FIELD_NAMES = {
    "cuts": "band edges",
    "minimum": "lowest plausible value",
    "maximum": "highest plausible value",
    "snomed": "SNOMED CT code",
    "loinc": "LOINC code",
    "icd10": "ICD-10 code",
    "exclusive": "diagnoses exclude each other",
    "possible_weight": "weight of a possible diagnosis",
}


@dataclass(frozen=True)
class Difference:
    """An empty `before` is something added, and an empty `after` something removed."""

    kind: Kind
    subject: str
    before: str
    after: str
    old: Edit | None = None
    new: Edit | None = None


def differences(before: Authored, after: Authored) -> list[Difference]:
    old, new = before.vocabulary, after.vocabulary
    return [
        *_edits(before, after),
        *_terms("Finding", old.findings, new.findings),
        *_terms("Diagnosis", old.diagnoses, new.diagnoses),
        *_fields("settings", "Settings", before.settings, after.settings),
        *_fields("settings", "About", before.about, after.about),
    ]


def answer_name(finding: Finding, code: str) -> str:
    if finding.is_number:
        return Band.parse(code).describe(finding.unit)
    return next((str(answer) for answer in finding.answers if answer.code == code), code)


def _described_edits(authored: Authored) -> dict[tuple[str, ...], tuple[Edit, str, str]]:
    """By what each edit is about: the edit, its subject and its value."""
    vocabulary = authored.vocabulary
    described: dict[tuple[str, ...], tuple[Edit, str, str]] = {}
    for o in authored.overrides:
        finding = vocabulary.finding(o.finding)
        subject = f"{finding}: {answer_name(finding, o.answer)}, for {vocabulary.diagnosis(o.diagnosis)}"
        described["weight", o.finding, o.answer, o.diagnosis] = (o, subject, f"likelihood ratio {o.ratio:.4g}")
    for p in authored.priors:
        described["prior", p.diagnosis] = (p, f"Prior of {vocabulary.diagnosis(p.diagnosis)}", f"{100 * p.prior:.4g}%")
    for written, rule in zip(authored.rules, authored.parsed_rules, strict=True):
        described["rule", written.text] = (written, "Rule", rule.sentence())
    return described


def _edits(before: Authored, after: Authored) -> Iterator[Difference]:
    olds, news = _described_edits(before), _described_edits(after)
    for key in olds | news:
        unedited = (None, "", "" if key[0] == "rule" else "as learned")
        (old, old_subject, old_value), (new, new_subject, new_value) = olds.get(key, unedited), news.get(key, unedited)
        if old != new:
            yield Difference("edit", new_subject or old_subject, old_value, new_value, old, new)


def _terms(what: str, before: tuple[Term, ...], after: tuple[Term, ...]) -> Iterator[Difference]:
    olds, news = {term.code: term for term in before}, {term.code: term for term in after}
    for code in olds | news:
        if code in olds and code in news:
            yield from _fields("vocabulary", str(news[code]), olds[code], news[code])
        else:
            yield Difference("vocabulary", what, str(olds.get(code, "")), str(news.get(code, "")))


def _fields(kind: Kind, subject: str, before: Any, after: Any) -> Iterator[Difference]:
    if before == after:
        return
    for field in fields(after):
        old, new = getattr(before, field.name), getattr(after, field.name)
        if field.name == "answers":
            yield from _terms(f"{subject}: answer", old, new)
        elif old != new:
            name = _FIELD_NAMES.get(field.name, field.name.replace("_", " "))
            yield Difference(kind, f"{subject}: {name}", _worded(old) or "none", _worded(new) or "none")


def _worded(value: object) -> str:
    if isinstance(value, tuple):
        return "; ".join(map(_worded, value))
    if isinstance(value, bool):
        return "yes" if value else "no"
    return number_text(value) if isinstance(value, float) else "" if value is None else str(value)
