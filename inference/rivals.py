"""How the evidence for the other diagnoses counts against each one."""

from dataclasses import dataclass

import numpy as np

from inference.arrays import Real, row_maxima, times_square


def rival_shares(prior: Real) -> Real:
    """States × states: each column holds the other states' priors, scaled to sum to 1."""
    others = (1 - np.eye(len(prior), dtype=prior.dtype)) * prior[:, None]
    shares: Real = others / np.maximum(others.sum(axis=0), np.finfo(prior.dtype).tiny)
    return shares


@dataclass(frozen=True)
class Rivals:
    """`score` is patients × states: ln of the prior-weighted mean of the other states' `exp(evidence)`."""

    score: Real
    powers: Real
    pooled: Real

    @classmethod
    def of(cls, evidence: Real, shares: Real) -> Rivals:
        highest = row_maxima(evidence)
        powers = np.exp(evidence - highest)
        pooled = times_square(powers, shares)
        pooled += np.sqrt(np.finfo(evidence.dtype).tiny)
        return cls(np.log(pooled) + highest, powers, pooled)

    def pull_back(self, gradient: Real, shares: Real) -> Real:
        """A gradient with respect to `score`, as one with respect to the evidence."""
        pulled: Real = self.powers * ((gradient / self.pooled) @ shares.T)
        return pulled
