"""The calibration curve: how often diagnoses were made, against how likely they were called."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from evaluation.measures import band_totals, gap_of, pair_losses
from inference.arrays import Floats, blocks
from inference.weights import Z_95

PATIENTS_AT_A_TIME = 2000


def wilson_interval(rate: Floats, n: Floats) -> tuple[Floats, Floats]:
    spread = Z_95**2 / n
    middle = (rate + spread / 2) / (1 + spread)
    half = np.sqrt(spread * rate * (1 - rate) + spread**2 / 4) / (1 + spread)
    return (middle - half).clip(0, 1), (middle + half).clip(0, 1)


@dataclass(frozen=True)
class Tally:
    """The sums that the headline measures follow from. Sums can be updated for a few patients alone."""

    patients: int
    loss: float
    bands: Floats  # pairs, expected and observed × bands

    @classmethod
    def of(cls, truth: Floats, predicted: Floats) -> Tally:
        parts = [(truth[block], predicted[block]) for block in blocks(len(truth) or 1, PATIENTS_AT_A_TIME)]
        loss = sum(float(pair_losses(*part).sum()) for part in parts)
        return cls(len(truth), loss, np.sum([band_totals(*part) for part in parts], axis=0))

    def replacing(self, old: Tally, new: Tally) -> Tally:
        return Tally(self.patients, self.loss - old.loss + new.loss, self.bands - old.bands + new.bands)

    def curve(self) -> list[dict[str, Any]]:
        """One point for each probability band that holds a patient-diagnosis pair."""
        bands = np.flatnonzero(self.bands[0])
        n, expected, observed = self.bands[:, bands]
        low, high = wilson_interval(observed / n, n)
        columns = {"band": bands, "n": n.astype(int), "predicted": expected / n, "observed": observed / n}
        columns |= {"low": low, "high": high}
        return [{name: column[at].item() for name, column in columns.items()} for at in range(len(bands))]

    def measures(self) -> dict[str, Any]:
        gap = gap_of(self.bands, self.patients)
        return {"log_loss": self.loss / self.patients, "calibration_gap": gap, "calibration": self.curve()}


def headline_measures(truth: Floats, predicted: Floats) -> dict[str, Any]:
    return Tally.of(truth, predicted).measures()
