"""Where the probabilities go right and wrong: by threshold, by diagnosis and by subgroup."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from evaluation.measures import pair_losses
from evaluation.resampling import with_interval
from inference.arrays import Flags, Floats
from inference.grid import Grid

# Smaller groups give no usable figure, and would say too much about single patients.
FEWEST_CASES = 10
THRESHOLDS = np.array([*range(1, 10), *range(10, 95, 5)]) / 100
SPREAD_BINS = 20


def decision_curve(truth: Floats, predicted: Floats) -> dict[str, list[float]]:
    """Net benefit (Vickers and Elkin): true positives, less false ones weighted by the threshold's odds."""
    level = np.searchsorted(THRESHOLDS, predicted.ravel(), side="right")
    right, wrong = (
        np.bincount(level, side.ravel(), len(THRESHOLDS) + 1)[::-1].cumsum()[::-1] / truth.size
        for side in (truth, 1 - truth)
    )
    odds = THRESHOLDS / (1 - THRESHOLDS)
    curves = {"threshold": THRESHOLDS, "model": right[1:] - odds * wrong[1:], "everyone": right[0] - odds * wrong[0]}
    return {name: curve.tolist() for name, curve in curves.items()}


def spread(predicted: Floats) -> list[int]:
    counts: list[int] = np.histogram(predicted, SPREAD_BINS, (0, 1))[0].tolist()
    return counts


def first_is_right(truth: Floats, predicted: Floats) -> Flags:
    rows, first = np.arange(len(truth)), predicted.argmax(axis=1)
    right: Flags = (truth[rows, first] > 0) & (predicted[rows, first] > 0)
    return right


def confusions(truth: Floats, predicted: Floats, diagnoses: Sequence[str]) -> list[dict[str, Any]]:
    """How often a diagnosis came first in patients who did not have it, by what they did have. Commonest first."""
    wrong, made = ~first_is_right(truth, predicted) & predicted.any(axis=1), truth > 0
    table = made[wrong].T @ np.eye(len(diagnoses), dtype=int)[predicted[wrong].argmax(axis=1)]
    found = [
        {
            "had": diagnoses[had],
            "first": diagnoses[first],
            "cases": int(table[had, first]),
            "of": int(made[:, had].sum()),
        }
        for had, first in np.argwhere(table).tolist()
    ]
    return sorted(found, key=lambda row: -row["cases"])


def subgroups(grid: Grid, known: Floats, truth: Floats, predicted: Floats, drawn: Floats) -> dict[str, Any]:
    """By finding and then by answer or band. Only the size of a small group is given."""
    members = grid.indicator(grid.cells(known)).T
    losses, right = pair_losses(truth, predicted).sum(axis=1), first_is_right(truth, predicted)
    sizes, own, firsts = members.sum(axis=1), members @ losses, members @ right
    with np.errstate(all="ignore"):
        resampled = (members @ (losses[:, None] * drawn)) / (members @ drawn)
    groups: dict[str, Any] = {}
    for finding in grid.vocabulary.findings:
        groups[finding.code] = {}
        for row, answer in enumerate(grid.answer_codes(finding), grid.rows(finding).start):
            group: dict[str, Any] = {"cases": int(sizes[row])}
            groups[finding.code][answer] = group
            if sizes[row] >= FEWEST_CASES:
                group |= {"log_loss": with_interval(own[row] / sizes[row], resampled[row])}
                group |= {"first_right": float(firsts[row] / sizes[row])}
    return groups
