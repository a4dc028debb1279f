"""Patients as arrays."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import repeat

import numpy as np
from numpy.typing import NDArray

from inference.arrays import Flags, Floats, Indices
from inference.vocabulary import Vocabulary

DEFINITE, POSSIBLE = 1.0, 0.5
StoredAnswers = Mapping[str, str | float]


def stable_hash(*keys: str) -> int:
    """63 bits that depend on the keys alone, on any machine and in any release."""
    return int.from_bytes(hashlib.sha256("\x1f".join(keys).encode()).digest()[:8], "big") >> 1


def shares_of(patients: Indices) -> Floats:
    return 1 / np.bincount(patients)[patients]


@dataclass(frozen=True)
class Cases:
    """`answers` is patients × findings: a number, a choice's position, or NaN for a blank.

    `truth` is patients × diagnoses: 1 for definite, 0.5 for possible, 0 for not made.
    """

    ids: Sequence[str]
    answers: Floats
    truth: Floats
    for_prevalence: Flags
    patient_keys: NDArray[np.int64] | None = None  # equal for one patient's cases. By default each has one

    def __len__(self) -> int:
        return len(self.answers)

    @cached_property
    def patients(self) -> Indices:
        """Each case's patient, numbered from 0."""
        return np.arange(len(self)) if self.patient_keys is None else np.unique_inverse(self.patient_keys)[1]

    @cached_property
    def shares(self) -> Floats:
        """A patient's cases mostly repeat each other, so together they count as one."""
        return shares_of(self.patients)

    def one_each(self, among: Flags | None = None) -> Indices:
        """The row of one case for each patient: one for prevalence if they have any, and otherwise as by lot."""
        rows = np.arange(len(self)) if among is None else np.flatnonzero(among)
        if np.bincount(self.patients[rows]).max(initial=0) <= 1:
            return rows
        lots = np.array([stable_hash("visit", self.ids[row]) for row in rows.tolist()])
        rows = rows[np.lexsort((lots, ~self.for_prevalence[rows]))]
        return np.sort(rows[np.unique(self.patients[rows], return_index=True)[1]])

    def take(self, rows: Indices) -> Cases:
        ids, keys = [self.ids[row] for row in rows], None if self.patient_keys is None else self.patient_keys[rows]
        return Cases(ids, self.answers[rows], self.truth[rows], self.for_prevalence[rows], keys)

    def in_order_of_id(self) -> Cases:
        """So that the same cases give the same sums to the last digit, however they arrived."""
        order = sorted(range(len(self)), key=self.ids.__getitem__)
        return self if order == list(range(len(self))) else self.take(np.array(order, np.intp))


def answer_array(vocabulary: Vocabulary, patients: Sequence[StoredAnswers]) -> Floats:
    """Stored answers as an array. One that this vocabulary does not know is a blank."""
    array = np.empty((len(patients), len(vocabulary.findings)))
    codes = list(vocabulary.finding_by_code)
    columns = zip(*(tuple(map(answers.get, codes)) for answers in patients), strict=True)
    for at, (finding, column) in enumerate(zip(vocabulary.findings, columns, strict=False)):
        if finding.is_number:
            array[:, at] = [value if isinstance(value, float | int) else np.nan for value in column]
        else:
            positions: Mapping[str | float | None, float] = dict(finding.answer_by_code.items())
            array[:, at] = np.fromiter(map(positions.get, column, repeat(np.nan)), float, len(column))
    return array


def truth_array(vocabulary: Vocabulary, patients: Sequence[Mapping[str, float]]) -> Floats:
    array = np.zeros((len(patients), len(vocabulary.diagnoses)))
    for row, diagnoses in enumerate(patients):
        for code, certainty in diagnoses.items():
            if code in vocabulary.diagnosis_by_code:
                array[row, vocabulary.diagnosis_by_code[code]] = certainty
    return array
