"""Saving and reverting overrides, priors, switches, rules and checks."""

from collections.abc import Collection, Iterable
from dataclasses import asdict, replace

from evaluation.differences import described
from inference.document import digest
from inference.edits import Edit
from inference.errors import Refusal
from inference.vocabulary import Finding
from kb.actions.writing import editing, store_edits
from kb.models import KnowledgeBase
from kb.proposals import Proposal
from kb.roles import Actor, name_of


class Conflict(Refusal):
    """A colleague has set the same thing since the author last saw it."""

    def __init__(self, theirs: Iterable[Edit | Finding], *problems: str) -> None:
        super().__init__(*problems)
        self.stamps = " ".join(map(stamp, theirs))


def stamp(value: Edit | Finding) -> str:
    """Stands for this very value in a form, to tell later whether it has changed."""
    return digest(asdict(value))[:16]


def save_edits(
    kb: KnowledgeBase,
    proposal: Proposal,
    *,
    user: Actor,
    reason: str = "",
    source: str = "",
    seen: Collection[str] | None = None,
) -> None:
    """`seen` holds the stamps of the edits that the author had before them. No other is overwritten."""
    reason = reason.strip()
    if proposal.put and not reason:
        raise Refusal("Give a reason: colleagues and clinicians will see it.")
    signed = [
        replace(edit, reason=reason, source=source.strip() or edit.source, author=name_of(user))
        for edit in proposal.put
    ]
    with editing(kb, user, "kb.change_edit", reason) as draft:
        at_stake = [draft.edits[key] for key in draft.edits.keys() & {*proposal.drop, *(edit.key for edit in signed)}]
        if theirs := [edit for edit in at_stake if seen is not None and stamp(edit) not in seen]:
            said = (
                "{} has set {}: {} ({}).".format(edit.author, *described(edit, draft), edit.reason) for edit in theirs
            )
            raise Conflict(theirs, *said)
        store_edits(kb, draft, Proposal(signed, proposal.drop).applied_to(draft))
