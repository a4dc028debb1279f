"""What the calibrated method learns, and how it depends on which questions were answered."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from inference.arrays import Floats, Real, share, times_square
from inference.grid import Grid


@dataclass(frozen=True, kw_only=True)
class Calibration:
    grid: Grid
    total: Floats  # cells: the learning cases that gave each answer
    weights: Floats  # cells × states: ln(rate in the diagnosis / rate in everybody), for an answer on its own
    variances: Floats  # cells × states: how unsure each weight is
    corrections: Floats  # cells × states: what a complete record adds to each
    overlap: Floats  # findings × findings: how much of the row's evidence the column repeats
    overlap_strength: float
    crowding: float  # the overlap that any two findings have besides
    rivalry: Floats  # states: how much the other diagnoses' evidence counts against each

    @cached_property
    def load(self) -> Floats:
        return load(self.overlap, self.overlap_strength, self.crowding)

    @cached_property
    def learned_findings(self) -> Floats:
        """1 for each finding that some learning case answered. The others do not make a record more complete."""
        return np.sign(self.grid.totals(self.total))

    def averaged(self, bands: Grid) -> Calibration:
        """On wider bands, each with the mean of its patients' rates: for showing, not for scoring."""
        _, band_of = bands.refined(self.grid.cuts)

        def mean(table: Floats, otherwise: float) -> Floats:
            sums = np.zeros((bands.size, table.shape[1]))
            np.add.at(sums, band_of, self.total[:, None] * table)
            return share(sums, total[:, None], otherwise)

        total = np.bincount(band_of, self.total, bands.size).astype(float)
        return replace(
            self,
            grid=bands,
            total=total,
            weights=np.log(mean(np.exp(self.weights), 1)),
            variances=mean(self.variances, 0),
            corrections=mean(self.corrections, 0),
        )


def load(overlap: Floats, strength: float, crowding: float) -> Floats:
    return strength * overlap + crowding * (1 - np.eye(len(overlap)))


def discounts(answered: Real, load: Real) -> Real:
    """Patients × findings: 1 for an answer on its own, and less as overlapping ones are given. 0 for a blank."""
    shares = times_square(answered, load.T)
    shares += 1
    return np.divide(answered, shares, out=shares)


def completeness(answered: Real, learned_findings: Real) -> Real:
    """For each patient: 0 with one answer or none, and 1 with all of them."""
    complete: Real = np.maximum(answered @ learned_findings - 1, 0) / max(float(learned_findings.sum()) - 1, 1)
    return complete
