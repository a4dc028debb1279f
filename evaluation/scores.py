"""Log loss, Brier score, AUROC and calibration, each with an interval.

`truth` and `predicted` are patients × diagnoses, of one diagnosis or of all.
"""

from collections.abc import Callable

import numpy as np
from scipy.sparse import csc_array

from evaluation.measures import clipped, pair_losses
from evaluation.resampling import Estimate, estimate, with_interval
from inference.arrays import Floats, Indices, log_odds, logistic

SCORES = {
    "log_loss": "Log loss",
    "brier": "Brier score",
    "auroc": "AUROC",
    "slope": "Calibration slope",
    "intercept": "Calibration intercept",
    "observed_over_expected": "Observed / expected",
}
NODES = 96
NEWTON_STEPS = 40


def scores(truth: Floats, predicted: Floats, drawn: Floats) -> dict[str, Estimate]:
    def mean(pairs: Floats) -> Estimate:
        each = pairs.sum(axis=1)
        return estimate(lambda times: each @ times / len(each), drawn)

    observed, expected = truth.sum(axis=1), clipped(predicted).sum(axis=1)
    return {
        "log_loss": mean(pair_losses(truth, predicted)),
        "brier": mean((truth - predicted) ** 2),
        "auroc": estimate(_auroc(truth, predicted), drawn),
        **_slope_and_intercept(truth, predicted, drawn),
        "observed_over_expected": estimate(lambda times: (observed @ times) / (expected @ times), drawn),
    }


def _by_level(levels: Indices, values: Floats, count: int) -> csc_array:
    """Levels × patients: the sum of each patient's values at each level."""
    patients = np.broadcast_to(np.arange(len(values))[:, None], values.shape)
    used = values != 0
    return csc_array((values[used], (levels[used], patients[used])), shape=(count, len(values)))


def _auroc(truth: Floats, predicted: Floats) -> Callable[[Floats], Floats]:
    """As in the paper's ROC, a possible diagnosis counts as made."""
    made = truth > 0
    # Only the order against the made diagnoses matters, so their values are the levels. Any other pair is below
    # every level from its own on, and a tie is half below.
    steps = np.unique(predicted[made])
    left = np.searchsorted(steps, predicted)
    right = left + (np.append(steps, np.nan)[left] == predicted)
    positives = _by_level(left, made.astype(float), len(steps) + 1)
    negatives = _by_level(left, ~made / 2, len(steps) + 1) + _by_level(right, ~made / 2, len(steps) + 1)

    def area(times: Floats) -> Floats:
        positive, below = positives @ times, negatives @ times
        np.cumsum(below, axis=0, out=below)
        areas: Floats = np.einsum("lr,lr->r", positive, below) / (positive.sum(axis=0) * below[-1])
        return areas

    return area


def _slope_and_intercept(truth: Floats, predicted: Floats, drawn: Floats) -> dict[str, Estimate]:
    """Logistic regression of the outcome on the predicted log odds; for the intercept, with the slope fixed at 1."""
    x = log_odds(clipped(predicted))
    sums = np.array([truth.sum(axis=1), (truth * x).sum(axis=1)])
    # For the resamples each pair is shared between the two nearest of a few nodes, so a fit costs the same at any size.
    nodes = np.linspace(x.min(), x.max() + 1e-9, NODES)
    place = (x - nodes[0]) / (nodes[1] - nodes[0])
    left = np.minimum(place.astype(np.intp), NODES - 2)
    masses = (_by_level(left, left + 1 - place, NODES) + _by_level(left + 1, place - left, NODES)) @ drawn
    resampled_sums, fitted = sums @ drawn, {}
    for name, with_slope in (("slope", True), ("intercept", False)):
        own = _newton(
            x.reshape(-1, 1),
            np.ones((x.size, 1)),
            sums.sum(axis=1, keepdims=True),
            np.array([[0.0], [1.0]]),
            with_slope,
        )
        resampled = _newton(nodes[:, None], masses, resampled_sums, own, with_slope)
        fitted[name] = with_interval(own[int(with_slope), 0], resampled[int(with_slope)])
    return fitted


def _newton(x: Floats, masses: Floats, sums: Floats, start: Floats, with_slope: bool) -> Floats:
    """Intercept and slope × fits. NaN where there is no best fit, as when the predictions separate the outcomes."""
    fit = np.broadcast_to(start, sums.shape).copy()
    powers, going = np.hstack([x**0, x, x**2]).T, np.flatnonzero(np.isfinite(fit).all(axis=0))
    with np.errstate(all="ignore"):
        for _ in range(NEWTON_STEPS):
            p = logistic(fit[0, going] + fit[1, going] * x)
            expected = masses[:, going] * p
            (g0, g1), (h0, h1, h2) = sums[:, going] - powers[:2] @ expected, powers @ (expected * (1 - p))
            step = (
                np.array([h2 * g0 - h1 * g1, h0 * g1 - h1 * g0]) / (h0 * h2 - h1**2)
                if with_slope
                else np.array([g0 / h0, 0 * g0])
            )
            # Short steps, since a whole one overshoots when the predictions are far too extreme.
            size = np.abs(step / [[2], [0.3]]).max(axis=0)
            fit[:, going] += step / np.maximum(size, 1)
            if not len(going := going[size > 1e-5]):
                break
    fit[:, going] = np.nan
    return fit
