"""Making knowledge bases, and curating their findings, diagnoses and settings."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from typing import Any

from django.core.exceptions import ValidationError

from inference import vocabulary
from inference.errors import Refusal, quoted, refuse_any
from inference.knowledge import Authored
from inference.rules import Rule
from inference.vocabulary import Vocabulary, number_text
from kb.actions.writing import editing, record
from kb.draft import authored_of
from kb.learning import lives_on_inherited_weights
from kb.models import Answer, Diagnosis, Finding, KnowledgeBase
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
        _check_stored_answers(kb, before.vocabulary, after.vocabulary)
        _check_rules_keep_their_meaning(before, after)
        if lives_on_inherited_weights(kb):
            _check_nothing_needs_recounting(before.vocabulary, after.vocabulary)


def _check_rules_keep_their_meaning(before: Authored, after: Authored) -> None:
    def matched(rule: Rule) -> list[set[str]]:
        return [
            {code for code, at in test.finding.answer_by_code.items() if at in test.values}
            for test in rule.condition.tests()
        ]

    old = {written.text: matched(rule) for written, rule in zip(before.rules, before.parsed_rules, strict=True)}
    refuse_any(
        [
            f"This would change which answers the rule {quoted(written.text, 200)} matches. Change the rule first."
            for written, rule in zip(after.rules, after.parsed_rules, strict=True)
            if old.get(written.text, matched(rule)) != matched(rule)
        ]
    )


def _check_nothing_needs_recounting(before: Vocabulary, after: Vocabulary) -> None:
    def counted(finding: vocabulary.Finding) -> object:
        return finding.kind, finding.cuts, [(answer.code, answer.merged) for answer in finding.answers if answer.merged]

    old = {finding.code: counted(finding) for finding in before.findings}
    refuse_any(
        [
            f"The weights of {finding.code} came with an imported snapshot, and cannot be counted again in another way "
            "until there are learning cases."
            for finding in after.findings
            if old.get(finding.code, counted(finding)) != counted(finding)
        ]
    )


def _check_stored_answers(kb: KnowledgeBase, before: Vocabulary, after: Vocabulary) -> None:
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
    kb: KnowledgeBase, findings: Iterable[vocabulary.Finding], diagnoses: Iterable[vocabulary.Diagnosis]
) -> None:
    """Add these terms to the draft, or update those that it has. Call it while editing."""
    for diagnosis in diagnoses:
        Diagnosis.objects.update_or_create(kb=kb, code=diagnosis.code, defaults=_columns(diagnosis))
    for finding in findings:
        columns = _columns(finding, "answers", "cuts") | {"bands": "; ".join(map(number_text, finding.cuts))}
        row, _ = Finding.objects.update_or_create(kb=kb, code=finding.code, defaults=columns)
        for answer in finding.answers if finding.kind == "choice" else ():
            columns = _columns(answer, "merged") | {"merged_into": None}
            kept, _ = Answer.objects.update_or_create(finding=row, code=answer.code, defaults=columns)
            for code in answer.merged:
                Answer.objects.update_or_create(finding=row, code=code, defaults={"merged_into": kept})


def _columns(term: vocabulary.Term, *left_out: str) -> dict[str, Any]:
    columns = {name: value for name, value in asdict(term).items() if name not in left_out}
    return columns | {"synonyms": "; ".join(term.synonyms)}
