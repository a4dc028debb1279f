"""What the knowledge says about one patient."""

from dataclasses import dataclass

import numpy as np

from inference.cases import StoredAnswers, answer_array
from inference.knowledge import Knowledge
from inference.normals import looks_present_only, with_rest_normal
from inference.rules import Rule
from inference.vocabulary import Diagnosis


@dataclass(frozen=True)
class Likelihood:
    diagnosis: Diagnosis
    probability: float
    if_rest_normal: float | None  # given only while it is unclear whether the blanks were skipped as normal

    @property
    def readings(self) -> list[float]:
        return sorted([self.probability, self.probability if self.if_rest_normal is None else self.if_rest_normal])


@dataclass(frozen=True)
class Consultation:
    answered: int
    ranked: list[Likelihood]  # those still in the running, the likeliest first
    rules: list[Rule]
    exclusions: bool
    present_only: bool
    simulated: bool


def consultation(knowledge: Knowledge, answers: StoredAnswers, *, rest_not_asked: bool = False) -> Consultation:
    vocabulary = knowledge.vocabulary
    patient = answer_array(vocabulary, [answers])
    rules = knowledge.fired(patient)
    excluded = {rule.diagnosis for rule in rules if rule.excludes}
    present_only = not rest_not_asked and bool(looks_present_only(vocabulary, patient)[0])
    entered, filled = knowledge.predict(np.vstack([patient, with_rest_normal(vocabulary, patient)])).tolist()
    ranked = [
        Likelihood(diagnosis, entered[at], filled[at] if present_only else None)
        for at, diagnosis in enumerate(vocabulary.diagnoses)
        if diagnosis not in excluded
    ]
    ranked.sort(key=lambda likelihood: -likelihood.readings[-1])
    return Consultation(len(answers), ranked, rules, bool(excluded), present_only, knowledge.authored.about.simulated)
