"""Listing, adding and removing rules."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from inference.errors import Refusal
from inference.grammar import parse_rule
from kb.actions.rules import add_rule, remove_rule
from kb.draft import vocabulary_of
from kb.models import KnowledgeBase
from kb.views.base import Request, kb_page, page


@kb_page("kb.view_rule")
def rules(request: Request, kb: KnowledgeBase) -> HttpResponse:
    typed, problems = {name: request.POST.get(name, "") for name in ("text", "reason", "source")}, []
    if request.method == "POST":
        try:
            add_rule(kb, user=request.user, **typed)
            messages.success(request, "The rule is in the draft.")
            return redirect("kb:rules", kb.code)
        except Refusal as refusal:
            problems = refusal.problems
    vocabulary = vocabulary_of(kb)
    rows = [(row, parse_rule(row.text, vocabulary)) for row in kb.rules.all()]
    return page(request, "kb/rules.html", "Rules", rows=rows, typed=typed, problems=problems)


@require_POST
@kb_page("kb.delete_rule")
def remove(request: Request, kb: KnowledgeBase, pk: int) -> HttpResponse:
    remove_rule(kb, user=request.user, rule=get_object_or_404(kb.rules, pk=pk))
    messages.success(request, "The rule is removed from the draft.")
    return redirect("kb:rules", kb.code)
