"""One patient under two versions: where each probability came from."""

from dataclasses import dataclass

import numpy as np

from inference.cases import StoredAnswers, answer_array
from inference.knowledge import Knowledge


@dataclass(frozen=True)
class Part:
    """A factor on the odds. None where a version has no such part."""

    name: str
    before: float | None
    after: float | None

    @property
    def shift(self) -> float:
        before, after = (1.0 if factor is None else max(factor, 1e-12) for factor in (self.before, self.after))
        return abs(float(np.log(after / before)))


def _factors(knowledge: Knowledge, answers: StoredAnswers, diagnosis: str) -> dict[str, tuple[str, float]]:
    vocabulary = knowledge.vocabulary
    patient, at = answer_array(vocabulary, [answers]), vocabulary.diagnosis_by_code[diagnosis]
    explanation, counted = knowledge.explain(patient), knowledge.inputs(patient)[0][0]
    scores = {"(prior)": ("Prior odds", explanation.prior[at])}
    for column in np.flatnonzero(~np.isnan(counted)):
        finding = vocabulary.findings[column]
        scores[finding.code] = f"{finding}: {finding.describe(counted[column])}", explanation.answers[0, column, at]
    scores |= {
        "(rivals)": ("Rival diagnoses", explanation.rivals[0, at]),
        "(rules)": ("Rules", explanation.rules[0, at]),
    }
    return {key: (name, float(np.exp(min(score, 50)))) for key, (name, score) in scores.items()}


def side_by_side(before: Knowledge, after: Knowledge, answers: StoredAnswers, diagnosis: str) -> list[Part]:
    """Multiplied together, a version's parts give the diagnosis's odds. The part that changed most comes first."""
    old, new = (_factors(knowledge, answers, diagnosis) for knowledge in (before, after))
    parts = (
        Part((old | new)[key][0], *(side[key][1] if key in side else None for side in (old, new))) for key in old | new
    )
    return sorted(parts, key=lambda part: -part.shift)
