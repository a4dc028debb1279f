"""Ranges of a number finding. A value exactly on an edge belongs to the band above it."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from inference.arrays import Floats
from inference.errors import Refusal, quoted
from inference.vocabulary import number_text

AUTOMATIC_BANDS = 5
MOST_VALUES_KEPT_APART = 7
_NUMBER = r"\s*([-+]?\d+(?:\.\d+)?(?:e[-+]?\d+)?)\s*"
_BAND = re.compile(rf"<{_NUMBER}|>={_NUMBER}|{_NUMBER}\.\.{_NUMBER}|any")


@dataclass(frozen=True, order=True)
class Band:
    low: float = -math.inf
    high: float = math.inf

    @classmethod
    def parse(cls, code: str) -> Band:
        if match := _BAND.fullmatch(code.strip()):
            under, at_least, low, high = match.groups()
            band = cls(float(at_least or low or "-inf"), float(under or high or "inf"))
            if band.low < band.high:
                return band
        raise Refusal(f"{quoted(code)} is not a band. Write one like <16, 16..40 or >=40.")

    @property
    def code(self) -> str:
        return self._worded("any", "<{high}", ">={low}", "{low}..{high}")

    @property
    def edges(self) -> list[float]:
        return [edge for edge in (self.low, self.high) if math.isfinite(edge)]

    def describe(self, unit: str = "") -> str:
        unit = f" {unit}".rstrip()
        return self._worded(
            "any value", "under {high}{unit}", "{low}{unit} or more", "{low} to under {high}{unit}", unit
        )

    def overlaps(self, other: Band) -> bool:
        return self.low < other.high and other.low < self.high

    def _worded(self, everything: str, below: str, above: str, between: str, unit: str = "") -> str:
        wording = [[everything, below], [above, between]][math.isfinite(self.low)][math.isfinite(self.high)]
        return wording.format(low=number_text(self.low), high=number_text(self.high), unit=unit)


def bands_between(cuts: Sequence[float]) -> list[Band]:
    return [Band(low, high) for low, high in pairwise([-math.inf, *cuts, math.inf])]


def automatic_cuts(values: Floats) -> tuple[float, ...]:
    """Fifths of the answered values; a short scale such as 0 to 3 keeps each value apart."""
    answered = values[~np.isnan(values)]
    distinct = np.unique(answered)
    if len(distinct) <= MOST_VALUES_KEPT_APART:
        return tuple(distinct[1:].tolist())
    cuts = np.quantile(answered, np.arange(1, AUTOMATIC_BANDS) / AUTOMATIC_BANDS, method="higher")
    # A cut at the lowest value would leave the first band empty.
    return tuple(np.unique(np.maximum(cuts, distinct[1])).tolist())
