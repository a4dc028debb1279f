"""Two sets of predictions for the same patients: is the second better?"""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from scipy.special import stdtrit

from evaluation.calibration import headline_measures
from evaluation.measures import clipped, pair_losses
from evaluation.predictions import Predictions
from inference.arrays import Floats

Verdict = Literal["better", "worse", "inconclusive", "same"]
UNMOVED = 1e-12


@dataclass(frozen=True)
class Difference:
    """The change in mean loss per patient, with its paired 95% interval. Below zero is better."""

    change: float = 0.0
    low: float = 0.0
    high: float = 0.0
    moved: int = 0
    better: int = 0
    worse: int = 0

    @property
    def verdict(self) -> Verdict:
        if not self.moved:
            return "same"
        return "better" if self.high < 0 else "worse" if self.low > 0 else "inconclusive"

    def reversed(self) -> Difference:
        return Difference(-self.change, -self.high, -self.low, self.moved, self.worse, self.better)


def paired_difference(truth: Floats, before: Floats, after: Floats, patients: int | None = None) -> Difference:
    """Patients whom the change does not touch may be left out of the arrays, if `patients` counts them."""
    if not (moved := int((np.abs(after - before) > UNMOVED).any(axis=1).sum())):
        return Difference()
    before, after, patients = clipped(before), clipped(after), patients or len(truth)
    if_made, if_not = np.log(before / after), np.log((1 - before) / (1 - after))
    changes = (truth * if_made + (1 - truth) * if_not).sum(axis=1)
    change = float(changes.sum() / patients)
    seen = ((changes**2).sum() - patients * change**2) / max(patients - 1, 1)
    # An exclusion helps many a little and hurts a few a lot, and those few may be missing from the sample.
    # So the variance is at least what it would be if both versions were equally good for every patient.
    if_equal = -(if_made * if_not).sum() / patients
    half = float(stdtrit(max(moved - 1, 1), 0.975) * np.sqrt(max(seen, if_equal) / patients))
    return Difference(
        change, change - half, change + half, moved, int((changes < -UNMOVED).sum()), int((changes > UNMOVED).sum())
    )


def aligned(before: Predictions, after: Predictions) -> tuple[Predictions, Predictions]:
    """Both, on only the cases and diagnoses that they share."""
    if before.diagnoses and (before.ids, before.diagnoses) == (after.ids, after.diagnoses):
        return before, after
    ids, shared = sorted(set(before.ids) & set(after.ids)), sorted(set(before.diagnoses) & set(after.diagnoses))
    return before.select(ids if shared else [], shared), after.select(ids if shared else [], shared)


def compare(before: Predictions, after: Predictions, *, by_diagnosis: bool) -> dict[str, Any]:
    old, new = aligned(before, after)
    result: dict[str, Any] = {
        "verdict": "inconclusive",
        "cases": len(new.ids),
        "only_before": sorted(set(before.diagnoses) - set(new.diagnoses)),
        "only_after": sorted(set(after.diagnoses) - set(new.diagnoses)),
    }
    if not new.ids:
        return result

    def difference(columns: list[int] | slice) -> dict[str, Any]:
        found = paired_difference(new.truth[:, columns], old.predicted[:, columns], new.predicted[:, columns])
        return vars(found) | {"verdict": found.verdict}

    result |= difference(slice(None))
    result["before"], result["after"] = (headline_measures(one.truth, one.predicted) for one in (old, new))
    if by_diagnosis:
        each = [{"diagnosis": code, **difference([at])} for at, code in enumerate(new.diagnoses)]
        result["diagnoses"] = sorted(each, key=lambda row: -row["change"])
    return result


@dataclass(frozen=True)
class Move:
    case_id: str
    diagnosis: str  # the one whose probability moved most
    before: float
    after: float
    change: float  # in the patient's loss


def moved_most(before: Predictions, after: Predictions, most: int) -> list[Move]:
    old, new = aligned(before, after)
    distance = np.abs(new.predicted - old.predicted)
    furthest, moves = distance.max(axis=1, initial=0), []
    for row in np.argsort(-furthest, kind="stable")[: min(most, int((furthest > UNMOVED).sum()))]:
        # Of two that moved equally far, as exclusive ones do, the one that the patient had.
        at = (distance[row] + UNMOVED * new.truth[row]).argmax()
        change = (
            pair_losses(new.truth[row], new.predicted[row]) - pair_losses(new.truth[row], old.predicted[row])
        ).sum()
        moves.append(Move(new.ids[row], new.diagnoses[at], old.predicted[row, at], new.predicted[row, at], change))
    return moves
