"""Predictions for the learning cases, each from weights that were learned without it."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from inference.arrays import Flags, Floats, Indices
from inference.authored import Authored
from inference.cases import Cases, stable_hash
from inference.knowledge import Knowledge
from inference.learned import Learned
from inference.learning import learn
from inference.progress import Progress, no_progress, part_of

FOLDS = 5


def folds_of(cases: Cases) -> Indices:
    """By the id of each patient's first case, so that nobody is predicted from their own other cases."""
    _, firsts = np.unique(cases.patients, return_index=True)
    return np.array([stable_hash("fold", cases.ids[row]) % FOLDS for row in firsts.tolist()], np.intp)[cases.patients]


@dataclass(frozen=True)
class CrossValidation:
    cases: Cases
    fold: Indices
    learned: Iterable[Learned]  # for each fold, from the other folds

    @classmethod
    def of(
        cls, authored: Authored, cases: Cases, progress: Progress = no_progress, usable: Flags | bool = True
    ) -> CrossValidation:
        """Only the `usable` cases are learned from, but all are predicted."""
        fold, learned = folds_of(cases), []
        for at in range(FOLDS):
            others = cases.take(np.flatnonzero((fold != at) & usable))
            learned.append(
                learn(authored.vocabulary, others, authored.settings, part_of(progress, at / FOLDS, (at + 1) / FOLDS))
            )
        return cls(cases, fold, learned)

    def predict(self, authored: Authored, rows: Indices | None = None) -> Floats:
        """Overrides and rules lie on top of what was learned, so any draft of the same vocabulary can be tried."""
        rows = np.arange(len(self.cases)) if rows is None else rows
        predicted = np.empty((len(rows), len(authored.vocabulary.diagnoses)))
        for at, learned in enumerate(self.learned):
            inside = self.fold[rows] == at
            answers = self.cases.answers.T.take(rows[inside], axis=1).T  # each finding's stay together
            predicted[inside] = Knowledge(authored, learned).predict(answers)
        return predicted
