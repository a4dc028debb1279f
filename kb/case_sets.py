"""Stored cases as sets: their sizes, their fingerprints and their arrays."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np
from django.db.models import Count, QuerySet, Sum
from numpy.typing import NDArray

from inference.cases import Cases, answer_array, stable_hash, truth_array
from inference.vocabulary import Vocabulary
from kb.models import Case, KnowledgeBase
from kb.models.cases import HELD_OUT, LEARNING
from kb.roles import Actor, may

CHUNK = 2000


@dataclass(frozen=True)
class CaseSet:
    size: int = 0
    digests: int = 0

    @property
    def fingerprint(self) -> str:
        return f"{self.size}-{self.digests:x}"


def case_sets(kb: KnowledgeBase) -> dict[str, CaseSet]:
    """Learning, held-out, and then any outside cohorts."""
    return case_sets_of([kb])[kb.pk]


def case_sets_of(kbs: Sequence[KnowledgeBase]) -> dict[int, dict[str, CaseSet]]:
    found = {kb.pk: {LEARNING: CaseSet(), HELD_OUT: CaseSet()} for kb in kbs}
    rows = Case.objects.filter(kb__in=kbs).order_by("kb_id", "case_set").values_list("kb_id", "case_set")
    for pk, name, size, digests in rows.annotate(Count("digest"), Sum("digest")):
        found[pk][name] = CaseSet(size, int(digests))
    return found


def lock_if_unchanged(kb: KnowledgeBase, name: str, read: CaseSet) -> bool:
    """In a transaction, before storing what tells of patients: none may be stored once the cases have changed."""
    return bool(KnowledgeBase.objects.locked().filter(pk=kb.pk)) and case_sets(kb).get(name) == read


def visible_cases(user: Actor) -> QuerySet[Case]:
    if not may(user, "kb.view_case"):
        return Case.objects.none()
    return Case.objects.all() if may(user, "kb.open_held_out") else Case.objects.filter(case_set=LEARNING)


def load_cases(kb: KnowledgeBase, name: str, vocabularies: Sequence[Vocabulary]) -> tuple[list[Cases], CaseSet]:
    """A set's diagnosed cases as each vocabulary reads them, and the fingerprint of the very rows read."""
    query = kb.cases.filter(case_set=name).order_by()
    rows = query.values_list("case_id", "answers", "diagnoses", "for_prevalence", "digest", "patient").iterator(CHUNK)
    ids, counted, digests, patients = [], [], [], []
    answers = [[answer_array(vocabulary, [])] for vocabulary in vocabularies]
    truths = [[truth_array(vocabulary, [])] for vocabulary in vocabularies]
    while chunk := list(islice(rows, CHUNK)):
        digests += [row[4] for row in chunk]
        diagnosed = [row for row in chunk if row[2] is not None]
        ids += [row[0] for row in diagnosed]
        counted += [row[3] for row in diagnosed]
        patients += [row[5] for row in diagnosed]
        for at, vocabulary in enumerate(vocabularies):
            answers[at].append(answer_array(vocabulary, [row[1] for row in diagnosed]))
            truths[at].append(truth_array(vocabulary, [row[2] or {} for row in diagnosed]))
    # No hash is negative, so a case without one is a patient of its own.
    keys = np.array([~at if patient is None else patient for at, patient in enumerate(patients)], np.int64)
    read = (
        Cases(ids, np.vstack(a), np.vstack(t), np.array(counted, bool), keys)
        for a, t in zip(answers, truths, strict=True)
    )
    return [cases.in_order_of_id() for cases in read], CaseSet(len(digests), sum(digests))


def case_keys(ids: Iterable[str]) -> NDArray[np.int64]:
    return np.array([stable_hash("case", case_id) for case_id in ids], "<i8")
