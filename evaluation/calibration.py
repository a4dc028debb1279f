"""The calibration curve: how often diagnoses were made, against how likely they were called."""

from typing import Any

import numpy as np

from evaluation.measures import band_totals, calibration_gap, log_loss
from inference.arrays import Floats

Z_95 = 1.959964


def wilson_interval(rate: Floats, n: Floats) -> tuple[Floats, Floats]:
    spread = Z_95**2 / n
    middle = (rate + spread / 2) / (1 + spread)
    half = np.sqrt(spread * rate * (1 - rate) + spread**2 / 4) / (1 + spread)
    return (middle - half).clip(0, 1), (middle + half).clip(0, 1)


def calibration_curve(truth: Floats, predicted: Floats) -> list[dict[str, Any]]:
    """One point for each probability band that holds a patient-diagnosis pair."""
    pairs, expected, observed = band_totals(truth, predicted)
    bands = np.flatnonzero(pairs)
    n = pairs[bands]
    low, high = wilson_interval(observed[bands] / n, n)
    columns = {"band": bands, "n": n.astype(int), "predicted": expected[bands] / n, "observed": observed[bands] / n}
    columns |= {"low": low, "high": high}
    return [{name: column[at].item() for name, column in columns.items()} for at in range(len(bands))]


def headline_measures(truth: Floats, predicted: Floats) -> dict[str, Any]:
    return {
        "log_loss": log_loss(truth, predicted),
        "calibration_gap": calibration_gap(truth, predicted),
        "calibration": calibration_curve(truth, predicted),
    }
