"""Scoring patients from Python: a pandas DataFrame of them, or one."""

from collections.abc import Iterator, Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from inference.arrays import Floats, blocks
from inference.document import from_document
from inference.entered import read_patient, read_value
from inference.errors import Refusal, quoted, refuse_any
from inference.knowledge import Knowledge
from inference.settings import Method
from inference.vocabulary import CASE_COLUMNS, Finding, Vocabulary

SMALL_CODES = 10  # whole numbers below this serve as their own positions
ROWS_AT_A_TIME, FEW_OBJECTS = 8192, 16  # `read_csv` makes new objects for each part of a long file
PLAIN_CELLS = {str, int, float, type(None), type(pd.NA)}


def load(path: str | Path) -> Knowledge:
    """An exported snapshot."""
    return from_document(Path(path).read_bytes())[0]


def predict(knowledge: Knowledge, patients: pd.DataFrame, method: Method | None = None) -> pd.DataFrame:
    """A column of probabilities for each diagnosis. A finding with no column was not asked."""
    probabilities = knowledge.predict(answers_in(patients, knowledge.vocabulary), method)
    return pd.DataFrame(
        probabilities, patients.index, _header(*knowledge.vocabulary.diagnosis_by_code).copy(deep=True), copy=False
    )


@lru_cache(maxsize=32)
def _header(*codes: str) -> pd.Index:
    return pd.Index(codes)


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
            _read(finding, column, answers[at])
        except Refusal as refusal:
            problems.append(f"Column {quoted(header)}: {refusal}")
    refuse_any(problems)
    answers[list(blank)] = np.nan
    return answers.T


def _read(finding: Finding, column: pd.Series, answers: Floats) -> None:
    cells: Any = column.array
    if isinstance(cells, pd.arrays.NumpyExtensionArray):  # as are texts, unless Arrow holds them
        cells = np.asarray(cells)
    if finding.is_number and cells.dtype.kind in "fiu":
        answers[:] = cells if isinstance(cells, np.ndarray) else column.to_numpy(float, na_value=np.nan)
        for extreme in (np.fmin, np.fmax):
            read_value(finding, float(extreme.reduce(answers, initial=np.nan)))
        return
    for block, codes, values in _coded(column, cells):
        read = [np.nan] * (len(values) + 1)
        for code, value in enumerate(values):
            try:
                if isinstance(value, str) or pd.isna(value) is not True:
                    read[code] = read_value(finding, value)
            except Refusal:
                if code in codes:
                    raise
        np.array(read, float).take(codes, out=answers[block], mode="wrap")


def _coded(column: pd.Series, cells: Any) -> Iterator[tuple[slice, NDArray[Any], list[Any]]]:
    """Rows, each one's position in a short list of values (-1 for a blank), and the list, which may hold more."""
    kind = cells.dtype.kind if isinstance(cells, np.ndarray) else ""
    if isinstance(cells, pd.Categorical):
        yield slice(None), cells.codes, cells.categories.tolist()
    elif isinstance(cells, pd.arrays.ArrowStringArray):
        encoded = cells.__arrow_array__().combine_chunks().dictionary_encode(null_encoding="encode")
        yield slice(None), encoded.indices.to_numpy(), encoded.dictionary.to_pylist()
    elif kind == "i" and cells.min(initial=0) == 0 and (highest := cells.max(initial=0)) < SMALL_CODES:
        yield slice(None), cells, list(range(highest + 1))
    elif kind == "O":
        for block in blocks(len(cells), ROWS_AT_A_TIME):
            if (coded := _by_identity(cells[block])) is None:
                yield slice(block.start, None), *_by_value(cells[block.start :])  # so that each value is read once
                return
            yield block, *coded
    else:
        yield slice(None), *_by_value(column)


def _by_value(cells: Any) -> tuple[NDArray[Any], list[Any]]:
    is_mixed = cells.dtype == object and pd.api.types.infer_dtype(cells).startswith("mixed")
    if is_mixed and not set(map(type, cells)) <= PLAIN_CELLS:
        return np.arange(len(cells)), list(cells)  # each for itself: True equals 1, and a list has no hash
    codes, values = pd.factorize(cells)
    return codes, values.tolist()


def _by_identity(cells: NDArray[np.object_]) -> tuple[NDArray[Any], list[Any]] | None:
    """A column from a file holds the same few objects many times, and addresses are quicker to compare than texts."""
    addresses, values = np.frombuffer(cells.tobytes(), np.intp), [cells[0]]
    is_left = addresses != addresses[0]
    codes, ones_left = is_left.astype(np.int8), is_left.view(np.int8)
    while is_left[first := is_left.argmax()]:
        if len(values) == FEW_OBJECTS:
            return None
        values.append(cells[first])
        is_left &= addresses != addresses[first]
        codes += ones_left
    return codes, values
