"""An expert's values in place of learned ones."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from inference.arrays import Flags, Floats, Indices, share
from inference.bands import Band
from inference.edits import Override, PriorOverride, SwitchOff
from inference.errors import Refusal, refuse_any
from inference.grid import Grid
from inference.rivals import rival_shares
from inference.vocabulary import Vocabulary

MOST_EXTREME_RATIO = 1e6


@dataclass(frozen=True)
class Overriding:
    """The experts' edits laid out on a grid that is cut also at the edges of overridden bands."""

    grid: Grid
    parents: Indices  # for each cell, the learned grid's cell that it lies in
    ratios: Floats  # cells × states, and NaN where there is no override
    off: Flags  # cells × states

    @classmethod
    def on(cls, learned: Grid, overrides: Sequence[Override], switches: Sequence[SwitchOff], states: int) -> Overriding:
        vocabulary, edges = learned.vocabulary, defaultdict[str, list[float]](list)
        for override in overrides:
            if override.finding in learned.cuts:
                edges[override.finding] += Band.parse(override.answer).edges
        grid, parents = learned.refined(edges)
        ratios, off = np.full((grid.size, states), np.nan), np.zeros((grid.size, states), bool)
        for override in overrides:
            rows = grid.rows_for(vocabulary.finding(override.finding), override.answer)
            ratios[rows, vocabulary.diagnosis_by_code[override.diagnosis]] = override.ratio
        for switch in switches:
            if switch.diagnosis:
                off[grid.rows(vocabulary.finding(switch.finding)), vocabulary.diagnosis_by_code[switch.diagnosis]] = (
                    True
                )
        return cls(grid, parents, np.where(off, np.nan, ratios), off)

    def applied(self, learned_rates: Floats, prior: Floats) -> tuple[Floats, Floats]:
        """The rates under the overrides, and the ratios that they come to.

        On that answer alone, each override fixes its state's probability, and the other states share the rest as
        learned. For one override that is `ratio × the others' prior-weighted rate`.
        """
        rates, is_set = neutralised(learned_rates[self.parents], self.off, prior), ~np.isnan(self.ratios)
        rows, prior = is_set.any(axis=1), prior / prior.sum()
        odds = np.nan_to_num(self.ratios[rows]) * prior / (1 - prior)
        wanted = odds / (1 + odds)
        # Overrides that ask for more than certainty between them all give way, and leave the others a little.
        rest = np.maximum(1 - wanted.sum(axis=1), 0.1 * (1 / (1 + odds)).prod(axis=1) + 1e-15)[:, None]
        learned = (rates[rows] * prior * ~is_set[rows]).sum(axis=1, keepdims=True)
        rates[rows] = np.where(is_set[rows], wanted / prior * np.where(learned > 0, learned / rest, 1), rates[rows])
        return rates, share(rates, rates @ rival_shares(prior), otherwise=1.0)


def neutralised(rates: Floats, silent: Flags, prior: Floats) -> Floats:
    """Silent states get the others' prior-weighted rate, which is the one that does not move their probability."""
    speaking = ~silent * prior
    return np.where(silent, share((rates * speaking).sum(axis=1), speaking.sum(axis=1), otherwise=1.0)[:, None], rates)


def priors_in_force(
    learned: Floats, overrides: Sequence[PriorOverride], vocabulary: Vocabulary, *, exclusive: bool
) -> Floats:
    """Exclusive diagnoses that are not overridden share what is left, in their learned proportions."""
    prior, free = learned.copy(), np.ones(len(learned), bool)
    for override in overrides:
        at = vocabulary.diagnosis_by_code[override.diagnosis]
        prior[at], free[at] = override.prior, False
    if exclusive and overrides:
        prior[free] *= (1 - prior[~free].sum()) / prior[free].sum() if free.any() else 1
    return prior


def check_ratio(ratio: float) -> None:
    if not 1 / MOST_EXTREME_RATIO <= ratio <= MOST_EXTREME_RATIO:
        raise Refusal("A likelihood ratio must be between 0.000001 and 1,000,000. To rule a diagnosis out, add a rule.")


def check_prior(prior: float) -> None:
    if not 1e-9 <= prior <= 1 - 1e-9:
        raise Refusal("A prior must be above 0% and below 100%.")


def check_overrides(
    vocabulary: Vocabulary, overrides: Sequence[Override], priors: Sequence[PriorOverride], *, exclusive: bool
) -> None:
    problems = []
    for override in overrides:
        check_ratio(override.ratio)
    for prior in priors:
        check_prior(prior.prior)
    if exclusive and priors:
        total = sum(override.prior for override in priors)
        if total > 1 - 1e-9 or len(priors) == len(vocabulary.diagnoses) > 1:
            problems.append(
                "These diagnoses exclude each other, so their priors sum to 1. Overridden priors must sum to less, "
                "and leave at least one diagnosis to take the rest."
            )
    refuse_any(problems)
    refuse_any(_clashes(vocabulary, overrides, two_sided=exclusive and len(vocabulary.diagnoses) == 2))


def _clashes(vocabulary: Vocabulary, overrides: Sequence[Override], *, two_sided: bool) -> list[str]:
    groups: dict[tuple[str, str], list[Override]] = defaultdict(list)
    for override in overrides:
        groups[override.finding, "" if two_sided else override.diagnosis].append(override)
    problems = []
    for (code, _), group in groups.items():
        is_number = vocabulary.finding(code).is_number
        bands = {o.answer: Band.parse(o.answer) for o in group} if is_number else {}
        for one, other in combinations(group, 2):
            if one.answer == other.answer or (is_number and bands[one.answer].overlaps(bands[other.answer])):
                problems.append(
                    f"The overrides of {code}={one.answer} for {one.diagnosis} and of {code}={other.answer} for "
                    f"{other.diagnosis} set the same weight. Revert the old one first."
                )
    return problems
