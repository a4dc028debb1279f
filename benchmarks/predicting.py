"""Predicting from a DataFrame beside scikit-learn and an explainable boosting machine, and one patient beside pgmpy."""

import argparse
import io
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from interpret.glassbox import ExplainableBoostingClassifier
from pgmpy.factors.discrete import TabularCPD
from pgmpy.inference import VariableElimination
from pgmpy.models import DiscreteBayesianNetwork
from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.naive_bayes import CategoricalNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import KBinsDiscretizer, OrdinalEncoder
from threadpoolctl import threadpool_limits

from benchmarks.case_sets import CaseSet, as_frame, from_folder, simulated
from inference import frames
from inference.arrays import Floats
from inference.counts import band_grid
from inference.grid import Grid
from inference.knowledge import Knowledge
from inference.settings import Method
from inference.vocabulary import Answer, Finding, Vocabulary

PAPER_ROWS = 1622
PATIENTS = 100
FEWEST_REPEATS, LEAST_SECONDS = 5, 0.5


def medians(*actions: Callable[[], object]) -> Floats:
    """Milliseconds for each action. They take turns, after a first round that is not counted."""
    rounds: list[list[float]] = []
    while len(rounds) <= FEWEST_REPEATS or np.sum(rounds[1:]) < LEAST_SECONDS:
        rounds.append([])
        for action in actions:
            start = time.perf_counter()
            action()
            rounds[-1].append(time.perf_counter() - start)
    return 1000 * np.array(np.median(rounds[1:], axis=0))


def row(names: Sequence[str], own: float, theirs: float) -> None:
    digits = 2 if own > 1 else 3
    print(f"| {' | '.join(names)} | {own:,.{digits}f} | {theirs:,.{digits}f} | {theirs / own:.1f}× |", flush=True)


def as_text(vocabulary: Vocabulary, answers: Floats) -> pd.DataFrame:
    file = io.StringIO(as_frame(vocabulary, answers).to_csv(index=False))
    words = {finding.code: str for finding in vocabulary.findings if not finding.is_number}
    return pd.read_csv(file, dtype=words, keep_default_na=False, na_values=[""])


def as_arrow_text(vocabulary: Vocabulary, answers: Floats) -> pd.DataFrame:
    with pd.option_context("mode.string_storage", "pyarrow"):
        return as_text(vocabulary, answers)


def as_categories(vocabulary: Vocabulary, answers: Floats) -> pd.DataFrame:
    choices = {finding.code: "category" for finding in vocabulary.findings if not finding.is_number}
    return as_text(vocabulary, answers).astype(choices)


def as_integers(grid: Grid, answers: Floats) -> pd.DataFrame:
    """Each answer's or band's position. CategoricalNB takes no blanks, so a blank is the position after the last."""
    positions = np.minimum(grid.cells(answers) - grid.starts, grid.widths)
    return pd.DataFrame(positions, columns=list(grid.vocabulary.finding_by_code))


def knowledge_of_integers(case_set: CaseSet, grid: Grid) -> Knowledge:
    """Each finding as a choice between its integers, so that Bayeside reads the very frame that the peer does."""
    findings = tuple(
        Finding(code=finding.code, kind="choice", answers=tuple(Answer(code=str(at)) for at in range(width + 1)))
        for finding, width in zip(grid.vocabulary.findings, grid.widths, strict=True)
    )
    vocabulary = replace(grid.vocabulary, findings=findings)
    answers = frames.answers_in(as_integers(grid, case_set.cases.answers), vocabulary)
    return replace(case_set, vocabulary=vocabulary).learned(replace(case_set.cases, answers=answers))


def scikit_encoder(grid: Grid) -> Any:
    numbers = list(grid.cuts)
    choices = [code for code in grid.vocabulary.finding_by_code if code not in grid.cuts]
    bands = make_pipeline(SimpleImputer(), KBinsDiscretizer(encode="ordinal"))
    # The encoder wants a code for blanks that is no answer's, and CategoricalNB one that is not negative.
    spare = int(grid.widths.max())
    return ColumnTransformer(
        [("numbers", bands, numbers), ("choices", OrdinalEncoder(encoded_missing_value=spare + 1), choices)]
    )


