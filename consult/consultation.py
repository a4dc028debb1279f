"""What the knowledge says about one patient."""

from dataclasses import dataclass

from inference.cases import StoredAnswers, answer_array
from inference.knowledge import Knowledge
from inference.rules import Rule
from inference.vocabulary import Diagnosis


@dataclass(frozen=True)
class Consultation:
    answered: int
    ranked: list[tuple[Diagnosis, float]]  # those still in the running, the likeliest first
    exclusions: list[Rule]
    simulated: bool


def consultation(knowledge: Knowledge, answers: StoredAnswers) -> Consultation:
    patient = answer_array(knowledge.vocabulary, [answers])
    exclusions = [rule for rule in knowledge.authored.parsed_rules if rule.fires(patient)[0]]
    excluded = {rule.diagnosis for rule in exclusions}
    scored = zip(knowledge.vocabulary.diagnoses, knowledge.predict(patient)[0].tolist(), strict=True)
    ranked = sorted((pair for pair in scored if pair[0] not in excluded), key=lambda pair: -pair[1])
    return Consultation(len(answers), ranked, exclusions, knowledge.authored.about.simulated)
