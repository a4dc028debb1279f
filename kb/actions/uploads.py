"""An uploaded case file: its preview and its import, both of which can run in the background."""

from contextlib import suppress
from dataclasses import asdict, replace
from functools import partial
from typing import Any
from uuid import UUID

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.core.files.uploadedfile import UploadedFile

from inference.errors import Refusal
from inference.progress import Progress, no_progress, part_of
from kb import jobs
from kb.actions.importing import Imported, case_table, import_table
from kb.actions.snapshots import take_snapshot
from kb.actions.writing import writing
from kb.draft import vocabulary_of
from kb.files.choices import Choices
from kb.files.survey import survey
from kb.files.table import sheet_names
from kb.models import Job, KnowledgeBase, Upload

# Bytes. Such a file is previewed sooner than a worker could be asked.
SMALL_FILE = 2**18
NOT_ALLOWED = "You may no longer import cases."


def keep(kb: KnowledgeBase, user: User, earlier: UUID | None, file: UploadedFile[bytes] | None) -> Upload:
    """The file just posted, in place of the one that an earlier preview kept aside, or else that one."""
    kept = kb.uploads.filter(user=user, pk__in=[earlier] if earlier else [], state__in=Upload.UNCONFIRMED)
    if file:
        kept.only("kb").delete()
        return kb.uploads.create(user=user, name=str(file.name), data=file.read())
    if upload := kept.defer("data").first():
        return upload
    raise Refusal("Choose a file.")


def ask_for_preview(upload: Upload, choices: Choices) -> None:
    with writing(upload.kb, upload.user, "kb.add_case"):
        _set_choices(upload, Upload.State.UNREAD, choices)
        if len(upload.data) > SMALL_FILE:
            jobs.request(upload.kb, Job.Kind.PREVIEW)
            return
    _preview(upload, no_progress)


def confirm(upload: Upload, choices: Choices) -> None:
    with writing(upload.kb, upload.user, "kb.add_case"):
        if failed := upload.kb.jobs.filter(kind=Job.Kind.IMPORT, state=Job.State.FAILED).first():
            # The file that it failed on is first in line, and would hold this one up.
            for stuck in upload.kb.uploads.filter(state=Upload.State.CONFIRMED).order_by("time")[:1]:
                _close(stuck, Upload.State.REFUSED, f"The import failed: {failed.error}")
        _set_choices(upload, Upload.State.CONFIRMED, choices)
        jobs.request(upload.kb, Job.Kind.IMPORT)


def _set_choices(upload: Upload, state: str, choices: Choices) -> None:
    upload.choices = asdict(replace(choices, is_whole=True))
    Upload.objects.filter(pk=upload.pk, state__in=Upload.UNCONFIRMED).update(state=state, choices=upload.choices)


def preview_unread(kb: KnowledgeBase, progress: Progress) -> None:
    # The newest first, so that a file that fails holds up no later one.
    for upload in kb.uploads.filter(state=Upload.State.UNREAD).order_by("-time"):
        _preview(upload, progress)


def _preview(upload: Upload, progress: Progress) -> None:
    kb, data, choices = upload.kb, upload.data, Choices(**upload.choices)
    found: dict[str, Any] = {}
    try:
        table = case_table(kb, data, upload.name, choices)
        found["sheets"] = table.sheets
        found["columns"] = [asdict(column) for column in survey(table, choices, vocabulary_of(kb))]
        counted = import_table(
            kb, table, upload.name, user=upload.user, choices=choices, dry_run=True, progress=progress
        )
        found |= {"counts": str(counted), "notes": counted.notes, "warnings": counted.warnings}
    except Refusal as refusal:
        found["problems"] = refusal.problems
    except PermissionDenied:
        found["problems"] = [NOT_ALLOWED]
    if "sheets" not in found:
        with suppress(Refusal):
            found["sheets"] = sheet_names(data, upload.name)
    # If other choices were posted meanwhile, their own preview follows.
    unread = Upload.objects.filter(pk=upload.pk, state=Upload.State.UNREAD, choices=upload.choices)
    unread.update(state=Upload.State.PREVIEW, preview=found)


def import_confirmed(kb: KnowledgeBase, progress: Progress) -> None:
    """An upload is marked as done in its import's own transaction, so a killed worker neither loses nor repeats it."""
    for upload in kb.uploads.filter(state=Upload.State.CONFIRMED).order_by("time"):
        choices, part = Choices(**upload.choices), part_of(progress, 0, 0.7)
        try:
            table, done = case_table(kb, upload.data, upload.name, choices), partial(_mark_done, upload)
            import_table(kb, table, upload.name, user=upload.user, choices=choices, progress=part, done=done)
        except (Refusal, PermissionDenied) as refusal:
            _close(upload, Upload.State.REFUSED, str(refusal) or NOT_ALLOWED)
    if not kb.snapshots.exists() and (first := kb.uploads.filter(state=Upload.State.DONE).first()):
        with suppress(Refusal, PermissionDenied):
            take_snapshot(kb, user=first.user, note=f"Learned from {first.name}.", progress=part_of(progress, 0.7, 1))


def _mark_done(upload: Upload, imported: Imported) -> None:
    if not _close(upload, Upload.State.DONE, str(imported)):
        raise Refusal("The file was imported or withdrawn meanwhile.")


def _close(upload: Upload, state: str, result: str) -> bool:
    confirmed = Upload.objects.filter(pk=upload.pk, state=Upload.State.CONFIRMED)
    return bool(confirmed.update(state=state, result=result, data=b"", preview={}))
