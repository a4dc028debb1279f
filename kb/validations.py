"""Cross-validated predictions for the learning cases, prepared by the worker and kept ready in memory."""

import io
import json
from functools import lru_cache
from typing import Any

import numpy as np
from django.db import transaction

from evaluation.impact import Baseline
from inference.arrays import Floats
from inference.authored import Authored
from inference.cases import Cases
from inference.cross_validation import FOLDS, CrossValidation, folds_of
from inference.document import digest
from inference.learned_document import learned_from_part, learned_to_part
from inference.progress import Progress, no_progress
from inference.vocabulary import Vocabulary
from kb.case_sets import CaseSet, case_keys, case_sets, load_cases
from kb.draft import authored_of
from kb.learning import fingerprint_of
from kb.models import KnowledgeBase, Snapshot, Validation
from kb.models.cases import LEARNING
from kb.snapshots import knowledge_of

MOST_KEPT = 6
LAYOUT = 3  # raise it when the stored arrays change, so that they are prepared again


def _version(kb: KnowledgeBase, snapshot: Snapshot | None) -> Authored:
    return knowledge_of(snapshot).authored if snapshot else authored_of(kb)


def _fingerprint(authored: Authored, cases: CaseSet, snapshot: Snapshot | None) -> str:
    """A snapshot that learned from today's cases shares its folds with a draft that does."""
    own = fingerprint_of(authored, cases)
    # The stored arrays have a column for every finding, also for one that learning passes over.
    columns = [(f.code, f.kind, list(f.answer_by_code)) for f in authored.vocabulary.findings]
    return digest([LAYOUT, own, snapshot.learning.fingerprint if snapshot else own, columns])


def baseline(kb: KnowledgeBase, snapshot: Snapshot | None = None) -> Baseline | None:
    """For the draft or a snapshot, on today's learning cases. None until the worker has prepared it."""
    authored = _version(kb, snapshot)
    fingerprint = _fingerprint(authored, case_sets(kb)[LEARNING], snapshot)
    pk = kb.validations.filter(fingerprint=fingerprint).values_list("pk", flat=True).first()
    return None if pk is None else _baseline(fingerprint, pk, authored)


@lru_cache(maxsize=4)
def _baseline(fingerprint: str, pk: int, authored: Authored) -> Baseline:
    return Baseline(_opened(fingerprint, pk, authored.vocabulary), authored)


@lru_cache(maxsize=3)
def _opened(fingerprint: str, pk: int, vocabulary: Vocabulary) -> CrossValidation:
    row = Validation.objects.get(pk=pk)
    with np.load(io.BytesIO(row.cases)) as saved:
        answers = saved["rounded"].astype(float)
        answers[:, saved["inexact"]] = saved["exact"]
        cases = Cases(saved["ids"].tolist(), answers, saved["truth"], saved["for_prevalence"], saved["patients"])
        return CrossValidation(cases, saved["fold"], [learned_from_part(p, vocabulary) for p in json.loads(row.folds)])


def _packed(answers: Floats) -> dict[str, Any]:
    """Half precision holds most columns exactly, and opens several times sooner."""
    with np.errstate(over="ignore"):
        rounded = answers.astype(np.float16)
    inexact = ((rounded != answers) & ~np.isnan(answers)).any(axis=0)
    return {"rounded": rounded, "inexact": inexact, "exact": answers[:, inexact]}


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
    arrays = io.BytesIO()
    saved = {**_packed(cases.answers), "truth": cases.truth, "for_prevalence": cases.for_prevalence}
    saved |= {"ids": np.array(cases.ids, str), "patients": cases.patients, "fold": validation.fold}
    np.savez_compressed(arrays, allow_pickle=False, **saved)
    folds = json.dumps([learned_to_part(learned) for learned in validation.learned])
    with transaction.atomic():
        # These rows copy the cases, so none may be stored once the cases have changed.
        if KnowledgeBase.objects.locked().filter(pk=kb.pk) and read == case_sets(kb)[LEARNING]:
            stored = {"cases": arrays.getvalue(), "folds": folds}
            kb.validations.get_or_create(fingerprint=_fingerprint(authored, read, snapshot), defaults=stored)
        old = kb.validations.order_by("-pk").values_list("pk", flat=True)[MOST_KEPT:]
        kb.validations.filter(pk__in=list(old)).only("pk").delete()
