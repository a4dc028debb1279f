"""A snapshot's probabilities for a set of cases, beside what those cases really had."""

import io
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from inference.arrays import Floats


@dataclass(frozen=True)
class Predictions:
    ids: list[str]
    diagnoses: list[str]
    truth: Floats
    predicted: Floats

    def select(self, ids: Sequence[str], diagnoses: Sequence[str]) -> Predictions:
        row_of = {case_id: row for row, case_id in enumerate(self.ids)}
        rows = np.array([row_of[case_id] for case_id in ids], np.intp)
        block = np.ix_(rows, np.array([self.diagnoses.index(code) for code in diagnoses], np.intp))
        return Predictions(list(ids), list(diagnoses), self.truth[block], self.predicted[block])

    def to_bytes(self) -> bytes:
        file = io.BytesIO()
        ids, diagnoses = np.array(self.ids, str), np.array(self.diagnoses, str)
        np.savez(file, ids=ids, diagnoses=diagnoses, truth=self.truth.astype(np.float16), predicted=self.predicted)
        return file.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> Predictions:
        with np.load(io.BytesIO(data)) as saved:
            truth = saved["truth"].astype(float)
            return cls(saved["ids"].tolist(), saved["diagnoses"].tolist(), truth, saved["predicted"])
