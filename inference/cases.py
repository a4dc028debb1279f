"""Patients as arrays."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import repeat

import numpy as np

from inference.arrays import Flags, Floats, Indices
from inference.vocabulary import Vocabulary

DEFINITE, POSSIBLE = 1.0, 0.5
StoredAnswers = Mapping[str, str | float]


def stable_hash(*keys: str) -> int:
    """63 bits that depend on the keys alone, on any machine and in any release."""
    return int.from_bytes(hashlib.sha256("\x1f".join(keys).encode()).digest()[:8], "big") >> 1


@dataclass(frozen=True)
class Cases:
    """`answers` is patients × findings: a number, a choice's position, or NaN for a blank.

    `truth` is patients × diagnoses: 1 for definite, 0.5 for possible, 0 for not made.
    """

    ids: Sequence[str]
    answers: Floats
    truth: Floats
    for_prevalence: Flags

    def __len__(self) -> int:
        return len(self.answers)

    def take(self, rows: Indices) -> "Cases":
        return Cases([self.ids[row] for row in rows], self.answers[rows], self.truth[rows], self.for_prevalence[rows])

    def in_order_of_id(self) -> "Cases":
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
