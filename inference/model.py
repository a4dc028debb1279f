"""The one table of terms that every method compiles to, and the arithmetic that scores it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from inference.arrays import Floats, Real, log_odds, logistic, normalised
from inference.given import Given
from inference.grid import Grid
from inference.rivals import Rivals, rival_shares


@dataclass(frozen=True)
class Explanation:
    """Four parts that add up to the log odds of each probability."""

    prior: Floats  # states
    answers: Floats  # patients × findings × states: what each answer says against the rivals as they were at first
    rivals: Floats  # patients × states: what the rivals' answers and rules, taken together, add to that
    rules: Floats  # patients × states


@dataclass(frozen=True, kw_only=True)
class Model:
    """Adds the weights of a patient's answers to the log priors, and scales the result to sum to 1."""

    grid: Grid
    prior: Floats  # states: the probabilities before any answer
    ratios: Floats  # cells × states: the likelihood ratios in force, as people see them
    weights: Floats  # cells × states: what each answer adds to each score
    variances: Floats  # cells × states: of each weight
    prior_variances: Floats  # states: of the log of each prior

    @cached_property
    def padded_weights(self) -> Floats:
        return with_blank_row(self.weights)

    @cached_property
    def log_prior(self) -> Floats:
        return np.log(self.prior)

    @cached_property
    def prior_log_odds(self) -> Floats:
        return log_odds(self.prior)

    @cached_property
    def rival_shares(self) -> Real:
        return rival_shares(self.prior)

    def probabilities(self, answers: Floats, rules: Floats) -> Floats:
        """Patients × states. `rules` adds to each state's log odds; minus infinity excludes it."""
        given = Given.on(self.grid, answers)
        return self.finish(self.evidence(given), rules, given)

    def explain(self, answers: Floats, rules: Floats) -> Explanation:
        given = Given.on(self.grid, answers)
        return self.explained(self.contributions(given), rules, given)

    def explained(self, each: Floats, rules: Floats, given: Given) -> Explanation:
        shares, rivalry = self.rival_shares, self.rivalry(given)
        against = rivalry[:, None] * Rivals.of(each, shares).score
        together = rivalry * Rivals.of(self.contest(each.sum(axis=1), rules), shares).score
        return Explanation(self.prior_log_odds, each - against, against.sum(axis=1) - together, rules)

    def score_variances(self, answers: Floats) -> Floats:
        """Patients × states: how unsure each state's score is, from its prior and the answers' weights."""
        given = Given.on(self.grid, answers)
        # Overlapping answers err together, so a discount counts once here rather than squared.
        return self.prior_variances + given.summed(with_blank_row(self.variances), self.discounts(given))

    def discounts(self, given: Given) -> Floats:
        return np.ones(given.cells.shape)

    def contributions(self, given: Given) -> Floats:
        """Patients × findings × states: what each answer adds to each score."""
        return self.padded_weights[given.cells]

    def evidence(self, given: Given) -> Floats:
        """The sum of the contributions over the findings, without holding them all in memory."""
        return given.summed(self.padded_weights)

    def rivalry(self, given: Given) -> Floats:
        """Patients × states: how much the rivals' evidence counts against each state."""
        return np.ones((len(given.cells), len(self.prior)))

    def contest(self, evidence: Floats, rules: Floats) -> Floats:
        """The evidence with which each state stands against the others."""
        return evidence + rules

    def finish(self, evidence: Floats, rules: Floats, given: Given) -> Floats:
        return normalised(self.log_prior + evidence + rules)


class IndependentModel(Model):
    """Each diagnosis against everything else, with no rivals: the modified formula left unnormalised."""

    def rivalry(self, given: Given) -> Floats:
        return np.zeros((len(given.cells), len(self.prior)))

    def finish(self, evidence: Floats, rules: Floats, given: Given) -> Floats:
        return logistic(self.prior_log_odds + evidence + rules)


def with_blank_row(table: Floats) -> Floats:
    return np.vstack([table, np.zeros((1, table.shape[1]))])
