"""Cross-validated predictions for the learning cases, prepared by the worker and kept ready in memory."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np
from django.db import transaction

from evaluation.impact import Baseline
from inference.authored import Authored
from inference.cross_validation import FOLDS, CrossValidation, folds_of
from inference.document import digest
from inference.learned import Learned
from inference.learned_document import learned_from_part, learned_to_part
from inference.progress import Progress, no_progress
from inference.vocabulary import Vocabulary
from kb.case_sets import CaseSet, case_keys, case_sets, load_cases, lock_if_unchanged
from kb.draft import authored_of
from kb.learning import fingerprint_of
from kb.models import KnowledgeBase, Snapshot, Validation
from kb.models.cases import LEARNING
from kb.packed_cases import LAYOUT, packed, unpacked
from kb.snapshots import knowledge_of

MOST_KEPT = 6


@dataclass(frozen=True)
class Version:
    """The draft or a snapshot, and the learning cases, as they were when they were read."""

    kb: KnowledgeBase
    snapshot: Snapshot | None
    authored: Authored
    cases: CaseSet

    def with_snapshot(self, snapshot: Snapshot) -> Version:
        return replace(self, snapshot=snapshot, authored=knowledge_of(snapshot).authored)

    @cached_property
    def fingerprint(self) -> str:
        """A snapshot that learned from today's cases shares its folds with a draft that does."""
        own = fingerprint_of(self.authored, self.cases)
        # The stored arrays have a column for every finding, also for one that learning passes over.
        columns = [(f.code, f.kind, list(f.answer_by_code)) for f in self.authored.vocabulary.findings]
        return digest([LAYOUT, own, self.snapshot.learning.fingerprint if self.snapshot else own, columns])

    def stored(self) -> int | None:
        """The key of its cross-validation. None until the worker has prepared that."""
        return self.kb.validations.filter(fingerprint=self.fingerprint).values_list("pk", flat=True).first()

    def baseline(self) -> Baseline | None:
        pk = self.stored()
        return None if pk is None else _baseline(self.fingerprint, pk, self.authored)


def version_of(kb: KnowledgeBase, snapshot: Snapshot | None = None) -> Version:
    authored = knowledge_of(snapshot).authored if snapshot else authored_of(kb)
    return Version(kb, snapshot, authored, case_sets(kb)[LEARNING])


@lru_cache(maxsize=4)
def _baseline(fingerprint: str, pk: int, authored: Authored) -> Baseline:
    return Baseline(_opened(fingerprint, pk, authored.vocabulary), authored)


@lru_cache(maxsize=3)
def _opened(fingerprint: str, pk: int, vocabulary: Vocabulary) -> CrossValidation:
    cases, folds = Validation.objects.values_list("cases", "folds").get(pk=pk)
    return CrossValidation(*unpacked(bytes(cases)), _StoredFolds(folds, vocabulary))


@dataclass(frozen=True)
class _StoredFolds:
    """Opened at first use, since some pages need only the cases."""

    text: str
    vocabulary: Vocabulary

    @cached_property
    def _learned(self) -> list[Learned]:
        return [learned_from_part(part, self.vocabulary) for part in json.loads(self.text)]

    def __iter__(self) -> Iterator[Learned]:
        return iter(self._learned)


def prepare(version: Version, progress: Progress = no_progress) -> None:
    if version.stored():
        return
    kb, snapshot, authored = version.kb, version.snapshot, version.authored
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
        if lock_if_unchanged(kb, LEARNING, read):
            stored = {"cases": arrays, "folds": folds}
            kb.validations.get_or_create(fingerprint=replace(version, cases=read).fingerprint, defaults=stored)
        old = kb.validations.order_by("-pk").values_list("pk", flat=True)[MOST_KEPT:]
        kb.validations.filter(pk__in=list(old)).only("pk").delete()
