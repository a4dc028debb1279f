"""What each answer says when it is the only one: smoothed as far as the cases allow.

For each finding and diagnosis, a logistic curve over the answers is fitted under each shape, and the
curves are averaged by how well each explains the cases (Laplace's approximation).
"""

from dataclasses import dataclass

import numpy as np

from inference.arrays import Floats, log_odds, logistic, normalised
from inference.counts import Counts

NEWTON_STEPS = 6
FREE_LEVEL = 9.0  # the variance of a curve's overall level, which the cases alone should set
SHAPE_PSEUDO_COUNT = 1.0


@dataclass(frozen=True)
class Smoothed:
    """Each is cells × states."""

    weights: Floats  # ln(rate in the diagnosis / rate in everybody)
    variances: Floats  # of the answer's log likelihood ratio
    # The weights as they would be had one case with this answer, with or without the diagnosis, been left out.
    unseen_with: Floats
    unseen_without: Floats


def smooth(counts: Counts, shapes: list[Floats]) -> Smoothed:
    grid = counts.grid
    base = (counts.answered_positive + 0.5) / (counts.answered_positive + counts.answered_negative + 1)
    fits = {}
    for at, finding in enumerate(grid.vocabulary.findings):
        if counts.total[rows := grid.rows(finding)].any():
            fits[at] = _fit(shapes[at], counts.positive[rows].T, counts.total[rows], log_odds(base[rows.start]))
    means, variances = log_odds(base), np.zeros_like(base)
    for is_number in (False, True):
        alike = [at for at in fits if grid.vocabulary.findings[at].is_number == is_number]
        for at, belief in zip(alike, _shape_beliefs([fits[at][2] for at in alike]), strict=True):
            mean, variance, _ = fits[at]
            rows = grid.rows(grid.vocabulary.findings[at])
            means[rows] = np.einsum("hs,hsb->bs", belief, mean)
            variances[rows] = np.einsum("hs,hsb->bs", belief, variance + (mean - means[rows].T) ** 2)
    return _as_weights(counts, means, variances)


def _fit(shapes: Floats, positive: Floats, total: Floats, level: Floats) -> tuple[Floats, Floats, Floats]:
    """Log odds and their variances (shapes × states × answers), and each shape's log evidence for each state."""
    kernel = (shapes + FREE_LEVEL)[:, None]
    identity = np.eye(len(total))
    start = log_odds((positive + logistic(level)[:, None]) / (total + 1))
    curve = np.broadcast_to(start - level[:, None], (len(shapes), *positive.shape))
    for _ in range(NEWTON_STEPS):
        p = logistic(curve + level[:, None])
        precision = total * p * (1 - p)
        system = identity + precision[..., None] * kernel
        pull = np.linalg.solve(system, (precision * curve + positive - total * p)[..., None])
        curve = curve + ((kernel @ pull)[..., 0] - curve).clip(-3, 3)
    scores = curve + level[:, None]
    fit = (positive * scores - total * np.logaddexp(0, scores) - 0.5 * pull[..., 0] * curve).sum(axis=-1)
    variance = (kernel * np.linalg.inv(system).swapaxes(-1, -2)).sum(axis=-1)
    return scores, variance, fit - 0.5 * np.linalg.slogdet(system)[1]


def _shape_beliefs(evidence: list[Floats]) -> list[Floats]:
    """For each finding, shapes × states. Shapes that suit the other findings and diagnoses start ahead."""
    if not evidence:
        return []
    stacked = np.array(evidence).swapaxes(1, 2)
    findings, states, shapes = stacked.shape
    prior = np.full((findings, 1, shapes), 1 / shapes)
    for _ in range(10):
        belief = normalised((stacked + np.log(prior)).reshape(-1, shapes)).reshape(stacked.shape)
        overall = (belief.sum(axis=(0, 1)) + SHAPE_PSEUDO_COUNT) / (findings * states + shapes * SHAPE_PSEUDO_COUNT)
        prior = belief.sum(axis=1, keepdims=True) - belief + 3 * overall
    return list(belief.swapaxes(1, 2))


def _as_weights(counts: Counts, means: Floats, variances: Floats) -> Smoothed:
    grid, total = counts.grid, counts.total[:, None]
    p = logistic(means)
    answered = grid.sum_by_finding(total)
    base = (grid.sum_by_finding(total * p) + 1e-9) / (answered + 2e-9)
    base_variance = 1 / (answered * base * (1 - base) + 1 / FREE_LEVEL)

    def left_out(mean: Floats, variance: Floats, label: int) -> Floats:
        chance = logistic(mean)
        return np.log(
            logistic(mean - variance * (label - chance) / np.maximum(1 - variance * chance * (1 - chance), 0.2))
        )

    with_it, without = (left_out(means, variances, y) - left_out(log_odds(base), base_variance, y) for y in (1, 0))
    informed = counts.informed.astype(float)
    spread = np.maximum(variances - base_variance, 0)
    return Smoothed(informed * np.log(p / base), spread * (total > 0), informed * with_it, informed * without)
