"""Names for the kinds of array that the engine passes around."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Real = NDArray[np.floating[Any]]  # for code that fitting runs in single precision, and scoring in double
Indices = NDArray[np.signedinteger[Any]]
Flags = NDArray[np.bool_]


def blocks(rows: int, size: int) -> Iterator[slice]:
    """Slices of up to `size` rows: to stay within the processor's cache, and to bound memory."""
    return (slice(start, start + (size or 1)) for start in range(0, rows, size or 1))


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


def times_square(rows: Real, square: Real) -> Real:
    """`rows @ square`, laid out in memory as `rows` is, which makes arithmetic on the two quicker."""
    product: Real = np.matmul(rows, square, out=np.empty_like(rows))
    return product


def row_maxima(scores: Real) -> Real:
    """Along the last axis, which is kept. NumPy is several times quicker down long columns than along short rows."""
    lowest = np.finfo(scores.dtype).min  # so that minus infinity less its row's maximum is still minus infinity
    highest: Real = np.maximum.reduce(np.asfortranarray(scores), axis=-1, keepdims=True, initial=lowest)
    return highest


def normalised(scores: Floats) -> Floats:
    """Each row's exponentials, scaled to sum to 1. A row that is all minus infinity gives zeros."""
    powers: Floats = np.exp(scores - row_maxima(scores))
    powers /= np.maximum(powers.sum(axis=1, keepdims=True), 1)
    return powers
