"""The log loss of partly blanked learning cases, and its gradient. Single precision halves the time."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from inference.arrays import Floats, Real
from inference.calibrated.parameters import discounts, load
from inference.rivals import Rivals

USUAL_OVERLAP_STRENGTH = 0.7
USUAL_CROWDING = 0.05  # of all the other findings together


@dataclass(frozen=True)
class Values:
    """What is fitted. All zeros stand for the usual values, which hold where the cases say nothing."""

    overlap: Floats  # ln of the overlap's strength and of the crowding, over their usual values
    rivalry: Floats  # states: ln of each rivalry
    corrections: Floats  # basis curves × states

    def packed(self) -> Floats:
        return np.concatenate([self.overlap, self.rivalry, self.corrections.ravel()])

    @classmethod
    def unpacked(cls, packed: Floats, states: int) -> Values:
        return cls(packed[:2], packed[2 : 2 + states], packed[2 + states :].reshape(-1, states))


@dataclass(frozen=True, kw_only=True)
class Objective:
    """A row is one copy of one case, and a case's copies are next to each other."""

    unseen_weights: Real  # cases × findings × states: each case's weights as learned without it
    answered: Real  # rows × findings
    completeness: Real  # rows × 1
    fading: csr_array  # rows × cells: the row's completeness at each of its answers
    basis: csr_array  # cells × basis curves
    truth: Real  # rows × states
    counts_as: Real  # rows × 1: a case's copies add up to one case
    prior_log_odds: Real
    rival_shares: Real
    overlap: Floats
    exclusive: bool
    learned_findings: int

    def strength_and_crowding(self, values: Values) -> tuple[float, float]:
        strength, crowding = np.exp(values.overlap).tolist()
        return USUAL_OVERLAP_STRENGTH * strength, USUAL_CROWDING * crowding / self.learned_findings

    @cached_property
    def _overlap_answered(self) -> Real:
        summed: Real = self.answered @ self.overlap.T.astype(np.float32)
        return summed

    def _forward(self, values: Values) -> tuple[Real, Real, Rivals, Real]:
        cases, findings, states = self.unseen_weights.shape
        shares = discounts(self.answered, load(self.overlap, *self.strength_and_crowding(values)).astype(np.float32))
        evidence = (shares.reshape(cases, -1, findings) @ self.unseen_weights).reshape(-1, states)
        evidence += self.fading @ (self.basis @ values.corrections.astype(np.float32))
        rivals = Rivals.of(evidence, self.rival_shares)
        rivalry = 1 + np.expm1(values.rivalry).astype(np.float32) * self.completeness
        return self.prior_log_odds + evidence - rivalry * rivals.score, shares, rivals, rivalry

    def loss_and_gradient(self, values: Values) -> tuple[float, Values]:
        cases, findings, states = self.unseen_weights.shape
        scores, shares, rivals, rivalry = self._forward(values)
        small = np.exp(-np.abs(scores))
        loss = self.counts_as * (np.maximum(scores, 0) + np.log1p(small) - self.truth * scores)
        by_score = self.counts_as * (np.where(scores > 0, 1, small) / (1 + small) - self.truth)
        by_evidence = by_score - rivals.pull_back(by_score * rivalry, self.rival_shares)
        by_share = by_evidence.reshape(cases, -1, states) @ self.unseen_weights.transpose(0, 2, 1)
        by_load = -by_share.reshape(-1, findings) * shares * shares
        strength, crowding = self.strength_and_crowding(values)
        by_crowding = by_load.sum(axis=1) @ (self.answered.sum(axis=1) - 1)
        by_rivalry = -(by_score * rivals.score * self.completeness).sum(axis=0, dtype=float) * np.exp(values.rivalry)
        return float(loss.sum(dtype=float)), Values(
            np.array([strength * np.vdot(by_load, self._overlap_answered), crowding * by_crowding]),
            by_rivalry * (not self.exclusive),
            self.basis.T @ (self.fading.T @ by_evidence),
        )

    def curvature(self, values: Values) -> Floats:
        """Basis curves × states: how sharply the loss rises along each correction on its own."""
        small = np.exp(-np.abs(self._forward(values)[0]))
        by_cell = self.fading.power(2).T @ (self.counts_as * small / (1 + small) ** 2)
        return np.asarray(self.basis.power(2).T @ by_cell, float)
