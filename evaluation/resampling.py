"""Resampling patients, all resamples at once.

A resample is a column of how often each patient was drawn. Every measure is written as a function of
sums over patients, so one matrix product gives it for every resample.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from inference.arrays import Floats

RESAMPLES, FEWEST_RESAMPLES, MOST_DRAWS = 1000, 200, 10_000_000
Estimate = dict[str, float | None]


def resamples(patients: int, seed: int = 0) -> Floats:
    """Patients × resamples."""
    random, count = np.random.default_rng(seed), max(min(RESAMPLES, MOST_DRAWS // patients), FEWEST_RESAMPLES)
    drawn = [np.bincount(random.integers(patients, size=patients), minlength=patients) for _ in range(count)]
    return np.ascontiguousarray(np.array(drawn, float).T)


def estimate(measure: Callable[[Floats], Floats], drawn: Floats) -> Estimate:
    """The measure on the patients themselves, with its 95% percentile interval. None where it is undefined."""
    with np.errstate(all="ignore"):
        return with_interval(measure(np.ones((len(drawn), 1)))[0], measure(drawn))


def with_interval(value: Any, resampled: Floats) -> Estimate:
    defined = resampled[np.isfinite(resampled)]
    if not np.isfinite(value) or len(defined) < 0.9 * len(resampled):
        return {"value": float(value) if np.isfinite(value) else None, "low": None, "high": None}
    low, high = np.quantile(defined, [0.025, 0.975]).tolist()
    return {"value": float(value), "low": low, "high": high}
