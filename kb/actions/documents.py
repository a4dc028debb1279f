"""Starting a knowledge base from a snapshot document, or from another."""

import json
import re
from dataclasses import asdict, replace

from django.db import transaction

from inference.authored import Authored
from inference.document import digest, from_document
from inference.errors import Refusal
from kb.actions.snapshots import store_snapshot
from kb.actions.vocabulary import create_kb, store_terms
from kb.actions.writing import editing, store_edits
from kb.draft import authored_of
from kb.models import KnowledgeBase, Snapshot
from kb.roles import Actor


@transaction.atomic
def import_document(data: bytes, *, user: Actor, code: str | None = None) -> Snapshot:
    knowledge, origin = from_document(data)
    raw, code = json.loads(data), code or origin.code
    if re.search(r"(?<!\\)(\\\\)*\\u0000", json.dumps(raw)):
        raise Refusal("Some text in the document holds a NUL character.")
    if KnowledgeBase.objects.filter(code=code).exists():
        raise Refusal(f"There is already a knowledge base {code}. Import this one under another code, with --as.")
    kb = create_kb(KnowledgeBase(code=code, name=origin.name if code == origin.code else code), user=user)
    with editing(kb, user, "kb.add_knowledgebase", f"Imported from snapshot {origin.number} of {origin.code}."):
        replace_draft(kb, knowledge.authored)
    # A document names no cases. If this installation made it, it is known which to keep out of evaluations.
    twin = Snapshot.objects.filter(hash=raw["hash"]).order_by("pk").first()
    weights, keys = raw["content"]["learned"], twin.learning.case_keys if twin else b""
    kb.inherited = kb.learnings.create(fingerprint=digest(weights), weights=json.dumps(weights), case_keys=keys)
    kb.save()
    raw["origin"] |= {"code": kb.code, "name": kb.name, "number": 1}
    return store_snapshot(kb, user, json.dumps(raw), raw["hash"], kb.inherited, origin.note)


def replace_draft(kb: KnowledgeBase, authored: Authored) -> None:
    """Call it while editing."""
    for name, value in (asdict(authored.settings) | asdict(authored.about)).items():
        setattr(kb, name, value)
    kb.save()
    for rows in (kb.edits, kb.findings, kb.diagnoses):
        rows.all().delete()
    store_terms(kb, authored.vocabulary.findings, authored.vocabulary.diagnoses)
    store_edits(kb, Authored(vocabulary=authored.vocabulary), authored)


def copy_vocabulary(source: KnowledgeBase, kb: KnowledgeBase, *, user: Actor) -> None:
    """With its rules, checks and pages; without its cases, or any weight."""
    with editing(kb, user, "kb.add_knowledgebase", f"Copied from {source.code}.") as empty:
        copied = authored_of(source)
        replace_draft(kb, replace(copied, about=empty.about, overrides=(), priors=(), switches=()))
