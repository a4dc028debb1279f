"""How well a criteria set picks out its diagnosis."""

from typing import Any

import numpy as np

from evaluation.calibration import wilson_interval
from inference.arrays import Floats


def criteria_accuracy(met: Floats, truth: Floats) -> dict[str, Any]:
    """`met` is 1, 0, or NaN where blanks leave it open. Open cases and possible diagnoses are only counted."""
    decided = ~np.isnan(met)
    accuracy: dict[str, Any] = {"open": int((~decided).sum()), "possible": int((decided & (truth == 0.5)).sum())}
    for name, side in (("sensitivity", 1), ("specificity", 0)):
        counted = decided & (truth == side)
        right, of = int((counted & (met == side)).sum()), int(counted.sum())
        accuracy[name] = {"right": right, "of": of, "rate": None}
        if of:
            low, high = wilson_interval(np.array(right / of), np.array(float(of)))
            accuracy[name] |= {"rate": right / of, "low": float(low), "high": float(high)}
    return accuracy
