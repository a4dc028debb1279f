"""Scoring patients from Python: a pandas DataFrame of them, or one."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from inference.arrays import Floats
from inference.document import from_document
from inference.entered import read_patient, read_value
from inference.errors import Refusal, quoted, refuse_any
from inference.knowledge import Knowledge
from inference.settings import Method
from inference.vocabulary import CASE_COLUMNS, Finding, Vocabulary

SMALL_CODES = 10  # whole numbers below this serve as their own positions
SAMPLE = 16  # the first cells, which show whether a column repeats its objects


def load(path: str | Path) -> Knowledge:
    """An exported snapshot."""
    return from_document(Path(path).read_bytes())[0]


def predict(knowledge: Knowledge, patients: pd.DataFrame, method: Method | None = None) -> pd.DataFrame:
    """A column of probabilities for each diagnosis. A finding with no column was not asked."""
    probabilities = knowledge.predict(answers_in(patients, knowledge.vocabulary), method)
    return pd.DataFrame(probabilities, patients.index, list(knowledge.vocabulary.diagnosis_by_code))


def predict_one(knowledge: Knowledge, answers: Mapping[str, object], method: Method | None = None) -> dict[str, float]:
    """By diagnosis. For one patient, making a frame would take many times longer than scoring it."""
    patient, problems = read_patient(knowledge.vocabulary, answers)
    refuse_any([f"{name}: {problem}" for name, problem in problems.items()])
    probabilities = knowledge.predict(patient, method)[0].tolist()
    return dict(zip(knowledge.vocabulary.diagnosis_by_code, probabilities, strict=True))


def answers_in(patients: pd.DataFrame, vocabulary: Vocabulary) -> Floats:
    answers, problems = np.empty((len(vocabulary.findings), len(patients))), []
    blank = set(range(len(vocabulary.findings)))
    for header, column in patients.items():
        is_patient = header == "patient_id" and header not in vocabulary.finding_by_code
        if is_patient or header in CASE_COLUMNS or str(header).startswith("outcome:"):
            continue
        try:
            finding = vocabulary.findings[at := vocabulary.position(str(header))]
            if at not in blank:
                raise Refusal(f"Another column is {finding.code} too.")
            blank.remove(at)
            answers[at] = _read(finding, column)
        except Refusal as refusal:
            problems.append(f"Column {quoted(header)}: {refusal}")
    refuse_any(problems)
    answers[list(blank)] = np.nan
    return answers.T


def _read(finding: Finding, column: pd.Series) -> Floats:
    if finding.is_number and column.dtype.kind in "fiu":
        numbers = column.to_numpy(float, na_value=np.nan)
        for extreme in (np.fmin, np.fmax):
            read_value(finding, extreme.reduce(numbers, initial=np.nan))
        return numbers
    if finding.is_number and bool in set(map(type, column)):
        raise Refusal("True and false are not numbers.")
    codes, values = _coded(column)
    answers: dict[object, float] = {}
    for code, value in enumerate(values):
        try:
            if value not in answers and not pd.isna(value):
                answers[value] = read_value(finding, value)
        except Refusal:
            if code in codes:
                raise
    return np.array([*(answers.get(value, np.nan) for value in values), np.nan]).take(codes)


def _coded(column: pd.Series) -> tuple[NDArray[Any], list[Any]]:
    """Each cell's position in a short list of values, or -1 for a blank. The list may hold values that no cell has."""
    cells = column.values
    if isinstance(cells, pd.Categorical):
        return cells.codes, cells.categories.tolist()
    if isinstance(cells, np.ndarray | pd.arrays.StringArray):
        cells = np.asarray(cells)
        if cells.dtype.kind == "i" and cells.min(initial=0) == 0 and (highest := cells.max(initial=0)) < SMALL_CODES:
            return cells, list(range(highest + 1))
        if cells.dtype.kind == "O" and len(set(map(id, cells[:SAMPLE]))) < SAMPLE // 2:
            return _by_identity(cells)
    codes, values = pd.factorize(column)
    return codes, values.tolist()


def _by_identity(cells: NDArray[np.object_]) -> tuple[NDArray[Any], list[Any]]:
    """A column from a file holds the same few objects many times, and addresses are quicker to compare than texts."""
    codes, addresses = pd.factorize(np.frombuffer(cells.tobytes(), np.intp))
    examples = np.empty(len(addresses), np.intp)
    examples[codes] = np.arange(len(cells))
    return codes, cells[examples].tolist()
