"""The two headline measures. `truth` and `predicted` are always patients × diagnoses."""

import numpy as np

from inference.arrays import Floats, Indices

CLIP = 1e-6
BAND_STARTS = np.array([0, 0.02, 0.05, 0.1, 0.2, 0.4, 0.6, 0.8, 0.95])


def clipped(predicted: Floats) -> Floats:
    return np.clip(predicted, CLIP, 1 - CLIP)


def pair_losses(truth: Floats, predicted: Floats) -> Floats:
    """`-(y ln p + (1 - y) ln(1 - p))` for each patient and diagnosis."""
    p = clipped(predicted)
    losses: Floats = -(truth * np.log(p) + (1 - truth) * np.log(1 - p))
    return losses


def log_loss(truth: Floats, predicted: Floats) -> float:
    """Summed over the diagnoses, and averaged over the patients."""
    return float(pair_losses(truth, predicted).sum() / len(truth))


def band_of(predicted: Floats) -> Indices:
    """With so few bands, counting the edges passed is several times quicker than searching them."""
    passed: Indices = np.less_equal.outer(BAND_STARTS[1:], predicted).sum(axis=0, dtype=np.uint8).astype(np.intp)
    return passed


def band_totals(truth: Floats, predicted: Floats) -> Floats:
    """3 × bands: the pairs in each probability band, and their expected and observed diagnoses."""
    p = clipped(predicted).ravel()
    bands = band_of(p)
    return np.array([np.bincount(bands, weights, len(BAND_STARTS)) for weights in (None, p, truth.ravel())], float)


def gap_of(bands: Floats, patients: int) -> float:
    _, expected, observed = bands
    return float(100 * np.abs(observed - expected).sum() / patients)


def calibration_gap(truth: Floats, predicted: Floats) -> float:
    """Misplaced diagnoses per 100 patients: `|observed - expected|`, summed over the bands."""
    return gap_of(band_totals(truth, predicted), len(truth))
