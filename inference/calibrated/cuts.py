"""Where to cut a number finely: at quantiles, and wherever a diagnosis changes sharply."""

import numpy as np
from scipy.special import xlogy

from inference.arrays import Floats

MOST_QUANTILES = 16
TAILS = (0.01, 0.03, 0.97, 0.99)
FEWEST_IN_A_BAND = 8
MOST_THRESHOLDS = 12
MOST_CANDIDATES = 1024


def fine_cuts(values: Floats, states: Floats, shares: Floats) -> tuple[list[float], list[float]]:
    """All the cuts, and those of them that are thresholds. `shares` is how much each case counts."""
    answered = ~np.isnan(values)
    values, states, shares = values[answered], states[answered], shares[answered]
    distinct = np.unique(values)
    if len(distinct) < 2:
        return [], []
    thresholds = _thresholds(values, states, shares, distinct)
    if len(distinct) <= MOST_QUANTILES:
        return distinct[1:].tolist(), thresholds
    bands = int(np.clip(shares.sum() // FEWEST_IN_A_BAND, 2, MOST_QUANTILES))
    tails = [tail for tail in TAILS if min(tail, 1 - tail) * shares.sum() >= FEWEST_IN_A_BAND]
    quantiles = np.quantile(values, [*np.arange(1, bands) / bands, *tails], method="higher")
    return sorted({*np.maximum(quantiles, distinct[1]).tolist(), *thresholds}), thresholds


def _thresholds(values: Floats, states: Floats, shares: Floats, distinct: Floats) -> list[float]:
    """Split again and again where some diagnosis gains most, for as long as chance could not explain the gain."""
    if len(distinct) > MOST_CANDIDATES:
        distinct = np.unique(np.quantile(values, np.linspace(0, 1, MOST_CANDIDATES), method="higher"))
    slots = np.searchsorted(distinct, values, side="right")
    columns = (np.bincount(slots, column, len(distinct) + 1) for column in (*(states.T * shares), shares))
    below = np.column_stack(list(columns)).cumsum(axis=0)  # each state's cases under each candidate, then all

    def likelihood(counts: Floats) -> Floats:
        with_it, total = counts[..., :-1].clip(0), counts[..., -1:]
        without = (total - with_it).clip(0)
        return np.asarray(xlogy(with_it, with_it) + xlogy(without, without) - xlogy(total, total), np.float64)

    def best_split(low: int, high: int) -> list[tuple[float, int, int, int]]:
        inner = below[low + 1 : high]
        if not len(inner):
            return []
        gains = likelihood(inner - below[low]) + likelihood(below[high] - inner) - likelihood(below[high] - below[low])
        gain = gains.max(axis=1)
        return [(float(gain.max()), low, low + 1 + int(gain.argmax()), high)]

    needed = np.log(max(shares.sum(), 1) * states.shape[1])
    found: list[float] = []
    splits = best_split(0, len(distinct))
    while splits and len(found) < MOST_THRESHOLDS and (best := max(splits))[0] > needed:
        splits.remove(best)
        _, low, at, high = best
        found.append(float(distinct[at]))
        splits += best_split(low, at) + best_split(at, high)
    return sorted(found)
