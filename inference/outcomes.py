"""Extent and prognosis: further estimates that follow from a diagnosis's probability."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from inference.arrays import Floats, normalised
from inference.beta import Beta
from inference.edits import OutcomeGroup
from inference.errors import Refusal, quoted
from inference.reading import BLANKS, plain
from inference.vocabulary import Vocabulary, folded

# The curves run away at the ends, so they are held there; and CADENZA's authors warn against them above 90%.
LOWEST, HIGHEST, CAUTION_ABOVE = 0.01, 0.99, 0.9
DRAWS = 400
FEWEST_IN_A_GROUP = 5


@dataclass(frozen=True)
class Estimate:
    outcome: str
    name: str
    diagnosis: str
    if_present: float  # among patients at this probability who have the diagnosis
    low: float
    high: float
    overall: float  # times the probability of the diagnosis
    caution: bool
    source: str


@lru_cache(maxsize=64)
def _drawn(groups: tuple[OutcomeGroup, ...]) -> tuple[Floats, Floats, Floats]:
    """Means, deviations and weights × groups: first as given, then as other samples of patients might give them."""
    columns = zip(*((g.mean, g.deviation, g.patients, g.sample or g.patients) for g in groups), strict=True)
    (mean, deviation, weight, n), random = map(np.array, columns), np.random.default_rng(0)
    size, strength = (DRAWS, len(groups)), n * mean * (1 - mean) / deviation**2
    means = random.beta(mean * strength, (1 - mean) * strength, size).clip(1e-3, 1 - 1e-3)
    deviations = np.minimum(deviation * np.sqrt(random.chisquare(n - 1, size) / (n - 1)), np.sqrt(means * (1 - means)))
    if groups[0].equal_weights:
        weights = np.ones((DRAWS + 1, len(groups)))
    else:
        weights = np.vstack([weight, weight * random.gamma(n, 1 / n, size)])
    return np.vstack([mean, means]), np.vstack([deviation, deviations.clip(1e-4)]), weights


def estimates(groups: Sequence[OutcomeGroup], diagnosis: str, probability: float) -> list[Estimate]:
    """Each group's share is its weight times its beta density at this probability, over the sum for all groups."""
    found = []
    for outcome in dict.fromkeys(group.outcome for group in groups if group.diagnosis == diagnosis):
        own = tuple(group for group in groups if group.outcome == outcome)
        means, deviations, weights = _drawn(own)
        densities = Beta.of(means, deviations).log_density(np.clip([probability], LOWEST, HIGHEST))  # type: ignore[arg-type]
        shares = normalised(np.log(weights) + densities)
        source = "; ".join(dict.fromkeys(group.source for group in own if group.source))
        for name in dict.fromkeys(group.shown_as for group in own if group.shown_as):
            value, *others = shares[:, [group.shown_as == name for group in own]].sum(axis=1).tolist()
            low, high = np.quantile(others, [0.025, 0.975]).tolist()
            found.append(
                Estimate(
                    outcome, name, diagnosis, value, low, high, probability * value, probability > CAUTION_ABOVE, source
                )
            )
    return found


def groups_from_cases(outcome: str, diagnosis: str, values: Sequence[str], probabilities: Floats) -> list[OutcomeGroup]:
    """From patients who have the diagnosis: each one's value of the outcome, and their probability."""
    spelled = {folded(value): value for value in sorted(values) if plain(value) not in BLANKS}
    groups, keys = [], np.array([folded(value) for value in values])
    for key, value in spelled.items():
        own = probabilities[keys == key]
        if len(own) < FEWEST_IN_A_GROUP:
            raise Refusal(f"A group needs {FEWEST_IN_A_GROUP} learning cases, and {quoted(value)} has {len(own)}.")
        mean, deviation = round(float(own.mean()), 4), round(max(float(own.std()), 0.001), 4)
        groups.append(
            OutcomeGroup(
                outcome=outcome,
                group=value,
                diagnosis=diagnosis,
                patients=len(own),
                shown_as=value,
                mean=mean,
                deviation=deviation,
            )
        )
    if len(groups) < 2:
        raise Refusal(f"The learning cases with this diagnosis have fewer than two values of {quoted(outcome)}.")
    return groups


def outcome_problems(groups: Sequence[OutcomeGroup], vocabulary: Vocabulary) -> list[str]:
    problems = []
    for group in groups:
        name = f"The group {quoted(group.group)} of {quoted(group.outcome)}"
        if group.diagnosis not in vocabulary.diagnosis_by_code:
            problems.append(f"{name} needs the diagnosis {quoted(group.diagnosis)}, which would not exist.")
        if not (0 < group.mean < 1 and 0.001 <= group.deviation < (group.mean * (1 - group.mean)) ** 0.5):
            problems.append(f"{name} needs a mean between 0 and 1, and a deviation that such probabilities can have.")
        if not (2 <= group.patients <= 1e9 and 2 <= (group.sample or 2) <= 1e9):
            problems.append(f"{name} needs at least 2 patients.")
        if len({(g.diagnosis, g.equal_weights) for g in groups if g.outcome == group.outcome}) > 1:
            problems.append(f"{name} must have the same diagnosis and weighting as the other groups.")
    return problems
