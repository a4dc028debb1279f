"""How much of one finding's evidence another repeats."""

import numpy as np

from inference.arrays import Flags, Floats, Real

MOST_OVERLAP = 2.0
STANDARD_ERRORS_NEEDED = 1.5


def overlap(evidence: Real, answered: Flags, states: Floats, prior: Floats) -> Floats:
    """Findings × findings: the slope of the column's evidence on the row's, among patients with the same diagnoses.

    `evidence` is findings × patients × states, and is used up. A copy of a finding has slope 1, which halves both.
    A weak finding gives way to a strong one that it overlaps with, more than the strong one gives way to it.
    """
    findings, patients, _ = evidence.shape
    shares = (prior / prior.sum()).astype(evidence.dtype)
    evidence -= (evidence @ shares)[..., None]
    evidence *= np.sqrt(shares)
    design = np.column_stack([states, np.ones(patients)])
    for own, given in zip(evidence, answered.T, strict=True):
        known = design[given]
        own[given] -= known @ np.linalg.solve(known.T @ known + 0.01 * np.eye(known.shape[1]), known.T @ own[given])
    flat = evidence.reshape(findings, patients * len(prior))
    together = answered.T.astype(float) @ answered
    covariance = (flat @ flat.T) / (together + 10)
    variance = np.diag(covariance) + 1e-9
    correlation = covariance / np.sqrt(np.outer(variance, variance))
    is_real = correlation * np.sqrt(np.maximum(together - len(prior), 0)) > STANDARD_ERRORS_NEEDED
    slopes: Floats = np.minimum(covariance / variance[:, None], MOST_OVERLAP) * is_real * (1 - np.eye(findings))
    return slopes
