"""Extent and prognosis: further estimates that follow from a diagnosis's probability."""

from collections.abc import Sequence

from inference.edits import OutcomeGroup
from inference.errors import quoted
from inference.vocabulary import Vocabulary


def outcome_problems(groups: Sequence[OutcomeGroup], vocabulary: Vocabulary) -> list[str]:
    problems = []
    for group in groups:
        name = f"The group {quoted(group.group)} of {quoted(group.outcome)}"
        if group.diagnosis not in vocabulary.diagnosis_by_code:
            problems.append(f"{name} needs the diagnosis {quoted(group.diagnosis)}, which would not exist.")
        if not (0 < group.mean < 1 and 0.001 <= group.deviation < (group.mean * (1 - group.mean)) ** 0.5):
            problems.append(f"{name} needs a mean between 0 and 1, and a deviation that such probabilities can have.")
        if not 2 <= group.patients <= 1e9:
            problems.append(f"{name} needs at least 2 patients.")
        if len({(g.diagnosis, g.equal_weights) for g in groups if g.outcome == group.outcome}) > 1:
            problems.append(f"{name} must have the same diagnosis and weighting as the other groups.")
    return problems
