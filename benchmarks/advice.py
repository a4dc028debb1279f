"""How many suggested questions do as well as half of them in a random order, on a folder of case files."""

import argparse
from pathlib import Path

import numpy as np

from benchmarks.case_sets import CaseSet, from_folder
from evaluation.measures import pair_losses
from inference.advice import Possibilities
from inference.arrays import Floats

MOST_PATIENTS = 500
RANDOM_ORDERS = 20


def suggested_order(possibilities: Possibilities, record: Floats, questions: int) -> Floats:
    """The patient after each question. One that the record does not answer is spent all the same."""
    knowledge, patient, asked, states = possibilities.knowledge, np.full((1, len(record)), np.nan), set(), []
    for _ in range(questions):
        advice = possibilities.outlook(patient, knowledge.predict(patient)[0]).best_questions()
        code = next(finding.code for finding, _ in advice if finding.code not in asked)
        asked.add(code)
        column = knowledge.vocabulary.finding_by_code[code]
        patient[0, column] = record[column]
        states.append(patient[0].copy())
    return np.array(states)


def measure(case_set: CaseSet) -> None:
    learning, unseen = next(case_set.folds())
    knowledge, random = case_set.learned(learning), np.random.default_rng(0)
    unseen = unseen.take(random.permutation(len(unseen))[:MOST_PATIENTS])
    findings = unseen.answers.shape[1]
    half = (findings + 1) // 2

    def loss(answers: Floats) -> float:
        return float(pair_losses(unseen.truth, knowledge.predict(answers)).sum(axis=1).mean())

    places = (random.random(unseen.answers.shape).argsort(axis=1) for _ in range(RANDOM_ORDERS))
    target = np.mean([loss(np.where(place < half, unseen.answers, np.nan)) for place in places])
    possibilities = Possibilities.of(knowledge)
    orders = np.array([suggested_order(possibilities, record, half) for record in unseen.answers])
    needed = next((asked + 1 for asked in range(half) if loss(orders[:, asked]) <= target), None)
    saved = f"{needed} | {1 - needed / half:.0%}" if needed else "more | none"
    print(f"| {case_set.name} | {half} | {target:.3f} | {saved} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    print(
        "| Set | Random questions | Their log loss | Suggested questions that reach it | Fewer |\n|---|--:|--:|--:|--:|"
    )
    for case_set in from_folder(parser.parse_args().folder):
        measure(case_set)


if __name__ == "__main__":
    main()
