"""Beta distributions of a probability, in the convention of Diamond and others, J Am Coll Cardiol 1983;1:444."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import betaln

from inference.arrays import Floats, logistic


@dataclass(frozen=True)
class Beta:
    a: float
    b: float

    @classmethod
    def of(cls, mean: float, deviation: float) -> Beta:
        """`n = L (1 - L) / s²` and `r = L n`. Matching the moments would make `n` one less."""
        n = mean * (1 - mean) / deviation**2
        return cls(mean * n, (1 - mean) * n)

    def log_density(self, p: Floats) -> Floats:
        density: Floats = (self.a - 1) * np.log(p) + (self.b - 1) * np.log1p(-p) - betaln(self.a, self.b)
        return density

    def exact_posterior(self) -> float:
        """ψ: where the density times the binary entropy is highest."""
        low, high = -30.0, 30.0
        for _ in range(5):
            scores = np.linspace(low, high, 201)
            p, q = logistic(scores), logistic(-scores)
            height = (self.a - 1) * np.log(p) + (self.b - 1) * np.log(q) + np.log(-p * np.log(p) - q * np.log(q))
            best, step = float(scores[height.argmax()]), (high - low) / 200
            low, high = max(best - step, -30), min(best + step, 30)
        return 1 / (1 + math.exp(-best))
