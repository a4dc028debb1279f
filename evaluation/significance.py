"""Significance as ψ, after Diamond and others, J Am Coll Cardiol 1983;1:444."""

import math
from dataclasses import dataclass

from inference.beta import Beta

# Keeps the beta's parameters finite when the difference is beyond doubt.
SUREST = 1 - 1e-9


@dataclass(frozen=True)
class Group:
    size: float
    mean: float
    deviation: float


def psi_of_difference(one: Group, other: Group) -> float | None:
    """The probability that the two means differ. None if a group has under two members, or neither varies."""
    if min(one.size, other.size) < 2:
        return None
    error = math.sqrt(one.deviation**2 / one.size + other.deviation**2 / other.size)
    if not error:
        return None
    t = (one.mean - other.mean) / error
    jeffreys = math.sqrt(math.pi * (one.size + other.size) / 2) * math.exp(-t * t / 2)
    p = min(1 / (1 + jeffreys), SUREST)
    n = 1 / (2 * p * (1 - p))
    return Beta(p * n, (1 - p) * n).exact_posterior()
