"""Scoring with the calibrated method."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from inference.arrays import Floats, logistic
from inference.authored import Authored
from inference.calibrated.parameters import Calibration, completeness, discounts
from inference.given import Given
from inference.learned import Learned
from inference.model import Model, with_blank_row
from inference.overrides import Overriding
from inference.rivals import Rivals

# Diagnoses that may occur together do not make each other certain by being excluded: an excluded
# rival leaves behind this much of its prior share, whatever spoke for it.
LEFT_BY_EXCLUSION = np.log(0.01)


@dataclass(frozen=True, kw_only=True)
class CalibratedModel(Model):
    """An answer contributes `discount × weight + completeness × correction`."""

    calibration: Calibration
    corrections: Floats  # cells × states

    @cached_property
    def _padded_corrections(self) -> Floats:
        return with_blank_row(self.corrections)

    def discounts(self, given: Given) -> Floats:
        return np.asarray(discounts(given.answered, self.calibration.load), float)

    def completeness(self, given: Given) -> Floats:
        return np.asarray(completeness(given.answered, self.calibration.learned_findings), float)[:, None]

    def contributions(self, given: Given) -> Floats:
        discounted = self.discounts(given)[..., None] * self.padded_weights[given.cells]
        return discounted + self.completeness(given)[..., None] * self._padded_corrections[given.cells]

    def evidence(self, given: Given) -> Floats:
        discounted = given.summed(self.padded_weights, self.discounts(given))
        return discounted + self.completeness(given) * given.summed(self._padded_corrections)


class CoexistingModel(CalibratedModel):
    """For diagnoses that may occur together: rivals still compete, but the probabilities need not sum to 1."""

    def rivalry(self, given: Given) -> Floats:
        # Transposed, so that it lies in memory as the evidence does.
        return 1 + np.outer(self.calibration.rivalry - 1, self.completeness(given)).T

    def contest(self, evidence: Floats, rules: Floats) -> Floats:
        standing = evidence + rules
        return np.minimum(evidence, LEFT_BY_EXCLUSION, out=standing, where=rules == -np.inf)

    def finish(self, evidence: Floats, rules: Floats, given: Given) -> Floats:
        rivals = Rivals.of(self.contest(evidence, rules), self.rival_shares)
        return logistic(self.prior_log_odds + evidence + rules - self.rivalry(given) * rivals.score)


def calibrated(learned: Learned, prior: Floats, authored: Authored) -> Model:
    calibration = learned.calibration
    overriding = Overriding.on(calibration.grid, authored.overrides, authored.switches, len(prior))
    rates, ratios = overriding.applied(np.exp(calibration.weights), prior)
    keeps_correction, exclusive = np.isnan(overriding.ratios) & ~overriding.off, authored.settings.exclusive
    if authored.two_sided and len(prior) == 2:
        keeps_correction &= keeps_correction[:, ::-1].copy()
    # A likelihood ratio's variance is shared between the diagnosis's rate and its rivals'.
    # A correction is taken to be as uncertain as it is large.
    own_share = (1 - learned.counts.prior * np.exp(calibration.weights)).clip(0.02, 1)
    return (CalibratedModel if exclusive else CoexistingModel)(
        grid=overriding.grid,
        prior=prior / prior.sum() if exclusive else prior,
        ratios=ratios,
        weights=np.log(rates),
        corrections=calibration.corrections[overriding.parents] * keeps_correction,
        variances=(own_share * calibration.variances + calibration.corrections**2)[overriding.parents],
        prior_variances=learned.counts.prior_variances,
        calibration=calibration,
    )
