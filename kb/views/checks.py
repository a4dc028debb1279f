"""Checks: made-up patients, and what is expected for them."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect

from evaluation.checks import run_checks
from inference.edits import Check
from inference.vocabulary import Vocabulary
from kb.answer_form import answer_fields, given_answers, initial_answers, questions
from kb.models import Feedback, KnowledgeBase
from kb.views.base import Request, kb_page, learned_draft, page
from kb.views.edit_forms import saved

EXPECTATIONS = [
    ("excluded", "is excluded"),
    ("not_excluded", "is not excluded"),
    ("in_first", "is in the first … places"),
    ("above", "is above … %"),
    ("below", "is below … %"),
    ("flagged", "A red flag is raised (for any diagnosis)"),
]


class CheckForm(forms.Form):
    name = forms.CharField(max_length=200, widget=forms.TextInput({"placeholder": "Onset at 12"}))
    diagnosis = forms.ChoiceField(required=False)
    expectation = forms.ChoiceField(choices=EXPECTATIONS)
    value = forms.FloatField(label="Places or %", required=False, widget=forms.TextInput({"inputmode": "decimal"}))
    reason = forms.CharField()

    def __init__(self, vocabulary: Vocabulary, data: Any, old: Check | None) -> None:
        super().__init__(data, label_suffix="")
        self.about = list(self)
        self.fields |= answer_fields(vocabulary)
        self.fields["diagnosis"].choices = [(d.code, str(d)) for d in vocabulary.shown_diagnoses]  # type: ignore[attr-defined]
        if old:
            value = old.value if old.expectation == "in_first" else 100 * old.value
            self.initial = (
                vars(old) | {"value": f"{value:g}" if value else ""} | initial_answers(vocabulary, old.answers)
            )

    def check(self) -> Check:
        data = self.cleaned_data
        expectation, value = data["expectation"], data["value"] or 0.0
        return Check(
            name=data["name"],
            answers=given_answers(data),
            expectation=expectation,
            diagnosis="" if expectation == "flagged" else data["diagnosis"],
            value={"in_first": value, "above": value / 100, "below": value / 100}.get(expectation, 0.0),
        )


@kb_page("kb.view_edit")
def checks(request: Request, kb: KnowledgeBase) -> HttpResponse:
    knowledge = learned_draft(kb)
    return page(
        request,
        "kb/checks/list.html",
        "Checks",
        rows=list(zip(knowledge.authored.checks, run_checks(knowledge), strict=True)),
    )


@kb_page("kb.change_edit")
def edit(request: Request, kb: KnowledgeBase, feedback: int = 0) -> HttpResponse:
    draft = learned_draft(kb).authored
    old = next((check for check in draft.checks if check.name == request.GET.get("name")), None)
    form = CheckForm(draft.vocabulary, request.POST or None, old)
    if sent := Feedback.objects.filter(snapshot__kb=kb, pk=feedback).first():
        form.initial = initial_answers(draft.vocabulary, sent.answers)
    context: dict[str, Any] = {"form": form}
    if saved(request, kb, form.check() if form.is_valid() else None, old, context):
        messages.success(request, "The check is in the draft. Every snapshot will run it.")
        return redirect("kb:checks", kb.code)
    return page(request, "kb/checks/edit.html", "Check", sections=questions(draft.vocabulary, form), **context)
