"""Learned weights beside their counts, and overriding them."""

from typing import Any

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from inference.reading import read_number
from kb.actions.overrides import override_prior, override_weight, revert
from kb.models import KnowledgeBase, Override, PriorOverride
from kb.views.base import Request, kb_page, learned_draft, page, refusals_as_messages
from kb.weight_rows import stranded_overrides, weight_rows


@kb_page("kb.view_override")
def weights(request: Request, kb: KnowledgeBase, diagnosis: str = "") -> HttpResponse:
    knowledge = learned_draft(kb)
    vocabulary, counts = knowledge.vocabulary, knowledge.learned.counts
    if not vocabulary.diagnoses:
        return page(request, "kb/weights.html", "Weights")
    if (column := vocabulary.diagnosis_by_code.get(diagnosis or vocabulary.shown_diagnoses[0].code)) is None:
        raise Http404
    shown = vocabulary.diagnoses[column]
    prior = {
        "cases": counts.prevalence[column],
        "of": counts.prevalence_cases,
        "learned": counts.prior[column],
        "in_force": knowledge.model().prior[column],
        "override": next((prior for prior in knowledge.authored.priors if prior.diagnosis == shown.code), None),
    }
    context = {"diagnosis": shown, "diagnoses": vocabulary.shown_diagnoses, "prior": prior}
    rows = weight_rows(knowledge, vocabulary.shown_findings, shown)
    return page(request, "kb/weights.html", "Weights", rows=rows, stranded=stranded_overrides(knowledge), **context)


@require_POST
@kb_page("kb.change_override")
def edit(request: Request, kb: KnowledgeBase, diagnosis: str) -> HttpResponse:
    """Without a finding, it is the prior that is edited."""
    finding, answer, value, reason = (request.POST.get(name, "") for name in ("finding", "answer", "value", "reason"))
    with refusals_as_messages(request):
        if "revert" in request.POST:
            rows: Any = (
                Override.objects.filter(finding__code=finding, answer=answer) if finding else PriorOverride.objects
            )
            revert(kb, user=request.user, override=get_object_or_404(rows, diagnosis__kb=kb, diagnosis__code=diagnosis))
        elif finding:
            cell = {"finding": finding, "answer": answer, "diagnosis": diagnosis}
            override_weight(kb, user=request.user, ratio=read_number(value), reason=reason, **cell)
        else:
            override_prior(kb, user=request.user, diagnosis=diagnosis, prior=read_number(value) / 100, reason=reason)
        messages.success(request, "Saved in the draft.")
    return redirect("kb:weights", kb.code, diagnosis)
