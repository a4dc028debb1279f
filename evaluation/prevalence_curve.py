"""Prevalence against probability, from a beta fitted to those with a diagnosis and one to those without."""

import numpy as np
from scipy.special import betaln

from evaluation.significance import Group
from inference.arrays import Floats, logistic
from inference.beta import Beta

PROBABILITIES = np.arange(1, 100) / 100
MEASURES = {
    "slope": "Slope",
    "intercept": "Intercept",
    "mean_difference": "Mean difference",
    "matched_difference": "With matched moments",
}
# Single precision is several times faster, and its error is far below the digits shown.
_TERMS = np.array([np.log(PROBABILITIES), np.log1p(-PROBABILITIES), np.ones(99)], np.float32)
_LEAST_SQUARES = np.linalg.pinv(np.vander(PROBABILITIES, 2)).astype(np.float32)


def prevalence_curve(having: Group, others: Group) -> Floats:
    """At each of `PROBABILITIES`. Groups of equal size give the paper's curve."""
    one, other = (np.log(g.size) + Beta.of(g.mean, g.deviation).log_density(PROBABILITIES) for g in (having, others))
    return logistic(one - other)


def moments(sums: Floats) -> tuple[Floats, Floats, Floats]:
    """Size, mean and variance from the sums of 1, p and p². The variance is NaN where it is only rounding error."""
    size, total, squares = sums
    with np.errstate(all="ignore"):
        mean, square = total / size, squares / size
    variance = square - mean**2
    return size, mean, np.where(variance > 1e-10 * square, variance, np.nan)


def curve_measures(sums: Floats) -> Floats:
    """`MEASURES` × fits, of many curves at once. `sums` is (1, p, p²) × (having, others) × fits."""
    size, mean, variance = moments(sums)
    with np.errstate(all="ignore"):
        n = mean * (1 - mean) / variance
        # The paper's n bends even perfectly calibrated probabilities; the moments' own n, one less, does not.
        papers, matched = _curves(size, mean, n), _curves(size, mean, n - 1)
        diagonal = PROBABILITIES.astype(np.float32)[:, None]
        distances = [np.abs(curves - diagonal).mean(axis=0) for curves in (papers, matched)]
        return np.vstack([_LEAST_SQUARES @ papers, *distances]).astype(float)


def _curves(size: Floats, mean: Floats, n: Floats) -> Floats:
    a, b = mean * n, (1 - mean) * n
    factors = np.array([a, b, np.log(size) - betaln(a, b)])
    halved_log_odds = _TERMS.T @ ((factors[:, 0] - factors[:, 1]) / 2).astype(np.float32)
    curves: Floats = (1 + np.tanh(halved_log_odds)) / 2
    return curves
