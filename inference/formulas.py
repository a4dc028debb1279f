"""The two formulas of Bernelot Moens and van der Korst, Ann Rheum Dis 1992;51:266."""

from collections.abc import Sequence

import numpy as np

from inference.arrays import Floats, share
from inference.counts import Counts
from inference.model import IndependentModel, Model
from inference.overrides import Override, overridden_grid, overridden_rates, ratio_table
from inference.settings import Settings


def classical(counts: Counts, prior: Floats, overrides: Sequence[Override]) -> Model:
    """`ln prior + Σ ln((r + 0.5) / (n + 0.5 A))`, normalised."""
    # Only answers that a learning case gave are counted, so that one from a held-out case changes no weight.
    answers_each = np.maximum(counts.grid.sum_by_finding(np.sign(counts.total)), 2)[:, None]
    rates = (counts.positive + 0.5) / (counts.answered_positive + 0.5 * answers_each)
    # The prior-weighted rate of the informed states is the one that moves no probability.
    informed_prior = counts.informed * prior
    neutral = share((rates * informed_prior).sum(axis=1), informed_prior.sum(axis=1), otherwise=1.0)[:, None]
    grid, parents = overridden_grid(counts.grid, overrides)
    relative = np.where(counts.informed, rates / neutral, 1.0)[parents]
    relative, ratios = overridden_rates(relative, ratio_table(grid, overrides, len(prior)), prior)
    return Model(grid=grid, prior=prior / prior.sum(), ratios=ratios, weights=np.log(relative))


def modified(counts: Counts, prior: Floats, overrides: Sequence[Override], settings: Settings) -> Model:
    """Spiegelhalter's weights: `logit prior + 0.8 Σ ln(((r + 0.5) / (n + 0.5)) / ((r' + 0.5) / (n' + 0.5)))`."""
    rate_with = (counts.positive + 0.5) / (counts.answered_positive + 0.5)
    rate_without = (counts.negative + 0.5) / (counts.answered_negative + 0.5)
    grid, parents = overridden_grid(counts.grid, overrides)
    ratios = ratio_table(grid, overrides, len(prior))
    if settings.exclusive and len(prior) == 2:
        ratios = np.where(np.isnan(ratios), 1 / ratios[:, ::-1], ratios)
    ratios = np.where(np.isnan(ratios), np.where(counts.informed, rate_with / rate_without, 1.0)[parents], ratios)
    weights = settings.modified_discount * np.log(ratios)
    if not settings.modified_normalised:
        return IndependentModel(grid=grid, prior=prior, ratios=ratios, weights=weights)
    odds = prior / (1 - prior)
    return Model(grid=grid, prior=odds / odds.sum(), ratios=ratios, weights=weights)
