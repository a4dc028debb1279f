"""Bayeside's methods and their peers on a folder of case files, by three-fold cross-validation."""

import argparse
import time
import warnings
from collections import defaultdict
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.case_sets import CaseSet, from_folder
from benchmarks.peers import PEERS, Predict
from evaluation.blanks import SHARES, partly_answered
from evaluation.measures import calibration_gap, log_loss
from inference.arrays import Floats
from inference.normals import looks_present_only, normal_answers, with_rest_normal
from inference.settings import METHODS


def accuracy(case_set: CaseSet, peers: list[str]) -> None:
    truths, seconds = [], defaultdict[str, list[float]](list)
    predicted = defaultdict[tuple[str, int], list[Floats]](list)
    for learning, unseen in case_set.folds():
        start = time.perf_counter()
        knowledge = case_set.learned(learning)
        seconds["calibrated"].append(time.perf_counter() - start)
        models: dict[str, Predict] = {method: partial(knowledge.predict, method=method) for method in METHODS}
        for name in peers:
            start = time.perf_counter()
            models[name] = PEERS[name](case_set.vocabulary, learning)
            seconds[name].append(time.perf_counter() - start)
        truths.append(unseen.truth)
        for share, answers in partly_answered(case_set.vocabulary, unseen).items():
            for name, model in models.items():
                predicted[name, share].append(model(answers))
    truth = np.vstack(truths)
    for name in models:
        losses = [f"{log_loss(truth, np.vstack(predicted[name, share])):.3f}" for share in SHARES]
        gap = calibration_gap(truth, np.vstack(predicted[name, 100]))
        took = f"{np.median(seconds[name]):.2f}" if seconds[name] else ""
        print(f"| {case_set.name} | {name} | {' | '.join(losses)} | {gap:.1f} | {took} |", flush=True)


def present_only(case_set: CaseSet) -> None:
    """Every normal answer is left out of the unseen cases, as someone in a hurry would."""
    normals, parts = normal_answers(case_set.vocabulary), []
    for learning, unseen in case_set.folds():
        knowledge = case_set.learned(learning)
        entered = np.where(unseen.answers == normals, np.nan, unseen.answers)
        noticed = looks_present_only(normals, entered)[:, None]
        as_entered = knowledge.predict(entered)
        settled = np.where(noticed, knowledge.predict(with_rest_normal(normals, entered)), as_entered)
        parts.append((unseen.truth, noticed, knowledge.predict(unseen.answers), as_entered, settled))
    truth, noticed, *readings = map(np.vstack, zip(*parts, strict=True))
    worst = (readings[1].sum(axis=0) / truth.sum(axis=0)).argmax()
    cells = [f"{log_loss(truth, p):.3f} ({p[:, worst].sum() / truth[:, worst].sum():.2f}×)" for p in readings]
    print(f"| {case_set.name} | {' | '.join(cells)} | {noticed.mean():.0%} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--peers", nargs="*", choices=PEERS, default=list(PEERS))
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")  # the peers' own, about blanks and convergence
    case_sets = list(from_folder(arguments.folder))
    case_sets[0].learned(case_sets[0].cases)  # loads the optimiser, as importing loaded the peers
    print("| Set | Method | Log loss, all answers | Half | A quarter | Gap, all answers | Seconds to learn |")
    print("|---|---|--:|--:|--:|--:|--:|")
    for case_set in case_sets:
        accuracy(case_set, arguments.peers)
    print("\n| Set | Whole record | Abnormal answers only | After the page's question | Records that raise it |")
    print("|---|--:|--:|--:|--:|")
    for case_set in case_sets:
        present_only(case_set)


if __name__ == "__main__":
    main()
