"""Importing and exporting findings, diagnoses and cases."""

from datetime import timedelta
from functools import partial
from typing import Any

from django import forms
from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import redirect
from django.utils import timezone
from unfold.widgets import UnfoldAdminFileFieldWidget

from inference.errors import Refusal
from kb.actions.cases import Imported, import_cases, note_held_out_access
from kb.actions.term_files import import_terms
from kb.case_sets import visible_cases
from kb.draft import vocabulary_of
from kb.files.case_file import Choices
from kb.files.case_resources import CaseExport
from kb.files.resources import DiagnosisResource, FindingResource
from kb.files.writing import CONTENT_TYPES, file_bytes
from kb.models import KnowledgeBase, Upload
from kb.models.vocabulary import listed
from kb.navigation import list_url
from kb.roles import require
from kb.views.base import Request, download, kb_page, page

MODELS = {"findings": "finding", "diagnoses": "diagnosis", "cases": "case"}
RESOURCES = {"findings": FindingResource, "diagnoses": DiagnosisResource}
UPLOADS_KEPT = timedelta(hours=2)


class ImportForm(forms.Form):
    file = forms.FileField(required=False, widget=UnfoldAdminFileFieldWidget, help_text="CSV, TSV, xlsx, xls or ods.")
    upload = forms.UUIDField(required=False, widget=forms.HiddenInput)
    sheet = forms.CharField(required=False, help_text="Only if the workbook has several.")


class CaseImportForm(ImportForm):
    create = forms.BooleanField(required=False, label="Add the findings, answers and diagnoses that are new")
    empty_means = forms.ChoiceField(
        required=False,
        label="An empty diagnoses cell means",
        choices=[("", "A mistake"), ("none", "None of the diagnoses"), ("unknown", "Not yet known")],
    )
    ignored = forms.CharField(required=False, label="Columns to leave out", help_text="Separated by semicolons.")


def _checked_model(request: Request, what: str, verb: str) -> str:
    if what not in MODELS:
        raise Http404
    require(request.user, f"kb.{verb}_{MODELS[what]}")
    return MODELS[what]


@kb_page("kb.view_knowledgebase")
def import_file(request: Request, kb: KnowledgeBase, what: str) -> HttpResponse:
    """A preview first; the file is kept aside until it is confirmed."""
    model = _checked_model(request, what, "add")
    form_class = CaseImportForm if what == "cases" else ImportForm
    data = request.POST.copy()
    form = form_class(data or None, request.FILES or None, initial={"create": not kb.diagnoses.exists()})
    context: dict[str, Any] = {"form": form, "what": what}
    if form.is_valid():
        try:
            upload = context["upload"] = _upload(request, kb, form.cleaned_data)
            data["upload"] = str(upload.pk)
            confirmed = "confirm" in request.POST and not form.cleaned_data["file"]
            context["preview"] = imported = _import(request, kb, what, upload, form.cleaned_data, dry_run=not confirmed)
            if confirmed:
                upload.delete()
                messages.success(request, f"{what.capitalize()} imported: {imported}.")
                return redirect(kb if what == "cases" else list_url(kb, model))
        except Refusal as refusal:
            context["problems"] = refusal.problems
    return page(request, "kb/import.html", f"Import {what}", **context)


def _upload(request: Request, kb: KnowledgeBase, data: dict[str, Any]) -> Upload:
    Upload.objects.filter(time__lt=timezone.now() - UPLOADS_KEPT).delete()
    mine = kb.uploads.filter(user=request.user)
    if file := data["file"]:
        mine.filter(pk=data["upload"]).delete()
        return kb.uploads.create(user=request.user, name=file.name, data=file.read())
    if upload := mine.filter(pk=data["upload"]).first():
        return upload
    raise Refusal("Choose a file.")


def _import(
    request: Request, kb: KnowledgeBase, what: str, upload: Upload, data: dict[str, Any], dry_run: bool
) -> Imported:
    if what == "cases":
        choices = Choices(
            create=data["create"], empty_means=data["empty_means"], ignored=listed(data["ignored"]), sheet=data["sheet"]
        )
        action = partial(import_cases, kb, choices=choices)
    else:
        action = partial(import_terms, RESOURCES[what](kb), sheet=data["sheet"])
    return action(bytes(upload.data), upload.name, user=request.user, dry_run=dry_run)


@kb_page("kb.view_knowledgebase")
def export_file(request: Request, kb: KnowledgeBase, what: str, ending: str) -> HttpResponse:
    _checked_model(request, what, "view")
    if ending not in CONTENT_TYPES:
        raise Http404
    if what == "cases":
        if request.user.has_perm("kb.open_held_out"):
            note_held_out_access(kb, request.user, "An export of all cases")
        dataset = CaseExport(vocabulary_of(kb), visible_cases(request.user).filter(kb=kb)).export()
    else:
        dataset = RESOURCES[what](kb).export()
    return download(
        file_bytes([dataset.headers, *dataset], ending), f"{kb.code}-{what}.{ending}", CONTENT_TYPES[ending]
    )
