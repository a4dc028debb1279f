"""Freezing the draft."""

import json

from inference.document import Origin, to_document
from inference.errors import Refusal
from inference.progress import Progress, no_progress
from kb import jobs
from kb.actions.writing import record, writing
from kb.contrasts import want_parts
from kb.draft import authored_of
from kb.learning import ensure_learning, knowledge_from
from kb.models import Job, KnowledgeBase, Learning, Snapshot
from kb.roles import Actor, name_of, require
from kb.snapshots import knowledge_of


def take_snapshot(kb: KnowledgeBase, *, user: Actor, note: str = "", progress: Progress = no_progress) -> Snapshot:
    require(user, "kb.add_snapshot")
    # Learning is slow, so it is done before taking the lock, and found ready afterwards.
    ensure_learning(kb, authored_of(kb), progress)
    with writing(kb, user, "kb.add_snapshot"):
        authored = authored_of(kb)
        if not authored.vocabulary.diagnoses:
            raise Refusal("There is nothing to freeze yet: add a diagnosis, or import cases.")
        learning = ensure_learning(kb, authored)
        origin = Origin(code=kb.code, name=kb.name, number=next_number(kb), note=note.strip())
        document = to_document(knowledge_from(authored, learning), origin)
        previous = kb.snapshots.first()
        snapshot = store_snapshot(kb, user, json.dumps(document), document["hash"], learning, origin.note)
        if previous and knowledge_of(previous).authored.edits != authored.edits:
            want_parts(previous, snapshot)  # the comparison that is likeliest to be opened
            jobs.request(kb, Job.Kind.VALIDATE, number=snapshot.number)
        return snapshot


def next_number(kb: KnowledgeBase) -> int:
    newest = kb.snapshots.first()
    return newest.number + 1 if newest else 1


def store_snapshot(
    kb: KnowledgeBase, user: Actor, document: str, content_hash: str, learning: Learning, note: str
) -> Snapshot:
    snapshot = kb.snapshots.create(
        number=next_number(kb), document=document, hash=content_hash, learning=learning, note=note, author=name_of(user)
    )
    record(kb, user, "snapshot", str(snapshot), after="taken", reason=note)
    jobs.request(kb, Job.Kind.EVALUATE)
    return snapshot
