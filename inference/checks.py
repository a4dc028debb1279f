"""Whether a check can be run, and what it says."""

from inference.edits import Check
from inference.errors import quoted
from inference.vocabulary import Vocabulary, number_text

EXPECTATIONS = {
    "excluded": "{diagnosis} is excluded",
    "not_excluded": "{diagnosis} is not excluded",
    "in_first": "{diagnosis} is in the first {rank}",
    "above": "{diagnosis} is above {percent}%",
    "below": "{diagnosis} is below {percent}%",
    "flagged": "a red flag is raised",
}


def check_problems(check: Check, vocabulary: Vocabulary) -> list[str]:
    problems = []
    for code, value in check.answers.items():
        finding = vocabulary.findings[at] if (at := vocabulary.finding_by_code.get(code)) is not None else None
        if finding is None or (isinstance(value, str) if finding.is_number else value not in finding.answer_by_code):
            problems.append(f"needs {code} = {value}, which could not be answered")
    if check.expectation != "flagged" and check.diagnosis not in vocabulary.diagnosis_by_code:
        problems.append(f"needs the diagnosis {quoted(check.diagnosis)}, which would not exist")
    if check.expectation == "in_first" and not (check.value >= 1 and float(check.value).is_integer()):
        problems.append("needs a whole number of places, from 1 up")
    if check.expectation in ("above", "below") and not 0 < check.value < 1:
        problems.append("needs a probability above 0% and below 100%")
    return [f"The check {quoted(check.name)} {problem}." for problem in problems]


def check_sentence(check: Check, vocabulary: Vocabulary) -> str:
    given = []
    for finding in vocabulary.shown_findings:
        if (value := check.answers.get(finding.code)) is not None:
            answer = finding.describe(finding.answer_by_code[value] if isinstance(value, str) else value)
            given.append(f"{finding} = {answer}")
    diagnosis = vocabulary.diagnosis(check.diagnosis) if check.expectation != "flagged" else ""
    figures = {"rank": number_text(check.value), "percent": f"{100 * check.value:g}"}
    expected = EXPECTATIONS[check.expectation].format(diagnosis=diagnosis, **figures)
    return f"With {', '.join(given) or 'no answers'}: {expected}."
