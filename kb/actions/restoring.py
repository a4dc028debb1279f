"""Bringing an old snapshot back into the draft."""

from dataclasses import replace

from evaluation.differences import differences
from inference.vocabulary import Finding, Vocabulary
from kb.actions.documents import replace_draft
from kb.actions.snapshots import take_snapshot
from kb.actions.vocabulary import check_stored_answers
from kb.actions.writing import editing
from kb.learning import draft_knowledge
from kb.models import Snapshot
from kb.roles import Actor, require
from kb.snapshots import find_snapshot, knowledge_of


def restore(snapshot: Snapshot, *, user: Actor) -> Snapshot:
    """Gives the snapshot that holds the draft as it was. The cases stay as they are, so weights follow today's."""
    kb, old = snapshot.kb, knowledge_of(snapshot).authored
    require(user, "kb.change_edit")
    draft_knowledge(kb)  # learned before the lock is taken
    with editing(kb, user, "kb.change_edit", f"Restored from {str(snapshot).lower()}.") as draft:
        saved = find_snapshot(kb)
        if differences(knowledge_of(saved).authored, draft):
            saved = take_snapshot(kb, user=user, note=f"The draft, before {str(snapshot).lower()} was restored.")
        findings = tuple(_with_later_answers(finding, draft.vocabulary) for finding in old.vocabulary.findings)
        restored = replace(old, vocabulary=Vocabulary(findings, old.vocabulary.diagnoses))
        check_stored_answers(kb, draft.vocabulary, restored.vocabulary)
        replace_draft(kb, restored)
    return saved


def _with_later_answers(finding: Finding, draft: Vocabulary) -> Finding:
    """Cases may have come to hold answers that the snapshot never knew."""
    if finding.kind != "choice" or finding.code not in draft.finding_by_code:
        return finding
    later = (a for a in draft.finding(finding.code).unmerged().answers if a.code not in finding.answer_by_code)
    return replace(finding, answers=(*finding.answers, *later))
