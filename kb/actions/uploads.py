"""Importing an uploaded case file in the background."""

from contextlib import suppress

from django.core.exceptions import PermissionDenied

from inference.errors import Refusal
from inference.progress import Progress, part_of
from kb.actions.cases import Imported, import_cases
from kb.actions.snapshots import take_snapshot
from kb.files.choices import Choices
from kb.models import KnowledgeBase, Upload


def import_confirmed(kb: KnowledgeBase, progress: Progress) -> None:
    """An upload is marked as done in its import's own transaction, so a killed worker neither loses nor repeats it."""
    for upload in kb.uploads.filter(state=Upload.State.CONFIRMED).order_by("time"):
        row = Upload.objects.filter(pk=upload.pk)

        def done(imported: Imported) -> None:
            row.update(state=Upload.State.DONE, result=str(imported), data=b"")  # noqa: B023

        try:
            reading = part_of(progress, 0, 0.7)
            import_cases(
                kb,
                bytes(upload.data),
                upload.name,
                user=upload.user,
                choices=Choices(**upload.choices),
                progress=reading,
                done=done,
            )
        except (Refusal, PermissionDenied) as refusal:
            row.update(state=Upload.State.REFUSED, result=str(refusal) or "You may no longer import cases.", data=b"")
    if not kb.snapshots.exists() and (first := kb.uploads.filter(state=Upload.State.DONE).first()):
        with suppress(Refusal, PermissionDenied):
            take_snapshot(kb, user=first.user, note=f"Learned from {first.name}.", progress=part_of(progress, 0.7, 1))
