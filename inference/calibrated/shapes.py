"""The shapes that a finding's effect may take over its answers, as covariances of log odds."""

import numpy as np
from scipy.special import ndtri

from inference.arrays import Flags, Floats

# From no effect to one that all but decides the diagnosis.
CHOICE_SIZES = np.array([0.05, 0.15, 0.3, 0.6, 1.2, 2.4, 4.0])
# How much of a trend, a bend and steps a number's curve has.
NUMBER_SIZES = np.array(
    [
        [0.05, 0.02, 0.0],
        [0.2, 0.05, 0.0],
        [0.6, 0.1, 0.0],
        [1.5, 0.3, 0.0],
        [0.3, 0.3, 0.1],
        [0.6, 0.8, 0.2],
        [1.2, 1.5, 0.5],
        [0.5, 0.3, 1.0],
        [1.0, 0.5, 2.5],
    ]
)
CORRECTION_SIZES = np.array([1.0, 0.5, 0.7])


def choice_shapes(answers: int) -> Floats:
    """Shapes × answers × answers."""
    return np.array([size**2 * np.eye(answers) for size in CHOICE_SIZES])


def number_parts(total: Floats, is_threshold: Flags) -> Floats:
    """Trend, bend and steps: 3 × bands × bands. Ranks stand in for values, so no unit or outlier matters."""
    position = ndtri((total.cumsum() - total / 2 + 0.5) / (total.sum() + 1))
    bend = np.exp(-0.5 * np.subtract.outer(position, position) ** 2)
    # A walk that moves a little from band to band, and far at a threshold.
    walked = np.append(0, (np.diff(position) / 4 + is_threshold).cumsum())
    return np.array([np.outer(position, position), bend, np.minimum.outer(walked, walked)])


def correction_shape(parts: Floats) -> Floats:
    return np.tensordot(CORRECTION_SIZES**2, parts, axes=1)


def number_shapes(parts: Floats) -> Floats:
    return np.tensordot(NUMBER_SIZES**2, parts, axes=1)
