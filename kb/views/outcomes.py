"""Outcome curves, from published figures or from a column of the cases."""

from typing import Any

import numpy as np
from django import forms
from django.contrib import messages
from django.db.models import TextField
from django.db.models.functions import Cast
from django.http import HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from inference.authored import Authored
from inference.edits import OutcomeGroup
from inference.outcomes import estimates, groups_from_cases
from kb.actions.edits import save_edits, stamp
from kb.draft import authored_of
from kb.models import KnowledgeBase
from kb.models.cases import LEARNING
from kb.proposals import Proposal
from kb.views.base import Request, kb_page, page, ready_baseline, refusals_as_messages
from kb.views.edit_forms import saved

SHOWN_AT = (0.05, 0.25, 0.5, 0.75, 0.95)
SAMPLED_FOR_COLUMNS = 2000


class GroupForm(forms.Form):
    outcome = forms.CharField(max_length=200, help_text="Such as: Events within a year.")
    diagnosis = forms.ChoiceField()
    group = forms.CharField(max_length=100, help_text="One of its values. Enter them all, also “no event”.")
    shown_as = forms.CharField(required=False, help_text="Groups with one name are added up. Leave empty to hide it.")
    mean = forms.FloatField(
        widget=forms.TextInput, help_text="Of these patients' probabilities of the diagnosis, 0 to 1."
    )
    deviation = forms.FloatField(widget=forms.TextInput, help_text="Their standard deviation.")
    patients = forms.FloatField(widget=forms.TextInput, help_text="The group's size, which is its weight.")
    sample = forms.FloatField(
        required=False, widget=forms.TextInput, help_text="Real patients, if the size counts estimates."
    )
    equal_weights = forms.BooleanField(required=False, label="The groups count alike, whatever their size")
    source = forms.CharField()
    reason = forms.CharField()

    def __init__(self, draft: Authored, data: Any, old: OutcomeGroup | None) -> None:
        super().__init__(data, label_suffix="", initial=vars(old) if old else None)
        self.fields["diagnosis"].choices = [(d.code, str(d)) for d in draft.vocabulary.shown_diagnoses]  # type: ignore[attr-defined]

    def edit(self) -> OutcomeGroup:
        self.cleaned_data["sample"] = self.cleaned_data["sample"] or 0.0
        return OutcomeGroup(**self.cleaned_data)


@kb_page("kb.change_edit")
def listing(request: Request, kb: KnowledgeBase) -> HttpResponse:
    draft, context = authored_of(kb), dict[str, Any]()
    old = next((group for group in draft.outcomes if stamp(group) == request.GET.get("edit")), None)
    form = GroupForm(draft, request.POST or None, old)
    if saved(request, kb, form.edit() if form.is_valid() else None, old, context):
        return redirect("kb:outcomes", kb.code)
    diagnoses = dict.fromkeys(group.diagnosis for group in draft.outcomes)
    curves = [
        row for code in diagnoses for row in zip(*(estimates(draft.outcomes, code, p) for p in SHOWN_AT), strict=True)
    ]
    # As text, since comparing JSON would parse every case.
    stored = kb.cases.alias(text=Cast("outcomes", TextField())).exclude(text="{}").order_by("pk")
    context |= {"form": form, "groups": draft.outcomes, "curves": curves, "shown_at": SHOWN_AT}
    context |= {
        "columns": sorted(set().union(*stored.values_list("outcomes", flat=True)[:SAMPLED_FOR_COLUMNS])),
        "diagnoses": draft.vocabulary.shown_diagnoses,
    }
    return page(request, "kb/outcomes.html", "Outcome curves", **context)


@require_POST
@kb_page("kb.change_edit")
def from_cases(request: Request, kb: KnowledgeBase) -> HttpResponse:
    """With cross-validated probabilities, which are spread as a new patient's will be."""
    baseline, column = ready_baseline(kb), request.POST.get("column", "")
    cases, draft = baseline.validation.cases, baseline.authored
    with refusals_as_messages(request):
        diagnosis = draft.vocabulary.diagnosis(request.POST.get("diagnosis", "")).code
        at = draft.vocabulary.diagnosis_by_code[diagnosis]
        stored = dict(kb.cases.filter(case_set=LEARNING).order_by().values_list("case_id", "outcomes"))
        values = np.array([stored.get(case_id, {}).get(column, "") for case_id in cases.ids], object)
        rows = cases.one_each((cases.truth[:, at] == 1) & (values != ""))
        predicted = baseline.validation.predict(draft, rows)[:, at]
        groups = groups_from_cases(column, diagnosis, values[rows].tolist(), predicted)
        replaced = [group.key for group in draft.outcomes if group.outcome == column]
        source = f"From {sum(group.patients for group in groups):,.0f} {'simulated ' * kb.simulated}learning cases."
        save_edits(kb, Proposal(groups, replaced), user=request.user, reason="Fitted to the cases.", source=source)
        messages.success(request, "The curves are in the draft. Fit them again when the cases have changed.")
    return redirect("kb:outcomes", kb.code)
