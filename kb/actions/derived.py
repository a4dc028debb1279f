"""Saving and deleting derived findings and criteria sets."""

from collections.abc import Collection
from dataclasses import replace

from inference.errors import Refusal
from inference.grammar import answers_named
from inference.vocabulary import Answer, Finding, Vocabulary, folded
from kb.actions.edits import Conflict, stamp
from kb.actions.vocabulary import curating, store_terms
from kb.draft import vocabulary_of
from kb.files.guessing import name_from
from kb.models import KnowledgeBase
from kb.roles import Actor


def with_derived(vocabulary: Vocabulary, finding: Finding) -> Vocabulary:
    """A derived choice gains the answers that its formula names."""
    if finding.kind == "choice":
        new = [code for code in answers_named(finding.formula) if folded(code) not in finding.answer_by_spelling]
        more = (Answer(code=code, name=name_from(code), order=at) for at, code in enumerate(new, len(finding.answers)))
        finding = replace(finding, answers=(*finding.answers, *more))
    return Vocabulary((*(f for f in vocabulary.findings if f.code != finding.code), finding), vocabulary.diagnoses)


def save_derived(kb: KnowledgeBase, finding: Finding, *, user: Actor, reason: str, seen: Collection[str] = ()) -> None:
    with curating(kb, user, "kb.change_finding", reason):
        vocabulary = vocabulary_of(kb)
        if finding.code in vocabulary.finding_by_code:
            if not (old := vocabulary.finding(finding.code)).formula:
                raise Refusal(f"There is already a finding with the code {finding.code}.")
            if stamp(old) not in seen:
                raise Conflict([old], f"A colleague has since saved “{old}” as: {old.formula}")
        vocabulary = with_derived(vocabulary, finding)
        vocabulary.check()
        store_terms(kb, [vocabulary.finding(finding.code)], [])
