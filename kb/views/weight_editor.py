"""Editing a weight, a prior or a switch in place, with its impact shown while it is typed."""

from typing import Any

from django.http import Http404, HttpResponse, QueryDict
from django.shortcuts import render
from django.template.loader import render_to_string
from django.views.decorators.http import require_POST

from inference.authored import Authored
from inference.edits import Override, SwitchOff
from inference.errors import Refusal
from inference.knowledge import Knowledge
from inference.reading import read_number
from inference.weights import Weights
from kb.actions.edits import Conflict, save_edits, stamp
from kb.draft import authored_of
from kb.models import KnowledgeBase
from kb.proposals import Proposal, accuracy_proposal, prior_proposal, ratio_proposal, read_percentage
from kb.views.base import Request, kb_page, learned_draft, ready_baseline
from kb.warming import warm_previews
from kb.weight_tables import WeightRow, prior_row

SAVED = {"HX-Trigger": "saved"}


def _cell(data: QueryDict) -> tuple[str, str, str]:
    """With no finding it is a prior, and with no diagnosis a whole finding."""
    return data.get("finding", ""), data.get("answer", ""), data.get("diagnosis", "")


def _proposal(knowledge: Knowledge, data: QueryDict) -> Proposal | None:
    """None while nothing has been typed."""
    (finding, answer, diagnosis), form, vocabulary = _cell(data), data.get("as"), knowledge.vocabulary
    value, sensitivity, specificity = (data.get(name, "").strip() for name in ("value", "sensitivity", "specificity"))
    if form == "off":
        scope = vocabulary.diagnosis(diagnosis).code if diagnosis else ""
        return Proposal([SwitchOff(finding=vocabulary.finding(finding).code, diagnosis=scope)])
    if form == "accuracy":
        rates = map(read_percentage, (sensitivity, specificity))
        return accuracy_proposal(knowledge, finding, answer, diagnosis, *rates) if sensitivity and specificity else None
    if not value:
        return None
    if finding:
        return ratio_proposal(knowledge, finding, answer, diagnosis, read_number(value))
    return prior_proposal(knowledge.authored, diagnosis, read_percentage(value))


def _stamps(draft: Authored, finding: str) -> str:
    weights: list[Override | SwitchOff] = [*draft.overrides, *draft.switches]
    return " ".join(map(stamp, [edit for edit in weights if edit.finding == finding] if finding else draft.priors))


@kb_page("kb.change_edit")
def editor(request: Request, kb: KnowledgeBase) -> HttpResponse:
    weights, (finding, answer, diagnosis) = Weights(learned_draft(kb)), _cell(request.GET)
    vocabulary = weights.knowledge.vocabulary
    context: dict[str, Any] = {"kb": kb, "seen": _stamps(weights.knowledge.authored, finding), "answer": answer}
    try:
        context["finding"] = vocabulary.finding(finding) if finding else None
        context["diagnosis"] = vocabulary.diagnosis(diagnosis) if diagnosis or not finding else None
    except Refusal:
        raise Http404 from None
    if not finding:
        context["prior"] = prior_row(weights, context["diagnosis"])
    elif diagnosis:
        if answer not in weights.counts.grid.answer_codes(context["finding"]):
            raise Http404
        context["row"] = WeightRow(weights, context["finding"], answer, context["diagnosis"])
    context["edit"] = getattr(context.get("row") or context.get("prior"), "edit", None)
    return render(request, "kb/weights/editor.html", context)


@require_POST
@kb_page("kb.change_edit")
def preview(request: Request, kb: KnowledgeBase) -> HttpResponse:
    knowledge, context = learned_draft(kb), dict[str, Any]()
    try:
        if proposal := _proposal(knowledge, request.POST):
            edited = proposal.applied_to(knowledge.authored)
            context = {"impact": ready_baseline(kb).impact(edited), "put": proposal.put}
        else:
            warm_previews(kb)
    except Refusal as refusal:
        context = {"problems": refusal.problems}
    return render(request, "kb/weights/preview.html", context)


@require_POST
@kb_page("kb.change_edit")
def save(request: Request, kb: KnowledgeBase) -> HttpResponse:
    typed = request.POST
    try:
        if (proposal := _proposal(learned_draft(kb), typed)) is None:
            raise Refusal("Type the new value.")
        seen = " ".join(typed.getlist("seen")).split()
        save_edits(
            kb, proposal, user=request.user, reason=typed.get("reason", ""), source=typed.get("source", ""), seen=seen
        )
    except Refusal as refusal:
        theirs = refusal.stamps if isinstance(refusal, Conflict) else ""
        return render(request, "kb/parts/not_saved.html", {"problems": refusal.problems, "theirs": theirs})
    return HttpResponse(headers=SAVED)


@require_POST
@kb_page("kb.change_edit")
def revert(request: Request, kb: KnowledgeBase, edit: str) -> HttpResponse:
    """An edit of any kind, named by its stamp, so that a colleague's later value is never the one removed."""
    try:
        if not (keys := [key for key, found in authored_of(kb).edits.items() if stamp(found) == edit]):
            raise Refusal(
                "A colleague has changed or removed this since the page was opened. This is how it stands now."
            )
        save_edits(kb, Proposal(drop=keys), user=request.user, reason="Reverted.", seen=[edit])
    except Refusal as refusal:
        return HttpResponse(render_to_string("kb/parts/problems.html", {"problems": refusal.problems}), headers=SAVED)
    return HttpResponse(headers=SAVED)
