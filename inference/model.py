"""The one table of terms that every method compiles to, and the arithmetic that scores it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from inference.arrays import Floats, log_odds, logistic, normalised
from inference.grid import Grid


@dataclass(frozen=True, kw_only=True)
class Model:
    """Adds the weights of a patient's answers to the log priors, and scales the result to sum to 1."""

    grid: Grid
    prior: Floats  # states
    ratios: Floats  # cells × states: the likelihood ratios in force, as people see them
    weights: Floats  # cells × states: what each answer adds to each score

    @cached_property
    def _weights_and_blank(self) -> Floats:
        return with_blank_row(self.weights)

    def evidence(self, answers: Floats) -> Floats:
        """Patients × states: the sum of what the answers contribute."""
        summed: Floats = self.grid.indicator(self.grid.cells(answers)) @ self._weights_and_blank
        return summed

    def finish(self, evidence: Floats, rules: Floats) -> Floats:
        """Probabilities. `rules` adds to each state's log odds; minus infinity excludes it."""
        return normalised(np.log(self.prior) + evidence + rules)


@dataclass(frozen=True, kw_only=True)
class OddsModel(Model):
    """Starts from prior odds, as the paper's modified formula does."""

    normalise: bool

    def finish(self, evidence: Floats, rules: Floats) -> Floats:
        scores = log_odds(self.prior) + evidence + rules
        return normalised(scores) if self.normalise else logistic(scores)


def with_blank_row(table: Floats) -> Floats:
    return np.vstack([table, np.zeros((1, table.shape[1]))])
