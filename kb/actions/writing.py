"""What all writes share: the permission check, the transaction, the lock and the history."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from typing import Any

from django.db import transaction

from evaluation.differences import differences
from inference.authored import Authored
from inference.document import digest
from kb import jobs
from kb.draft import authored_of
from kb.models import Change, Edit, Job, KnowledgeBase, Undo
from kb.roles import Actor, name_of, require


@contextmanager
def writing(kb: KnowledgeBase, user: Actor, permission: str) -> Iterator[None]:
    """Writers to one knowledge base take turns, and each sees what the one before left."""
    require(user, permission)
    with transaction.atomic():
        kb.refresh_from_db(from_queryset=KnowledgeBase.objects.locked())
        yield


@contextmanager
def editing(kb: KnowledgeBase, user: Actor, permission: str, reason: str = "") -> Iterator[Authored]:
    """Yields the draft as it stands. An edit that leaves it broken is refused and undone; the rest are recorded."""
    with writing(kb, user, permission):
        before = authored_of(kb)
        yield before
        after = authored_of(kb)
        if orphans := after.orphans():
            store_edits(kb, after, after := after.with_edits(drop=[edit.key for edit in orphans]))
        after.check()
        author = name_of(user)
        Change.objects.bulk_create(
            Change(kb=kb, author=author, reason=reason, kind=d.kind, subject=d.subject, before=d.before, after=d.after)
            for d in differences(before, after)
        )
        if (before.vocabulary, before.settings) != (after.vocabulary, after.settings):
            jobs.request(kb, Job.Kind.LEARN, Job.Kind.VALIDATE)
        elif kb.live_id and before != after:
            jobs.request(kb, Job.Kind.VALIDATE)  # for what the draft does against the live snapshot


def cases_changed(kb: KnowledgeBase, user: Actor, subject: str, **details: Any) -> None:
    """Whatever copies the cases as they were goes, and whatever follows from them is redone."""
    record(kb, user, "cases", subject, **details)
    kb.validations.only("pk").delete()
    kb.contrasts.all().delete()
    Undo.objects.filter(kb=kb).only("pk").delete()
    jobs.request(kb, *jobs.AFTER_CASES)


def record(kb: KnowledgeBase, user: Actor, kind: str, subject: str, **details: Any) -> None:
    kb.changes.create(author=name_of(user), kind=kind, subject=subject, **details)


def store_edits(kb: KnowledgeBase, before: Authored, after: Authored) -> None:
    """Call it while editing."""
    gone = [digest(key) for key, edit in before.edits.items() if after.edits.get(key) != edit]
    kb.edits.filter(key__in=gone).delete()
    Edit.objects.bulk_create(
        Edit(kb=kb, kind=edit.kind, key=digest(key), content=json.dumps(asdict(edit)))
        for key, edit in after.edits.items()
        if before.edits.get(key) != edit
    )
