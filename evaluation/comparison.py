"""Two sets of predictions for the same patients: is the second better?"""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from scipy.special import stdtrit

from evaluation.calibration import headline_measures
from evaluation.measures import pair_losses
from evaluation.predictions import Predictions
from inference.arrays import Floats

Verdict = Literal["better", "worse", "inconclusive", "same"]
# With fewer patients moved, the few who would have been badly hurt may simply not be among them.
FEWEST_MOVED = 10
UNMOVED = 1e-12


@dataclass(frozen=True)
class Difference:
    """The change in mean loss per patient, with its paired 95% interval. Below zero is better."""

    verdict: Verdict
    change: float
    low: float
    high: float
    moved: int
    better: int
    worse: int


def moved_count(before: Floats, after: Floats) -> int:
    return int((np.abs(after - before) > UNMOVED).any(axis=1).sum())


def paired_difference(truth: Floats, before: Floats, after: Floats) -> Difference:
    changes = (pair_losses(truth, after) - pair_losses(truth, before)).sum(axis=1)
    return difference_of(changes, moved_count(before, after), len(truth))


def difference_of(changes: Floats, moved: int, patients: int) -> Difference:
    """From each patient's change in loss. Those whom the change does not touch may be left out."""
    if not moved:
        return Difference("same", 0.0, 0.0, 0.0, 0, 0, 0)
    changes = np.append(changes, np.zeros(patients - len(changes)))
    change = float(changes.mean())
    half = float(stdtrit(max(moved - 1, 1), 0.975) * changes.std() / np.sqrt(max(len(changes) - 1, 1)))
    verdict: Verdict = "inconclusive"
    if moved >= FEWEST_MOVED and abs(change) > half:
        verdict = "better" if change < 0 else "worse"
    better, worse = int((changes < -UNMOVED).sum()), int((changes > UNMOVED).sum())
    return Difference(verdict, change, change - half, change + half, moved, better, worse)


def compare(before: Predictions, after: Predictions) -> dict[str, Any]:
    """On the cases and diagnoses that both have. The other diagnoses are listed."""
    ids = sorted(set(before.ids) & set(after.ids))
    shared = sorted(set(before.diagnoses) & set(after.diagnoses))
    result: dict[str, Any] = {
        "verdict": "inconclusive",
        "cases": len(ids) if shared else 0,
        "only_before": sorted(set(before.diagnoses) - set(shared)),
        "only_after": sorted(set(after.diagnoses) - set(shared)),
    }
    if not result["cases"]:
        return result
    before, after = before.select(ids, shared), after.select(ids, shared)
    for name, side in (("before", before), ("after", after)):
        result[name] = headline_measures(side.truth, side.predicted)
    return result | vars(paired_difference(after.truth, before.predicted, after.predicted))
