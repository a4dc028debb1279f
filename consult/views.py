"""The consult page. Answers are only ever posted, and are never stored."""

from typing import Any

from django import forms
from django.http import HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_POST

from consult.consultation import consultation
from inference.vocabulary import Vocabulary
from kb.answer_form import answer_fields, given_answers, questions
from kb.models import KnowledgeBase
from kb.models.cases import HELD_OUT
from kb.roles import require
from kb.snapshots import knowledge_of
from kb.views.base import Request, kb_page, page


def index(request: Request) -> HttpResponse:
    require(request.user, "kb.consult")
    live = KnowledgeBase.objects.exclude(live=None).select_related("live")
    return page(request, "consult/index.html", "Consult", bases=live)


def _form(vocabulary: Vocabulary, data: QueryDict | None = None) -> forms.Form:
    form = forms.Form(data, label_suffix="")
    form.fields = answer_fields(vocabulary)
    return form


@kb_page("kb.consult")
def consult(request: Request, kb: KnowledgeBase) -> HttpResponse:
    if kb.live is None:
        return page(request, "consult/page.html", "Consult")
    knowledge = knowledge_of(kb.live)
    form = _form(knowledge.vocabulary)
    asked = questions(knowledge.vocabulary, form)
    evaluation = kb.live.evaluations.filter(case_set=HELD_OUT).first()
    context: dict[str, Any] = {"knowledge": knowledge, "tested_on": evaluation.summary["cases"] if evaluation else 0}
    return page(request, "consult/page.html", "Consult", sections=asked, result=consultation(knowledge, {}), **context)


@require_POST
@kb_page("kb.consult")
def result(request: Request, kb: KnowledgeBase, number: int) -> HttpResponse:
    """A page keeps the snapshot that it opened with, so publishing never changes a consultation half-way."""
    snapshot = get_object_or_404(kb.snapshots.filter(publications__isnull=False).distinct(), number=number)
    knowledge = knowledge_of(snapshot)
    form = _form(knowledge.vocabulary, request.POST)
    context: dict[str, Any] = {"form": form, "superseded": kb.live_id != snapshot.pk}
    if form.is_valid():
        context["result"] = consultation(
            knowledge, given_answers(form.cleaned_data), rest_not_asked="rest_not_asked" in request.POST
        )
    return render(request, "consult/result.html", context)