def pandas_encoder(grid: Grid) -> Callable[[pd.DataFrame], Any]:
    """The shortest way from text to integers. It checks nothing: a misspelt answer becomes a blank."""
    findings = grid.vocabulary.findings
    codes = {f.code: pd.Index([answer.code for answer in f.answers]) for f in findings if not f.is_number}

    def encode(frame: pd.DataFrame) -> Any:
        columns = [
            codes[f.code].get_indexer(frame[f.code]) + 1  # type: ignore[arg-type]
            if f.code in codes
            else np.searchsorted([*grid.cuts[f.code], np.inf], frame[f.code].to_numpy())
            for f in findings
        ]
        return np.array(columns).T

    return encode


def batches(case_set: CaseSet, sizes: Sequence[int]) -> None:
    """Unless it says otherwise, a peer learns one multiclass model, on each case's first diagnosis."""
    vocabulary, cases = case_set.vocabulary, case_set.cases
    grid, first = band_grid(vocabulary, cases.answers), cases.truth.argmax(axis=1)
    of_text, of_integers = case_set.learned(cases), knowledge_of_integers(case_set, grid)
    text, integers = as_text(vocabulary, cases.answers), as_integers(grid, cases.answers)

    # How long the machine boosts changes what its tables hold, but not their size or the time to predict from them.
    def boosted(frame: pd.DataFrame, kinds: list[str], target: Any = first) -> Any:
        return ExplainableBoostingClassifier(
            feature_types=kinds, interactions=0, outer_bags=1, max_rounds=10, smoothing_rounds=0, n_jobs=1
        ).fit(frame, target)

    encode = pandas_encoder(grid)
    after_pandas = CategoricalNB().fit(encode(text), first)
    pipeline = make_pipeline(scikit_encoder(grid), CategoricalNB()).fit(text, first)
    bayes = CategoricalNB().fit(integers, first)
    kinds = ["continuous" if finding.is_number else "nominal" for finding in vocabulary.findings]
    ebm = boosted(text, kinds)
    ebm_of_integers = boosted(integers, ["nominal"] * len(vocabulary.findings))
    contests: list[tuple[Method, str, str, Callable[[pd.DataFrame], object]]] = [
        ("classical", "text", "CategoricalNB, after its encoders", pipeline.predict_proba),
        ("classical", "text", "CategoricalNB, encoded by pandas", lambda x: after_pandas.predict_proba(encode(x))),
        ("classical", "Arrow text", "CategoricalNB, after its encoders", pipeline.predict_proba),
        ("classical", "integers", "CategoricalNB", bayes.predict_proba),
        ("calibrated", "text", "EBM", ebm.predict_proba),
        ("calibrated", "Arrow text", "EBM", ebm.predict_proba),
        ("calibrated", "categories", "EBM", ebm.predict_proba),
        ("calibrated", "integers", "EBM", ebm_of_integers.predict_proba),
    ]
    if not of_text.authored.settings.exclusive:
        # Only this gives what Bayeside does here: probabilities of diagnoses that may occur together.
        machines = [boosted(text, kinds, made) for made in cases.truth.T > 0]
        contests += [
            ("calibrated", form, "EBM, one for each diagnosis", lambda x: [one.predict_proba(x) for one in machines])
            for form in ("text", "Arrow text", "categories")
        ]
    for size in sizes:
        answers = cases.answers[np.random.default_rng(0).choice(len(cases), size, replace=size > len(cases))]
        forms = {
            "text": (of_text, as_text(vocabulary, answers)),
            "Arrow text": (of_text, as_arrow_text(vocabulary, answers)),
            "categories": (of_text, as_categories(vocabulary, answers)),
            "integers": (of_integers, as_integers(grid, answers)),
        }
        for method, form, name, peer in contests:
            knowledge, frame = forms[form]
            times = medians(partial(frames.predict, knowledge, frame, method), partial(peer, frame))
            row([case_set.name, f"{size:,}", form, method, name], *times)


