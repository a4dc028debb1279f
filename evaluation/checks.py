"""Running the experts' checks: made-up patients who guard diagnoses too rare for statistics."""

from dataclasses import dataclass

from inference.cases import answer_array
from inference.checks import check_sentence
from inference.edits import Check
from inference.knowledge import Knowledge


@dataclass(frozen=True)
class Outcome:
    name: str
    sentence: str
    passed: bool
    found: str


def run_checks(knowledge: Knowledge) -> list[Outcome]:
    return [run_check(knowledge, check) for check in knowledge.authored.checks]


def run_check(knowledge: Knowledge, check: Check) -> Outcome:
    vocabulary = knowledge.vocabulary
    patient, sentence = answer_array(vocabulary, [check.answers]), check_sentence(check, vocabulary)
    if check.expectation == "flagged":
        flags = [rule.flag for rule in knowledge.fired(patient) if rule.flag]
        return Outcome(check.name, sentence, bool(flags), "; ".join(flags) or "no red flag")
    column, predicted = vocabulary.diagnosis_by_code[check.diagnosis], knowledge.predict(patient)[0]
    excluded, probability = knowledge.excluded(patient)[0, column], predicted[column]
    # A tie counts against the diagnosis, or every check would pass on a knowledge base that knows nothing.
    rank = int((predicted >= probability).sum())
    passed = {
        "excluded": excluded,
        "not_excluded": not excluded,
        "in_first": not excluded and rank <= check.value,
        "above": probability > check.value,
        "below": probability < check.value,
    }[check.expectation]
    return Outcome(
        check.name, sentence, bool(passed), "excluded" if excluded else f"{probability:.1%}, in place {rank}"
    )
