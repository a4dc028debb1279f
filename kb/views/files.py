"""Importing and exporting the parts of a knowledge base."""

from functools import partial
from typing import Any

from django import forms
from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import redirect
from unfold.widgets import UnfoldAdminFileFieldWidget

from inference.errors import Refusal
from kb.actions.cases import note_held_out_access
from kb.actions.term_files import import_edits, import_terms
from kb.actions.uploads import keep
from kb.case_sets import visible_cases
from kb.draft import authored_of, vocabulary_of
from kb.files.case_resources import CaseExport
from kb.files.edit_files import COLUMNS, edit_rows
from kb.files.resources import AnswerResource, DiagnosisResource, FindingResource
from kb.files.writing import CONTENT_TYPES, file_bytes
from kb.models import KnowledgeBase, Upload
from kb.navigation import list_url
from kb.roles import require
from kb.views.base import Request, download, kb_page, page

MODELS = {"findings": "finding", "diagnoses": "diagnosis", "cases": "case", "answers": "finding"} | dict.fromkeys(
    COLUMNS, "edit"
)
PAGES = {"overrides": "weights", "rules": "rules", "literature": "literature"}
RESOURCES = {"findings": FindingResource, "answers": AnswerResource, "diagnoses": DiagnosisResource}


class FileForm(forms.Form):
    file = forms.FileField(required=False, widget=UnfoldAdminFileFieldWidget, help_text="CSV, TSV, xlsx, xls or ods.")
    upload = forms.UUIDField(required=False, widget=forms.HiddenInput)
    sheet = forms.CharField(required=False, help_text="Only if the workbook has several.")


def _checked_model(request: Request, what: str, verb: str) -> str:
    if what not in MODELS:
        raise Http404
    require(request.user, f"kb.{verb}_{MODELS[what]}")
    return MODELS[what]


def kept_upload(request: Request, kb: KnowledgeBase) -> Upload:
    form = FileForm(request.POST, request.FILES)
    if not form.is_valid():
        raise Refusal(*(str(error) for errors in form.errors.values() for error in errors))
    return keep(kb, request.user, form.cleaned_data["upload"], form.cleaned_data["file"])


@kb_page("kb.view_knowledgebase")
def import_file(request: Request, kb: KnowledgeBase, what: str) -> HttpResponse:
    """Of anything but cases. A preview comes first."""
    model, sheet = _checked_model(request, what, "add"), request.POST.get("sheet", "")
    context: dict[str, Any] = {"form": FileForm(initial={"sheet": sheet}), "what": what}
    try:
        if request.method == "POST":
            upload = context["upload"] = kept_upload(request, kb)
            context["form"].initial["upload"] = upload.pk
            confirmed, data = "confirm" in request.POST and not request.FILES, upload.data
            action = partial(import_edits, kb, what) if what in COLUMNS else partial(import_terms, RESOURCES[what](kb))
            context["preview"] = action(data, upload.name, user=request.user, sheet=sheet, dry_run=not confirmed)
            if confirmed:
                upload.delete()
                messages.success(request, f"{what.capitalize()} imported: {context['preview']}.")
                return redirect(f"kb:{PAGES[what]}", kb.code) if what in PAGES else redirect(list_url(kb, model))
    except Refusal as refusal:
        context["problems"] = refusal.problems
    return page(request, "kb/import.html", f"Import {what}", **context)


@kb_page("kb.view_knowledgebase")
def export_file(request: Request, kb: KnowledgeBase, what: str, ending: str) -> HttpResponse:
    _checked_model(request, what, "view")
    if ending not in CONTENT_TYPES:
        raise Http404
    if what in COLUMNS:
        rows = edit_rows(authored_of(kb), what)
    else:
        if what == "cases" and request.user.has_perm("kb.open_held_out"):
            note_held_out_access(kb, request.user, "An export of all cases")
        cases = visible_cases(request.user).filter(kb=kb)
        dataset = (CaseExport(vocabulary_of(kb), cases) if what == "cases" else RESOURCES[what](kb)).export()
        rows = [dataset.headers, *dataset]
    return download(file_bytes(rows, ending), f"{kb.code}-{what}.{ending}", CONTENT_TYPES[ending])
