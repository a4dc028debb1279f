"""The details of how sure one probability is, and how it got there."""

from dataclasses import dataclass

import numpy as np

from inference.arrays import Floats
from inference.beta import Beta
from inference.knowledge import Knowledge
from inference.uncertainty import uncertain


@dataclass(frozen=True)
class Distribution:
    standard_deviation: float
    beta_a: float
    beta_b: float
    exact_posterior: float  # CADENZA's ψ


@dataclass(frozen=True)
class Stage:
    name: str
    probability: float
    low: float
    high: float


def distribution(probability: float, deviation: float) -> Distribution | None:
    """None for a probability that is 0 or 1 to the last digit, as an excluded diagnosis's is."""
    if deviation < 1e-100:
        return None
    beta = Beta.of(probability, deviation)
    return Distribution(deviation, beta.a, beta.b, beta.exact_posterior())


def path_through_tests(knowledge: Knowledge, patient: Floats, diagnosis: int) -> list[Stage]:
    """Before testing, and after each test in examination order. Empty while no test is answered."""
    vocabulary = knowledge.vocabulary
    tests = [(f, vocabulary.finding_by_code[f.code]) for f in vocabulary.asked_findings if f.is_test]
    if not (tests := [(finding, at) for finding, at in tests if not np.isnan(patient[0, at])]):
        return []
    stages = np.repeat(patient, len(tests) + 1, axis=0)
    for place, (_, at) in enumerate(tests):
        stages[: place + 1, at] = np.nan
    found = uncertain(knowledge, stages)
    names = ["Before testing", *(f"{finding}: {finding.describe(patient[0, at])}" for finding, at in tests)]
    figures = (table[:, diagnosis].tolist() for table in (found.probability, *found.interval))
    return [Stage(*stage) for stage in zip(names, *figures, strict=True)]
