"""The evaluation of Bernelot Moens and van der Korst, Ann Rheum Dis 1992;51:266.

As there, a possible diagnosis counts as made, except in Tables 2 and 5, which set it apart.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from evaluation.measures import BAND_STARTS, band_of
from inference.arrays import Flags, Floats, Indices
from inference.cases import DEFINITE, POSSIBLE

SHOWN = 5
THRESHOLD = 0.2
MOST_CURVE_POINTS = 200
Row = dict[str, Any]


def mean(values: Floats | Flags) -> float | None:
    return float(values.mean()) if values.size else None


def first_five(predicted: Floats) -> Indices:
    """Each patient's likeliest diagnoses, in order. A tie goes to the first code."""
    return np.argsort(-predicted, axis=1, kind="stable")[:, :SHOWN]


def _ranked(truth: Floats, predicted: Floats) -> tuple[Flags, Floats]:
    order = first_five(predicted)
    return np.take_along_axis(truth > 0, order, axis=1), np.take_along_axis(predicted, order, axis=1)


def top_five(truth: Floats, predicted: Floats) -> Row:
    """An excluded diagnosis is never among them, however few diagnoses there are."""
    made, probability = _ranked(truth, predicted)
    found, total = int((made & (probability > 0)).sum()), int((truth > 0).sum())
    return {"found": found, "of": total, "share": found / total if total else None}


def sensitivity_and_specificity(truth: Floats, predicted: Floats) -> Row:
    made, called = truth > 0, predicted > THRESHOLD
    return {"sensitivity": mean(called[made]), "specificity": mean(~called[~made])}


def roc(truth: Floats, predicted: Floats) -> Row | None:
    """The area is exact, and the curve is thinned for drawing. None without pairs of both kinds."""
    made = truth.ravel() > 0
    if made.all() or not made.any():
        return None
    _, level = np.unique(-predicted.ravel(), return_inverse=True)
    true, false = (np.append(0, np.bincount(level, kind).cumsum()) / kind.sum() for kind in (made, ~made))
    kept = np.unique(np.searchsorted(true + false, np.linspace(0, 2, MOST_CURVE_POINTS)).clip(max=len(true) - 1))
    area = float(np.trapezoid(true, false))
    return {"area": area, "false_positive": false[kept].tolist(), "true_positive": true[kept].tolist()}


def mean_probabilities(truth: Floats, predicted: Floats, diagnoses: Sequence[str]) -> list[Row]:
    """Table 2. The last row, with no diagnosis, is for all of them."""

    def row(code: str | None, gold: Floats, p: Floats) -> Row:
        means = {"definite": mean(p[gold == DEFINITE]), "possible": mean(p[gold == POSSIBLE])}
        return {"diagnosis": code, "cases": int((gold > 0).sum()), **means, "absent": mean(p[gold == 0])}

    return [
        *(row(code, truth[:, at], predicted[:, at]) for at, code in enumerate(diagnoses)),
        row(None, truth, predicted),
    ]


def expected_and_observed(n: int, expected: float, observed: float) -> Row:
    """`SE = sqrt(exp (1 - exp / n))` and `Z = (obs - exp) / SE`."""
    error = math.sqrt(max(expected * (1 - expected / n), 0)) if n else 0.0
    return {
        "n": n,
        "probability": expected / n if n else None,
        "expected": expected,
        "observed": observed,
        "se": error,
        "z": (observed - expected) / error if error else None,
    }


def _group(made: Flags, probability: Floats) -> Row:
    return expected_and_observed(made.size, float(probability.sum()), int(made.sum()))


def by_rank(truth: Floats, predicted: Floats) -> list[Row]:
    """Table 3."""
    made, probability = _ranked(truth, predicted)
    return [{"rank": at + 1, **_group(made[:, at], probability[:, at])} for at in range(made.shape[1])]


def by_band(truth: Floats, predicted: Floats) -> list[Row]:
    """Table 4: over each patient's first five only, and from the highest band down."""
    made, probability = _ranked(truth, predicted)
    bands, edges = band_of(probability), [*BAND_STARTS.tolist(), 1.0]
    return [
        {"low": edges[at], "high": edges[at + 1], **_group(made[bands == at], probability[bands == at])}
        for at in reversed(range(len(BAND_STARTS)))
    ]


def accuracy_coefficients(truth: Floats, predicted: Floats) -> list[Row]:
    """Table 5: `Q'' = 1 - mean |d - p|`. It rewards overconfidence, so nothing is judged by it."""
    closeness = 1 - np.abs(truth - predicted)
    groups = {"definite": truth == DEFINITE, "possible": truth == POSSIBLE, "not made": truth == 0, "all": truth >= 0}
    return [{"group": name, "n": int(pairs.sum()), "q": mean(closeness[pairs])} for name, pairs in groups.items()]


def tables(truth: Floats, predicted: Floats, diagnoses: Sequence[str]) -> dict[str, list[Row]]:
    return {
        "by_diagnosis": mean_probabilities(truth, predicted, diagnoses),
        "by_rank": by_rank(truth, predicted),
        "by_band": by_band(truth, predicted),
        "accuracy_coefficients": accuracy_coefficients(truth, predicted),
    }
