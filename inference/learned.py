"""Everything that is learned from cases, for every method."""

from dataclasses import dataclass

from inference.calibrated.parameters import Calibration
from inference.counts import Counts


@dataclass(frozen=True)
class Learned:
    counts: Counts
    calibration: Calibration
