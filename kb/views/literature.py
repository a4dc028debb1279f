"""Rates and priors from the literature: listing and editing them."""

from itertools import groupby
from typing import Any, get_args, get_type_hints

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect

from inference.edits import Reported
from inference.errors import Refusal
from inference.reported import wording
from inference.vocabulary import Vocabulary
from kb.actions.edits import stamp
from kb.draft import authored_of
from kb.files.literature import COLUMNS, cells_of, read_entry
from kb.models import KnowledgeBase
from kb.views.base import Request, kb_page, page
from kb.views.edit_forms import saved

HELP = {
    "answer": "A choice, or a band such as <1, 1..2 or >=2. Separate several by semicolons.",
    "when": "Optional: a condition on other findings, such as sex = male and age < 40.",
    "form": "A rate, a curve, or a term of a risk score.",
    "count": "How many of the patients gave the answer, or for a prior had the diagnosis.",
    "patients": "How many were studied.",
    "rate": "In place of a count: a proportion, such as 0.84.",
    "error": "The standard error of the rate, or of a risk term's a.",
    "mean": "Of a Gaussian or beta curve. For a risk term of a number: the value that leaves the prior as it is.",
    "deviation": "Of a Gaussian or beta curve.",
    "a": "A logistic curve's log odds are a + b x + c x². A risk term's log odds ratio is a + b x.",
    "over": "The number finding that is x.",
    "low": "The range that was studied. Outside it, the value at its edge is used.",
    "status": "Checked means that somebody read the figure in a publication.",
    "note": "Clinicians see it beside the figure.",
}


class EntryForm(forms.Form):
    def __init__(self, vocabulary: Vocabulary, data: Any, old: Reported | None) -> None:
        blank = Reported(diagnosis=next((d.code for d in vocabulary.shown_diagnoses), ""))
        super().__init__(data, initial=cells_of(old or blank), label_suffix="")
        findings = [(f.code, str(f)) for f in vocabulary.shown_findings if f.has_weights]
        hints = get_type_hints(Reported)
        choices = {
            "finding": [("", "None: this is a prior"), *findings],
            "diagnosis": [*((d.code, str(d)) for d in vocabulary.shown_diagnoses), ("", "All the others")],
            "over": [("", "None"), *(pair for pair in findings if vocabulary.finding(pair[0]).is_number)],
            **{name: [(word, word.capitalize()) for word in get_args(hints[name])] for name in ("form", "status")},
        }
        for name in [*COLUMNS, "reason"]:
            common: dict[str, Any] = {"required": name in ("source", "reason"), "help_text": HELP.get(name, "")}
            self.fields[name] = (
                forms.ChoiceField(choices=choices[name], **common)
                if name in choices
                else forms.CharField(max_length=4000, **common)
            )


@kb_page("kb.view_edit")
def listing(request: Request, kb: KnowledgeBase) -> HttpResponse:
    draft = authored_of(kb)
    vocabulary = draft.vocabulary
    groups = [
        (
            str(vocabulary.finding(code)) if code else "Priors",
            [(edit, wording.about(edit, vocabulary), wording.figure(edit)) for edit in edits],
        )
        for code, edits in groupby(draft.reported, key=lambda edit: edit.finding)
    ]
    return page(request, "kb/literature/list.html", "Literature", groups=groups)


@kb_page("kb.change_edit")
def edit(request: Request, kb: KnowledgeBase) -> HttpResponse:
    draft, wanted = authored_of(kb), request.GET.get("entry")
    old = next((one for one in draft.reported if stamp(one) == wanted), None)
    form, context, new = EntryForm(draft.vocabulary, request.POST or None, old), dict[str, Any](), None
    if wanted and old is None and not request.POST:
        messages.warning(request, "That figure has since been changed or removed.")
        return redirect("kb:literature", kb.code)
    try:
        new = read_entry(form.cleaned_data, draft.vocabulary) if form.is_valid() else None
    except Refusal as refusal:
        context["problems"] = refusal.problems
    if saved(request, kb, new, old, context):
        messages.success(request, "The figure is in the draft.")
        return redirect("kb:literature", kb.code)
    return page(request, "kb/literature/edit.html", "Reported figure", form=form, **context)
