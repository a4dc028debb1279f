"""What differs between two versions of a knowledge base, in a clinician's words."""

from collections.abc import Iterator
from dataclasses import dataclass, fields
from typing import Any, Literal

from inference.authored import Authored
from inference.bands import Band
from inference.checks import check_sentence
from inference.edits import Check, Edit, OutcomeGroup, Override, Page, PriorOverride, Reported, SwitchOff, WrittenRule
from inference.reported import wording
from inference.vocabulary import Finding, Term, Vocabulary, number_text

Kind = Literal["edit", "vocabulary", "settings"]
_FIELD_NAMES = {
    "cuts": "band edges",
    "minimum": "lowest plausible value",
    "maximum": "highest plausible value",
    "snomed": "SNOMED CT code",
    "loinc": "LOINC code",
    "icd10": "ICD-10 code",
    "replaces_parts": "counts in place of its parts",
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


def override_subject(override: Override, vocabulary: Vocabulary) -> str:
    finding = vocabulary.finding(override.finding)
    return f"{finding}: {answer_name(finding, override.answer)}, for {vocabulary.diagnosis(override.diagnosis)}"


def described(edit: Edit, authored: Authored) -> tuple[str, str]:
    """What an edit is about, and its value."""
    vocabulary = authored.vocabulary
    match edit:
        case Override():
            return override_subject(edit, vocabulary), f"likelihood ratio {edit.ratio:.4g}"
        case PriorOverride():
            return f"Prior of {vocabulary.diagnosis(edit.diagnosis)}", f"{100 * edit.prior:.4g}%"
        case SwitchOff():
            scope = vocabulary.diagnosis(edit.diagnosis) if edit.diagnosis else "every diagnosis"
            return f"{vocabulary.finding(edit.finding)}, for {scope}", "switched off"
        case Check():
            return f"Check: {edit.name}", check_sentence(edit, vocabulary)
        case Page():
            steps = "".join(f" [{answer} → {number}]" for answer, number in edit.answers)
            return f"Page {edit.number}: {edit.title}", f"{edit.text} {edit.question}{steps}".strip() or "empty"
        case OutcomeGroup():
            return f"{edit.outcome}: {edit.group}", f"{edit.mean:g} ± {edit.deviation:g} in {edit.patients:g} patients"
        case Reported():
            return f"Reported: {wording.about(edit, vocabulary)}", f"{wording.figure(edit)}; {wording.sources([edit])}"
        case WrittenRule():
            return "Rule", authored.parsed_rules[authored.rules.index(edit)].sentence()
    raise TypeError(edit)


def _edits(before: Authored, after: Authored) -> Iterator[Difference]:
    for key in before.edits | after.edits:
        old, new = before.edits.get(key), after.edits.get(key)
        if old != new:
            unedited = ("", "as learned" if isinstance(old or new, Override | PriorOverride | SwitchOff) else "")
            old_subject, old_value = described(old, before) if old else unedited
            new_subject, new_value = described(new, after) if new else unedited
            if old and new and old_value == new_value and old.signature != new.signature:
                new_value = "the same, with another author, reason or source"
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
