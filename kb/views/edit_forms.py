"""Saving an edit from a form of its own."""

from typing import Any

from inference.edits import Edit
from inference.errors import Refusal
from kb.actions.edits import Conflict, save_edits, stamp
from kb.models import KnowledgeBase
from kb.proposals import Proposal
from kb.views.base import Request


def not_saved(refusal: Refusal, seen: str) -> dict[str, Any]:
    """What a form must show and post again: its `problems`, and the stamps of what its author has now `seen`."""
    if isinstance(refusal, Conflict):
        return {"problems": [*refusal.problems, "Save again to replace it."], "seen": f"{seen} {refusal.stamps}"}
    return {"problems": refusal.problems, "seen": seen}


def saved(request: Request, kb: KnowledgeBase, new: Edit | None, old: Edit | None, context: dict[str, Any]) -> bool:
    """If not, the context gains what `not_saved` gives."""
    typed = request.POST
    seen = context["seen"] = typed.get("seen", stamp(old) if old else "")
    if new is None:
        return False
    try:
        signed = {"reason": typed.get("reason", ""), "source": typed.get("source", "")}
        save_edits(kb, Proposal([new], [old.key] if old else []), user=request.user, seen=seen.split(), **signed)
    except Refusal as refusal:
        context |= not_saved(refusal, seen)
    return "problems" not in context
