"""From a clinic's own spreadsheet to cases: preview, correct, confirm, and undo."""

from typing import Any, cast

from django.contrib import messages
from django.http import HttpResponse, QueryDict
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from inference.errors import Refusal
from inference.vocabulary import folded
from kb import jobs
from kb.actions.undoing import undo_import
from kb.actions.uploads import ask_for_preview, confirm
from kb.draft import vocabulary_of
from kb.files.choices import COLUMN_ROLES, EVERY_COLUMN, FINDING, Choices
from kb.files.collecting import empty_workbook
from kb.files.mapping import as_code
from kb.files.writing import CONTENT_TYPES
from kb.models import Job, KnowledgeBase, Undo, Upload
from kb.models.vocabulary import listed
from kb.views.base import Request, Waiting, download, kb_page, page, refusals_as_messages
from kb.views.files import FileForm, kept_upload


def _choices(typed: QueryDict, kb: KnowledgeBase) -> Choices:
    """A first preview starts from what is remembered. After that the form decides all that it shows."""
    if "surveyed" not in typed:
        return Choices(create=not kb.diagnoses.exists() or "create" in typed).over(kb.import_choices)
    headers = typed.getlist("header")
    old = Choices().over(kb.import_choices)
    columns, spellings = old.columns, old.spellings
    blanks = old.blanks | {EVERY_COLUMN: list(listed(typed.get("blanks", "")))}
    for at, header in enumerate(map(folded, headers)):
        columns.pop(header, None)
        # A role that was only shown stays a guess, which may change once codes for blank are declared.
        if (role := typed.get(f"role-{at}", "")) != typed.get(f"guess-{at}") or (
            role == "ignored" and "create" not in typed
        ):
            columns[header] = role
        blanks[header] = list(listed(typed.get(f"blanks-{at}", "")))
        pairs = zip(typed.getlist(f"text-{at}"), typed.getlist(f"means-{at}"), strict=False)
        shown = set(map(as_code, typed.getlist(f"text-{at}")))
        unshown = {text: means for text, means in spellings.get(header, {}).items() if as_code(text) not in shown}
        spellings[header] = unshown | {text: means.strip() for text, means in pairs if means.strip()}
    return Choices(
        create="create" in typed,
        exclusive={"yes": True, "no": False}.get(typed.get("exclusive", "")),
        sheet=typed.get("sheet", ""),
        empty_means=cast(Any, typed.get("empty_means") if typed.get("empty_means") in ("none", "unknown") else ""),
        unticked=cast(Any, typed.get("unticked") if typed.get("unticked") in ("no", "blank") else ""),
        commas="commas" in typed,
        columns=columns,
        blanks=blanks,
        spellings=spellings,
    )


def _form(request: Request, **context: Any) -> HttpResponse:
    return page(request, "kb/import_cases.html", "Import cases", form=FileForm(), **context)


@kb_page("kb.add_case")
def start(request: Request, kb: KnowledgeBase) -> HttpResponse:
    if request.method != "POST":
        return _form(request, undo=Undo.objects.filter(kb=kb).only("name").first())
    try:
        upload = kept_upload(request, kb)
    except Refusal as refusal:
        return _form(request, problems=refusal.problems)
    choices = _choices(QueryDict() if request.FILES and "surveyed" in request.POST else request.POST, kb)
    (confirm if "confirm" in request.POST and not request.FILES else ask_for_preview)(upload, choices)
    return redirect("kb:upload", kb.code, upload.pk)


@kb_page("kb.add_case")
def uploaded(request: Request, kb: KnowledgeBase, upload: str) -> HttpResponse:
    """Its preview, and once that is confirmed, where the import ends."""
    if (row := kb.uploads.defer("data").filter(pk=upload, user=request.user).first()) is None:
        messages.info(request, "That file is no longer kept here.")
        return redirect("kb:import", kb.code, "cases")
    if row.state == Upload.State.UNREAD:
        raise Waiting(Job.Kind.PREVIEW)
    if row.state == Upload.State.PREVIEW:
        choices, findings = Choices(**row.choices), vocabulary_of(kb).shown_findings
        roles = COLUMN_ROLES | {FINDING + finding.code: str(finding) for finding in findings}
        every_blank = "; ".join(choices.blanks.get(EVERY_COLUMN, ()))
        return _form(request, upload=row, choices=choices, roles=roles, every_blank=every_blank, **row.preview)
    if row.state == Upload.State.CONFIRMED or jobs.pending(kb, Job.Kind.IMPORT):
        raise Waiting(Job.Kind.IMPORT)
    row.delete()
    if row.state == Upload.State.REFUSED:
        return _form(request, problems=row.result.splitlines())
    messages.success(request, f"Cases imported: {row.result}.")
    newest = kb.snapshots.first()
    return redirect(newest if newest and newest.time > row.time else kb)


@require_POST
@kb_page("kb.add_case")
def undo(request: Request, kb: KnowledgeBase) -> HttpResponse:
    with refusals_as_messages(request):
        messages.success(request, f"The import of {undo_import(kb, user=request.user)} is undone.")
    return redirect("kb:import", kb.code, "cases")


@kb_page("kb.view_finding")
def workbook(request: Request, kb: KnowledgeBase) -> HttpResponse:
    return download(empty_workbook(vocabulary_of(kb)), f"{kb.code}-empty.xlsx", CONTENT_TYPES["xlsx"])
