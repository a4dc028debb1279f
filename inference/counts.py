"""What the learning cases hold: how often each answer came with each diagnosis.

A *state* is a diagnosis, or "none of these", which follows them when some case has no diagnosis.
One patient's cases count together as one.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from inference.arrays import Flags, Floats
from inference.bands import automatic_cuts
from inference.cases import POSSIBLE, Cases, shares_of
from inference.grid import Grid
from inference.settings import Settings
from inference.vocabulary import Vocabulary


@dataclass(frozen=True)
class Counts:
    grid: Grid
    cases: int
    prevalence_cases: int
    prevalence: Floats  # states: how many of the cases for prevalence have each
    total: Floats  # cells: the cases that gave this answer
    positive: Floats  # cells × states: those of them with the diagnosis

    @cached_property
    def negative(self) -> Floats:
        # Rounded, so that fractions of possible diagnoses cannot leave a trace where there is none.
        return np.round(self.total[:, None] - self.positive, 9)

    @cached_property
    def answered_positive(self) -> Floats:
        return self.grid.sum_by_finding(self.positive)

    @cached_property
    def answered_negative(self) -> Floats:
        return self.grid.sum_by_finding(self.negative)

    @cached_property
    def informed(self) -> Flags:
        """Cells × states: whether the cases say anything. Where they do not, the answer is neutral."""
        return (self.answered_positive > 0) & (self.answered_negative > 0) & (self.total[:, None] > 0)

    @cached_property
    def prior_variances(self) -> Floats:
        return 1 / (self.prevalence + 0.5)

    @cached_property
    def rate_variances(self) -> Floats:
        """Cells × states: of the log of an answer's rate in each state."""
        return 1 / (self.positive + 0.5) - 1 / (self.answered_positive + 1)

    @cached_property
    def prior(self) -> Floats:
        return (self.prevalence + 0.5) / (self.prevalence_cases + 1)


def memberships(truth: Floats, settings: Settings) -> Floats:
    """Patients × states: how much of each case counts toward each state."""
    weights = np.where(truth == POSSIBLE, settings.possible_weight, truth)
    undiagnosed = ~truth.any(axis=1)
    # A lone diagnosis needs a rival too, or it would be certain for everybody.
    if undiagnosed.any() or truth.shape[1] < 2:
        return np.column_stack([weights, undiagnosed])
    return weights


def band_grid(vocabulary: Vocabulary, answers: Floats) -> Grid:
    numbers = ((at, finding) for at, finding in enumerate(vocabulary.findings) if finding.is_number)
    return Grid(vocabulary, {f.code: f.cuts or automatic_cuts(answers[:, at]) for at, f in numbers})


def count(grid: Grid, cases: Cases, states: Floats) -> Counts:
    each = np.column_stack([states, np.ones(len(cases))]) * cases.shares[:, None]
    sums = (grid.indicator(grid.cells(cases.answers)).T @ each)[:-1]
    counted = cases.patients[cases.for_prevalence]
    return Counts(
        grid,
        cases=len(np.unique(cases.patients)),
        prevalence_cases=len(np.unique(counted)),
        prevalence=(states[cases.for_prevalence] * shares_of(counted)[:, None]).sum(axis=0),
        total=sums[:, -1].copy(),
        positive=sums[:, :-1].copy(),
    )
