"""Making knowledge bases, and curating their findings, diagnoses and settings."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from typing import Any

from django.core.exceptions import ValidationError
from django.db.models import Model

from inference import vocabulary
from inference.authored import Authored
from inference.errors import Refusal, quoted, refuse_any
from inference.vocabulary import Vocabulary, number_text
from kb.actions.writing import editing, record
from kb.draft import authored_of
from kb.learning import lives_on_inherited_weights
from kb.models import Answer, Diagnosis, Finding, KnowledgeBase
from kb.models.vocabulary import band_edges
from kb.roles import Actor, require


def create_kb(kb: KnowledgeBase, *, user: Actor) -> KnowledgeBase:
    require(user, "kb.add_knowledgebase")
    try:
        kb.full_clean()
    except ValidationError as error:
        raise Refusal(f"{quoted(kb.code)} cannot be a new knowledge base. {' '.join(error.messages)}") from None
    kb.save()
    record(kb, user, "settings", "Knowledge base", after=kb.name)
    return kb


@contextmanager
def curating(kb: KnowledgeBase, user: Actor, permission: str, reason: str = "") -> Iterator[KnowledgeBase]:
    """An edit of the vocabulary or settings, which may not leave stored answers unreadable."""
    with editing(kb, user, permission, reason) as before:
        yield kb
        after = authored_of(kb)
        check_stored_answers(kb, before.vocabulary, after.vocabulary)
        _check_rules_keep_their_meaning(before, after)
        if lives_on_inherited_weights(kb):
            _check_nothing_needs_recounting(before.vocabulary, after.vocabulary)


def _check_rules_keep_their_meaning(before: Authored, after: Authored) -> None:
    def matched(authored: Authored) -> dict[str, list[set[str]]]:
        findings = authored.vocabulary.findings
        tests = {w.text: rule.condition.tests() for w, rule in zip(authored.rules, authored.parsed_rules, strict=True)}
        tests |= {findings[one.column].formula: one.formula.tests() for one in authored.derivations.derived}
        return {
            text: [{code for code, at in test.finding.answer_by_code.items() if at in test.values} for test in own]
            for text, own in tests.items()
        }

    old = matched(before)
    changed = [text for text, codes in matched(after).items() if old.get(text, codes) != codes]
    refuse_any([f"This would change which answers {quoted(text, 200)} matches. Change that first." for text in changed])


def _check_nothing_needs_recounting(before: Vocabulary, after: Vocabulary) -> None:
    def counted(finding: vocabulary.Finding) -> object:
        return (
            finding.kind,
            finding.cuts,
            finding.formula * finding.has_weights,
            [(answer.code, answer.merged) for answer in finding.answers if answer.merged],
        )

    old = {finding.code: counted(finding) for finding in before.findings}
    refuse_any(
        [
            f"The weights of {finding.code} came with an imported snapshot, and cannot be counted again in another way "
            "until there are learning cases."
            for finding in after.findings
            if old.get(finding.code, counted(finding)) != counted(finding)
        ]
    )


def check_stored_answers(kb: KnowledgeBase, before: Vocabulary, after: Vocabulary) -> None:
    def readable(finding: vocabulary.Finding) -> set[str | type]:
        return {float} if finding.is_number else set(finding.answer_by_code)

    old = {finding.code: readable(finding) for finding in before.findings}
    at_risk = {f.code: readable(f) for f in after.findings if f.code not in old or old[f.code] - readable(f)}
    lost = Counter[str]()
    for answers in kb.cases.order_by().values_list("answers", flat=True).iterator() if at_risk else ():
        for code in at_risk.keys() & answers.keys():
            if (answers[code] if isinstance(answers[code], str) else float) not in at_risk[code]:
                lost[code] += 1
    refuse_any(
        [
            f"{cases:,} stored cases answer {code} with a value that it could no longer hold. "
            "Let an answer count as another instead of deleting it; for another kind of finding, use a new code."
            for code, cases in lost.items()
        ]
    )


def store_terms(
    kb: KnowledgeBase, findings: Collection[vocabulary.Finding], diagnoses: Iterable[vocabulary.Diagnosis]
) -> None:
    """Add these terms to the draft, or update those that it has. Call it while editing."""
    _store(Diagnosis, "kb_id", [{"kb_id": kb.pk} | _columns(Diagnosis, diagnosis) for diagnosis in diagnoses])
    rows = [
        {"kb_id": kb.pk, "bands": "; ".join(map(number_text, f.cuts))} | _columns(Finding, f, "answers", "cuts")
        for f in findings
    ]
    _store(Finding, "kb_id", rows)
    owners = dict(kb.findings.values_list("code", "pk"))
    answers = [(owners[f.code], answer) for f in findings if f.kind == "choice" for answer in f.answers]
    rows = [{"finding_id": owner, "merged_into": None} | _columns(Answer, a, "merged") for owner, a in answers]
    _store(Answer, "finding_id", rows)
    kept = {(row.finding_id, row.code): row for row in Answer.objects.filter(finding__kb=kb)}
    rows = [
        {"finding_id": owner, "code": code, "merged_into": kept[owner, answer.code]}
        for owner, answer in answers
        for code in answer.merged
    ]
    _store(Answer, "finding_id", rows)


def _store(model: type[Model], owner: str, rows: list[dict[str, Any]]) -> None:
    """Adds them all at once. Where the owner has that code already, only the given columns change."""
    if rows:
        unique = [owner, "code"]
        terms = {(row[owner], row["code"]): model(**row) for row in rows}.values()
        changing = [name for name in rows[0] if name not in unique]
        model._default_manager.bulk_create(terms, update_conflicts=True, unique_fields=unique, update_fields=changing)


def _columns(model: type[Model], term: vocabulary.Term, *left_out: str) -> dict[str, Any]:
    """Held to the limits of the forms, which a term from a snapshot document has never met."""
    columns = {name: value for name, value in asdict(term).items() if name not in left_out}
    columns["synonyms"] = "; ".join(term.synonyms)
    for field in model._meta.concrete_fields:
        try:
            field.run_validators(columns.get(field.name))
        except ValidationError as error:
            raise Refusal(f"The {field.verbose_name} of {quoted(term.code)}: {' '.join(error.messages)}") from None
    return columns


def set_bands(kb: KnowledgeBase, finding: str, edges: str, *, user: Actor, seen: str) -> None:
    """No edges means automatic ones. `seen` is what the author had before them."""
    with curating(kb, user, "kb.change_finding"):
        row = kb.findings.get(code=finding)
        if row.bands != seen:
            raise Refusal(
                f"A colleague has just set the edges to {row.bands or 'automatic'}, so yours ({edges}) were not saved."
            )
        row.bands = "; ".join(map(number_text, band_edges(edges)))
        row.save()