def network(knowledge: Knowledge) -> DiscreteBayesianNetwork:
    """The classical formula as a Bayesian network, whose states are the positions of answers and bands."""
    model = knowledge.model("classical")
    states, codes = len(model.prior), list(knowledge.vocabulary.finding_by_code)
    net = DiscreteBayesianNetwork([("diagnoses", code) for code in codes])
    net.add_cpds(TabularCPD("diagnoses", states, model.prior[:, None]))
    for finding in knowledge.vocabulary.findings:
        rates = np.exp(model.weights[model.grid.rows(finding)])
        # Where the cases say nothing the rates are neutral, and need not sum to 1. A state never given takes the rest.
        if not np.allclose(sums := rates.sum(axis=0), 1):
            rates = np.vstack([rates, sums.max() - sums]) / sums.max()
        net.add_cpds(TabularCPD(finding.code, len(rates), rates, ["diagnoses"], [states]))
    return net


def one_patient(case_set: CaseSet) -> None:
    """Bayeside reads each patient's answers from a dictionary. pgmpy is given them already numbered and banded."""
    vocabulary, knowledge = case_set.vocabulary, case_set.learned(case_set.cases)
    grid, elimination = knowledge.model("classical").grid, VariableElimination(network(knowledge))

    def own(patients: list[dict[str, str | float]]) -> list[list[float]]:
        return [list(frames.predict_one(knowledge, given, "classical").values()) for given in patients]

    def theirs(patients: list[dict[str, int]]) -> list[Floats]:
        found = (elimination.query(["diagnoses"], given, show_progress=False) for given in patients)
        return [factor.values[: len(vocabulary.diagnoses)] for factor in found]

    for kept in (0.1, 0.5, 0.9):
        answers = case_set.cases.answers[:PATIENTS]
        answers = np.where(np.random.default_rng(0).random(answers.shape) < kept, answers, np.nan)
        entered, evidence = [], []
        for patient, positions in zip(answers, grid.cells(answers) - grid.starts, strict=True):
            given = [(vocabulary.findings[at], at) for at in np.flatnonzero(~np.isnan(patient))]
            entered.append({finding.code: finding.stored(patient[at]) for finding, at in given})
            evidence.append({finding.code: int(positions[at]) for finding, at in given})
        np.testing.assert_allclose(own(entered), theirs(evidence), rtol=0, atol=1e-12)
        times = medians(partial(own, entered), partial(theirs, evidence)) / len(answers)
        row([case_set.name, f"{np.mean([len(given) for given in entered]):.0f} of {len(vocabulary.findings)}"], *times)


def _case_sets(seed: int, folder: Path | None) -> Iterator[CaseSet]:
    yield simulated(PAPER_ROWS, seed=seed)
    if folder:
        yield from from_folder(folder)


def main(seed: int, folder: Path | None = None) -> None:
    warnings.simplefilter("ignore")  # the peers' own, about blanks and narrow bands
    case_sets = list(_case_sets(seed, folder))
    with threadpool_limits(1):
        print("| Set | Rows | Columns | Method | Peer | Bayeside, ms | Peer, ms | Lead |")
        print("|---|--:|---|---|---|--:|--:|--:|")
        batches(case_sets[0], [PAPER_ROWS, 100 * PAPER_ROWS])
        for case_set in case_sets[1:]:
            batches(case_set, [len(case_set.cases)])
        print("\n| Set | Answers of one patient | Bayeside, ms | pgmpy, ms | Lead |\n|---|--:|--:|--:|--:|")
        for case_set in case_sets:
            one_patient(case_set)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?", help="case files to measure on, besides the simulated cases")
    main(1, parser.parse_args().folder)
