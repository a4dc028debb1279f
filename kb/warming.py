"""What a server does before anyone asks."""

import gc
import threading
from contextlib import closing

from django.db import connection
from django.urls import reverse

from kb.models import Change, KnowledgeBase
from kb.snapshots import knowledge_of
from kb.validations import version_of


def warm_up() -> None:
    """Every page's code and the live snapshots are loaded now, rather than during someone's first visit."""
    reverse("admin:index")
    for kb in KnowledgeBase.objects.with_live():
        if kb.live:
            knowledge_of(kb.live).model()
    connection.close()
    gc.freeze()  # so that no later collection pauses a page to walk through all of it
    threading.Thread(target=_warm_latest, daemon=True).start()


def _warm_latest() -> None:
    with closing(connection):
        if latest := Change.objects.first():
            warm_previews(latest.kb)


def warm_previews(kb: KnowledgeBase) -> None:
    """Before anything is typed, since a draft's first preview would otherwise predict every case twice."""
    if ready := version_of(kb).baseline():
        _ = ready.known, ready.tally  # which it keeps, with its predictions
