"""Scoring a pandas DataFrame."""

from pathlib import Path

import numpy as np
import pandas as pd

from inference.arrays import Floats
from inference.document import from_document
from inference.entered import read_value
from inference.errors import Refusal, quoted, refuse_any
from inference.knowledge import Knowledge
from inference.settings import Method
from inference.vocabulary import CASE_COLUMNS, Finding, Vocabulary


def load(path: str | Path) -> Knowledge:
    """An exported snapshot."""
    return from_document(Path(path).read_bytes())[0]


def predict(knowledge: Knowledge, patients: pd.DataFrame, method: Method | None = None) -> pd.DataFrame:
    """A column of probabilities for each diagnosis. A finding with no column was not asked."""
    probabilities = knowledge.predict(answers_in(patients, knowledge.vocabulary), method)
    return pd.DataFrame(probabilities, patients.index, list(knowledge.vocabulary.diagnosis_by_code))


def answers_in(patients: pd.DataFrame, vocabulary: Vocabulary) -> Floats:
    answers, problems, seen = np.full((len(patients), len(vocabulary.findings)), np.nan, order="F"), [], set()
    for header, column in patients.items():
        if header in CASE_COLUMNS or str(header).startswith("outcome:"):
            continue
        try:
            finding = vocabulary.finding(str(header))
            if finding.code in seen:
                raise Refusal(f"Another column is {finding.code} too.")
            seen.add(finding.code)
            answers[:, vocabulary.finding_by_code[finding.code]] = _read(finding, column)
        except Refusal as refusal:
            problems.append(f"Column {quoted(header)}: {refusal}")
    refuse_any(problems)
    return answers


def _read(finding: Finding, column: pd.Series) -> Floats:
    if finding.is_number and column.dtype.kind in "fiu":
        numbers = column.to_numpy(float, na_value=np.nan)
        for extreme in (np.fmin, np.fmax):
            read_value(finding, extreme.reduce(numbers, initial=np.nan))
        return numbers
    if finding.is_number and bool in set(map(type, column)):
        raise Refusal("True and false are not numbers.")
    # Each distinct value is read once. A missing one has position -1.
    positions, distinct = pd.factorize(column)
    return np.array([*(read_value(finding, value) for value in distinct), np.nan])[positions]
