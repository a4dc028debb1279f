"""Finding a snapshot, and opening it."""

from functools import lru_cache

from inference.document import from_document
from inference.errors import Refusal, quoted, suggestion
from inference.knowledge import Knowledge
from kb.models import KnowledgeBase, Snapshot


def find_kb(code: str) -> KnowledgeBase:
    if kb := KnowledgeBase.objects.filter(code=code).first():
        return kb
    hint = suggestion(code, KnowledgeBase.objects.values_list("code", flat=True))
    raise Refusal(f"There is no knowledge base {quoted(code)}.{hint}")


def find_snapshot(kb: KnowledgeBase, number: int | None = None) -> Snapshot:
    """By default the newest."""
    if (newest := kb.snapshots.first()) is None:
        raise Refusal(f"{kb.code} has no snapshot yet. Take one first.")
    if number is None:
        return newest
    if snapshot := kb.snapshots.filter(number=number).first():
        return snapshot
    raise Refusal(f"{kb.code} has no snapshot {number}. Its newest is {newest.number}.")


def knowledge_of(snapshot: Snapshot) -> Knowledge:
    return opened(snapshot.hash, snapshot.pk)


@lru_cache(maxsize=32)
def opened(content_hash: str, pk: int) -> Knowledge:
    return from_document(Snapshot.objects.values_list("document", flat=True).get(pk=pk))[0]
