"""Saving an edit from a form of its own."""

from typing import Any

from inference.edits import Edit
from inference.errors import Refusal
from kb.actions.edits import Conflict, save_edits, stamp
from kb.models import KnowledgeBase
from kb.proposals import Proposal
from kb.views.base import Request


def saved(request: Request, kb: KnowledgeBase, new: Edit | None, old: Edit | None, context: dict[str, Any]) -> bool:
    """If not, the context gains what the form must show and post again: its `problems`, and what has been `seen`."""
    typed = request.POST
    seen = context["seen"] = typed.get("seen", stamp(old) if old else "")
    if new is None:
        return False
    try:
        signed = {"reason": typed.get("reason", ""), "source": typed.get("source", "")}
        save_edits(kb, Proposal([new], [old.key] if old else []), user=request.user, seen=seen.split(), **signed)
    except Conflict as conflict:
        context["seen"] = " ".join([seen, *map(stamp, conflict.theirs)])
        context["problems"] = [*conflict.problems, "Save again to replace it."]
    except Refusal as refusal:
        context["problems"] = refusal.problems
    return "problems" not in context
