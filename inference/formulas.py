"""The two formulas of Bernelot Moens and van der Korst, Ann Rheum Dis 1992;51:266."""

import numpy as np

from inference.arrays import Floats
from inference.authored import Authored
from inference.counts import Counts
from inference.model import IndependentModel, Model
from inference.overrides import Overriding, neutralised


def classical(counts: Counts, prior: Floats, authored: Authored) -> Model:
    """`ln prior + Σ ln((r + 0.5) / (n + 0.5 A))`, normalised."""
    # Only answers that a learning case gave are counted, so that one from a held-out case changes no weight.
    answers_each = np.maximum(counts.grid.sum_by_finding(np.sign(counts.total)), 2)[:, None]
    rates = neutralised(
        (counts.positive + 0.5) / (counts.answered_positive + 0.5 * answers_each), ~counts.informed, prior
    )
    overriding = Overriding.on(counts.grid, authored.overrides, authored.switches, len(prior))
    rates, ratios = overriding.applied(rates, prior)
    return Model(
        grid=overriding.grid,
        prior=prior / prior.sum(),
        ratios=ratios,
        weights=np.log(rates),
        variances=counts.rate_variances[overriding.parents],
        prior_variances=counts.prior_variances,
    )


def modified(counts: Counts, prior: Floats, authored: Authored) -> Model:
    """Spiegelhalter's weights: `logit prior + 0.8 Σ ln(((r + 0.5) / (n + 0.5)) / ((r' + 0.5) / (n' + 0.5)))`."""
    rate_with = (counts.positive + 0.5) / (counts.answered_positive + 0.5)
    rate_without = (counts.negative + 0.5) / (counts.answered_negative + 0.5)
    overriding = Overriding.on(counts.grid, authored.overrides, authored.switches, len(prior))
    ratios, grid, settings = overriding.ratios, overriding.grid, authored.settings
    if authored.two_sided and len(prior) == 2:
        ratios = np.where(np.isnan(ratios), 1 / ratios[:, ::-1], ratios)
    speaks = counts.informed[overriding.parents] & ~overriding.off
    ratios = np.where(np.isnan(ratios), np.where(speaks, (rate_with / rate_without)[overriding.parents], 1.0), ratios)
    weights = settings.modified_discount * np.log(ratios)
    odds = prior / (1 - prior)
    return (Model if settings.modified_normalised else IndependentModel)(
        grid=grid,
        prior=odds / odds.sum() if settings.modified_normalised else prior,
        ratios=ratios,
        weights=weights,
        variances=settings.modified_discount**2 * counts.rate_variances[overriding.parents],
        prior_variances=counts.prior_variances,
    )
