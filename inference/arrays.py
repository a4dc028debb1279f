"""Names for the kinds of array that the engine passes around."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Real = NDArray[np.floating[Any]]  # for code that fitting runs in single precision, and scoring in double
Indices = NDArray[np.intp]
Flags = NDArray[np.bool_]


def share(part: Floats, whole: Floats, otherwise: float = 0.0) -> Floats:
    """`part / whole`, or `otherwise` where the whole is nothing."""
    result = np.full(np.broadcast_shapes(np.shape(part), np.shape(whole)), otherwise, float)
    np.divide(part, whole, out=result, where=whole > 0)
    return result


def log_odds(probability: Floats) -> Floats:
    scores: Floats = np.log(probability / (1 - probability))
    return scores


def logistic(score: Floats) -> Floats:
    with np.errstate(over="ignore"):
        probability: Floats = 1 / (1 + np.exp(-score))
    return probability


def row_maxima(scores: Real) -> Real:
    """Along the last axis, which is kept. NumPy is several times quicker down long columns than along short rows."""
    highest: Real = np.asfortranarray(scores).max(axis=-1, keepdims=True)
    return highest


def normalised(scores: Floats) -> Floats:
    """Each row's exponentials, scaled to sum to 1. A row that is all minus infinity gives zeros."""
    highest = row_maxima(scores)
    powers: Floats = np.exp(scores - np.where(np.isfinite(highest), highest, 0))
    powers /= np.maximum(powers.sum(axis=1, keepdims=True), 1)
    return powers
