"""Cross-validated predictions for the learning cases, prepared by the worker and kept ready in memory."""

import json
from dataclasses import asdict
from functools import lru_cache
from typing import Any

import numpy as np
from django.db import transaction
from django.db.models import QuerySet

from evaluation.comparison import Difference
from evaluation.impact import Baseline, Impact
from inference.authored import Authored
from inference.cross_validation import FOLDS, CrossValidation, folds_of
from inference.document import authored_content, digest
from inference.learned_document import learned_from_part, learned_to_part
from inference.progress import Progress, no_progress
from inference.vocabulary import Vocabulary
from kb.case_sets import CaseSet, case_keys, case_sets, load_cases
from kb.draft import authored_of
from kb.learning import fingerprint_of
from kb.models import KnowledgeBase, Snapshot, Validation
from kb.models.cases import LEARNING
from kb.packed_cases import LAYOUT, packed, unpacked
from kb.snapshots import knowledge_of

MOST_KEPT = 6


def _version(kb: KnowledgeBase, snapshot: Snapshot | None) -> Authored:
    return knowledge_of(snapshot).authored if snapshot else authored_of(kb)


def _fingerprint(authored: Authored, cases: CaseSet, snapshot: Snapshot | None) -> str:
    """A snapshot that learned from today's cases shares its folds with a draft that does."""
    own = fingerprint_of(authored, cases)
    # The stored arrays have a column for every finding, also for one that learning passes over.
    columns = [(f.code, f.kind, list(f.answer_by_code)) for f in authored.vocabulary.findings]
    return digest([LAYOUT, own, snapshot.learning.fingerprint if snapshot else own, columns])


def _stored(kb: KnowledgeBase, draft: Authored, cases: CaseSet) -> QuerySet[Validation]:
    return kb.validations.filter(fingerprint=_fingerprint(draft, cases, None))


def baseline(kb: KnowledgeBase, snapshot: Snapshot | None = None) -> Baseline | None:
    """For the draft or a snapshot, on today's learning cases. None until the worker has prepared it."""
    return _ready(kb, snapshot, case_sets(kb)[LEARNING])


def _ready(kb: KnowledgeBase, snapshot: Snapshot | None, cases: CaseSet) -> Baseline | None:
    authored = _version(kb, snapshot)
    fingerprint = _fingerprint(authored, cases, snapshot)
    pk = kb.validations.filter(fingerprint=fingerprint).values_list("pk", flat=True).first()
    return None if pk is None else _baseline(fingerprint, pk, authored)


@lru_cache(maxsize=4)
def _baseline(fingerprint: str, pk: int, authored: Authored) -> Baseline:
    return Baseline(_opened(fingerprint, pk, authored.vocabulary), authored)


@lru_cache(maxsize=3)
def _opened(fingerprint: str, pk: int, vocabulary: Vocabulary) -> CrossValidation:
    row = Validation.objects.get(pk=pk)
    return CrossValidation(
        *unpacked(bytes(row.cases)), [learned_from_part(p, vocabulary) for p in json.loads(row.folds)]
    )


def kept_impact(kb: KnowledgeBase, live: Snapshot) -> Impact | None:
    """The draft in place of the live snapshot, if the worker has worked that out since either changed."""
    draft = authored_of(kb)
    found = _kept(_stored(kb, draft, case_sets(kb)[LEARNING])).get(_pair(draft, live))
    return Impact(**found | {"difference": Difference(**found["difference"])}) if found else None


def keep_impact(kb: KnowledgeBase) -> None:
    if kb.live is None:
        return
    cases = case_sets(kb)[LEARNING]
    if draft := _ready(kb, None, cases):
        row, pair = _stored(kb, draft.authored, cases), _pair(draft.authored, kb.live)
        if pair not in _kept(row) and (live := _ready(kb, kb.live, cases)):
            row.update(impacts={pair: asdict(draft.against(live))})


def _kept(row: QuerySet[Validation]) -> dict[str, Any]:
    return row.values_list("impacts", flat=True).first() or {}


def _pair(draft: Authored, live: Snapshot) -> str:
    return digest([authored_content(draft), live.pk])


def prepare(kb: KnowledgeBase, snapshot: Snapshot | None = None, progress: Progress = no_progress) -> None:
    if baseline(kb, snapshot):
        return
    authored = _version(kb, snapshot)
    [cases], read = load_cases(kb, LEARNING, [authored.vocabulary])
    usable = np.ones(len(cases), bool)
    if snapshot:
        # A snapshot learns only from the cases that it had, so that new cases show as a change too.
        usable = np.isin(case_keys(cases.ids), np.frombuffer(snapshot.learning.case_keys, "<i8"))
    if snapshot and not usable.any():
        validation = CrossValidation(cases, folds_of(cases), [knowledge_of(snapshot).learned] * FOLDS)
    else:
        validation = CrossValidation.of(authored, cases, progress, usable)
    arrays = packed(cases, validation.fold)
    folds = json.dumps([learned_to_part(learned) for learned in validation.learned])
    with transaction.atomic():
        # These rows copy the cases, so none may be stored once the cases have changed.
        if KnowledgeBase.objects.locked().filter(pk=kb.pk) and read == case_sets(kb)[LEARNING]:
            stored = {"cases": arrays, "folds": folds}
            kb.validations.get_or_create(fingerprint=_fingerprint(authored, read, snapshot), defaults=stored)
        old = kb.validations.order_by("-pk").values_list("pk", flat=True)[MOST_KEPT:]
        kb.validations.filter(pk__in=list(old)).only("pk").delete()
