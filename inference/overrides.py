"""An expert's values in place of learned ones."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from inference.arrays import Floats, Indices, share
from inference.bands import Band
from inference.errors import Refusal, refuse_any
from inference.grid import Grid
from inference.rivals import rival_shares
from inference.vocabulary import Vocabulary

MOST_EXTREME_RATIO = 1e6


@dataclass(frozen=True, kw_only=True)
class Edit:
    reason: str = ""
    source: str = ""
    author: str = ""


@dataclass(frozen=True, kw_only=True)
class Override(Edit):
    """A likelihood ratio for one answer. A band keeps its own edges when the finding's bands move."""

    finding: str
    answer: str
    diagnosis: str
    ratio: float


@dataclass(frozen=True, kw_only=True)
class PriorOverride(Edit):
    diagnosis: str
    prior: float


def overridden_grid(grid: Grid, overrides: Sequence[Override]) -> tuple[Grid, Indices]:
    """The grid, cut also at the edges of overridden bands; and each new cell's old one."""
    edges: dict[str, list[float]] = defaultdict(list)
    for override in overrides:
        if override.finding in grid.cuts:
            edges[override.finding] += Band.parse(override.answer).edges
    return grid.refined(edges)


def ratio_table(grid: Grid, overrides: Sequence[Override], states: int) -> Floats:
    """Cells × states: the experts' ratios, and NaN where there is none."""
    vocabulary = grid.vocabulary
    ratios = np.full((grid.size, states), np.nan)
    for override in overrides:
        rows = grid.rows_for(vocabulary.findings[vocabulary.finding_by_code[override.finding]], override.answer)
        ratios[rows, vocabulary.diagnosis_by_code[override.diagnosis]] = override.ratio
    return ratios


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


def overridden_rates(rates: Floats, ratios: Floats, prior: Floats) -> tuple[Floats, Floats]:
    """The rates with each override's `ratio × the other states' prior-weighted rate`, and the ratios now in force."""
    shares, learned = rival_shares(prior), np.isnan(ratios)
    rates = np.where(learned, rates, ratios * (rates @ shares))
    return rates, np.where(learned, share(rates, rates @ shares, otherwise=1.0), ratios)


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
        if override.finding not in vocabulary.finding_by_code:
            problems.append(f"An override names the finding {override.finding}, which does not exist.")
    for code in {o.diagnosis for o in overrides} | {p.diagnosis for p in priors}:
        if code not in vocabulary.diagnosis_by_code:
            problems.append(f"An override names the diagnosis {code}, which does not exist.")
    for prior in priors:
        check_prior(prior.prior)
    if len({override.diagnosis for override in priors}) < len(priors):
        problems.append("A diagnosis has two priors.")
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
        is_number = vocabulary.findings[vocabulary.finding_by_code[code]].is_number
        bands = {o.answer: Band.parse(o.answer) for o in group} if is_number else {}
        for one, other in combinations(group, 2):
            if one.answer == other.answer or (is_number and bands[one.answer].overlaps(bands[other.answer])):
                problems.append(
                    f"The overrides of {code}={one.answer} for {one.diagnosis} and of {code}={other.answer} for "
                    f"{other.diagnosis} set the same weight. Revert the old one first."
                )
    return problems
