"""A patient's priors, from the reported ones and the local cases."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from inference.arrays import Flags, Floats, share
from inference.counts import Counts
from inference.model import Model
from inference.reported.pooling import Pool

LEAST_LEFT = 0.001  # for the other diagnoses, when reported priors that exclude each other add up to 1 or more


@dataclass(frozen=True)
class Priors:
    pools: Mapping[int, Pool]  # by state, leaving out those whose prior is overridden
    overridden: Flags
    counts: Counts
    local: Model  # what the cases alone make of the findings that the priors depend on
    exclusive: bool

    @cached_property
    def columns(self) -> list[int]:
        """The findings that set the priors, in the order they are asked."""
        findings = self.counts.grid.vocabulary.findings
        used = {column for pool in self.pools.values() for column in pool.conditions}
        return sorted(used, key=lambda column: (findings[column].order, column))

    def of(self, answers: Floats) -> tuple[Floats, Floats]:
        """Patients × states: the priors, and what they add to the variance of each score."""
        read = np.full_like(answers, np.nan)
        read[:, self.columns] = answers[:, self.columns]
        priors = self.local.probabilities(read, np.zeros((len(read), len(self.overridden)))).clip(1e-9, 1 - 1e-9)
        patients = np.zeros_like(priors)
        for state, pool in self.pools.items():
            reported = pool.estimate(read)
            both = (reported.patients + self.counts.prevalence_cases * reported.alike) * (reported.patients > 0)
            priors[:, state] += share(reported.patients, both) * (reported.value - priors[:, state])
            patients[:, state] = both
        if self.exclusive:
            priors = self._summing_to_one(priors, ~self.overridden & (patients == 0))
            # The others' priors are what is left of the reported ones, and so are as sure.
            patients = np.where(patients > 0, patients, patients.max(axis=1, keepdims=True))
        return priors, np.where(patients > 0, share(1 / priors, patients), self.counts.prior_variances)

    def _summing_to_one(self, priors: Floats, free: Flags) -> Floats:
        def total(which: Flags) -> Floats:
            summed: Floats = (priors * which).sum(axis=1, keepdims=True)
            return summed

        left = 1 - total(~free)
        priors = np.where(free, priors * share(np.where(left > 1e-12, left, LEAST_LEFT), total(free)), priors)
        return np.where(self.overridden, priors, priors * share(1 - total(self.overridden), total(~self.overridden)))
