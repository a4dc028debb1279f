"""How sure each probability is, given how many patients stand behind its weights."""

from dataclasses import dataclass

import numpy as np

from inference.arrays import Floats, log_odds, logistic, share
from inference.knowledge import Knowledge
from inference.weights import Z_95


@dataclass(frozen=True)
class Uncertain:
    """Each is patients × diagnoses."""

    probability: Floats
    log_odds_deviation: Floats

    @property
    def deviation(self) -> Floats:
        """CADENZA's `s = L (1 - L) sqrt(Σ relative variances)`."""
        return self.probability * (1 - self.probability) * self.log_odds_deviation

    @property
    def interval(self) -> tuple[Floats, Floats]:
        """95%, symmetric in the log odds, so that it stays between 0 and 1."""
        with np.errstate(divide="ignore"):
            score, half = log_odds(self.probability), Z_95 * self.log_odds_deviation
        return logistic(score - half), logistic(score + half)


def uncertain(knowledge: Knowledge, answers: Floats) -> Uncertain:
    """By the delta method: a diagnosis's own variance, plus its rivals' by the square of their share among them."""
    model, (counted, rules) = knowledge.model(), knowledge.inputs(answers)
    probability, variances = model.probabilities(counted, rules), model.score_variances(counted)
    others = 1 - np.eye(probability.shape[1])
    rivals = share((probability**2 * variances) @ others, (probability @ others) ** 2)
    diagnoses = len(knowledge.vocabulary.diagnoses)
    return Uncertain(probability[:, :diagnoses], np.sqrt(variances + rivals)[:, :diagnoses])
