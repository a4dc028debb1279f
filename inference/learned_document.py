"""The learned part of a snapshot document: arrays to tables keyed by codes, and back."""

from collections.abc import Mapping
from itertools import pairwise
from typing import Annotated, TypedDict

import numpy as np
from pydantic import ConfigDict, Field, with_config

from inference.arrays import Floats
from inference.calibrated.parameters import Calibration
from inference.counts import Counts
from inference.errors import Refusal
from inference.grid import Grid
from inference.learned import Learned
from inference.vocabulary import Vocabulary

NONE_OF_THESE = "(none)"  # no diagnosis can have this code
Count = Annotated[float, Field(ge=0, le=1e12)]
type ByCell[Value] = dict[str, dict[str, Value]]  # by finding, then by answer or band


Weight = Annotated[float, Field(ge=-100, le=100)]
Size = Annotated[float, Field(ge=0, le=1e6)]
_strict = with_config(ConfigDict(extra="forbid", allow_inf_nan=False))


@_strict
class CalibrationPart(TypedDict):
    cuts: dict[str, list[float]]
    total: ByCell[Count]
    weights: ByCell[dict[str, Weight]]
    variances: ByCell[dict[str, Size]]
    corrections: ByCell[dict[str, Weight]]
    overlap: dict[str, dict[str, Size]]
    overlap_strength: Size
    crowding: Size
    rivalry: dict[str, Size]


@_strict
class LearnedPart(TypedDict):
    cases: Annotated[int, Field(ge=0, le=10**12)]
    prevalence_cases: Annotated[int, Field(ge=0, le=10**12)]
    prevalence: dict[str, Count]
    cuts: dict[str, list[float]]
    total: ByCell[Count]
    positive: ByCell[dict[str, Count]]
    calibration: CalibrationPart


def learned_to_part(learned: Learned) -> LearnedPart:
    counts = learned.counts
    states = _state_codes(counts.grid.vocabulary, len(counts.prior) > len(counts.grid.vocabulary.diagnoses))
    return {
        "cases": counts.cases,
        "prevalence_cases": counts.prevalence_cases,
        "prevalence": dict(zip(states, counts.prevalence.tolist(), strict=True)),
        "cuts": {code: list(cuts) for code, cuts in counts.grid.cuts.items()},
        "total": _by_cell(counts.grid, counts.total.tolist()),
        "positive": _table_to_part(counts.grid, counts.positive, states),
        "calibration": _calibration_to_part(learned.calibration, states),
    }


def _calibration_to_part(calibration: Calibration, states: list[str]) -> CalibrationPart:
    grid = calibration.grid
    findings = list(grid.vocabulary.finding_by_code)
    return {
        "cuts": {code: list(cuts) for code, cuts in grid.cuts.items()},
        "total": _by_cell(grid, calibration.total.tolist()),
        "weights": _table_to_part(grid, calibration.weights, states),
        "variances": _table_to_part(grid, calibration.variances, states),
        "corrections": _table_to_part(grid, calibration.corrections, states),
        "overlap": dict(zip(findings, _keyed_rows(calibration.overlap, findings), strict=True)),
        "overlap_strength": calibration.overlap_strength,
        "crowding": calibration.crowding,
        "rivalry": dict(zip(states, calibration.rivalry.tolist(), strict=True)),
    }


def _calibration_from_part(part: CalibrationPart, vocabulary: Vocabulary, states: list[str]) -> Calibration:
    grid, findings = _grid(part["cuts"], vocabulary), list(vocabulary.finding_by_code)
    return Calibration(
        grid=grid,
        total=np.array(_in_cell_order(grid, part["total"], 0.0)),
        weights=_table_from_part(grid, part["weights"], states),
        variances=_table_from_part(grid, part["variances"], states),
        corrections=_table_from_part(grid, part["corrections"], states),
        overlap=_array([part["overlap"].get(code, {}) for code in findings], findings),
        overlap_strength=part["overlap_strength"],
        crowding=part["crowding"],
        rivalry=np.array([part["rivalry"].get(state, 1.0) for state in states]),
    )


def learned_from_part(part: LearnedPart, vocabulary: Vocabulary) -> Learned:
    """Whatever the vocabulary has gained since the part was written has no cases, and so is neutral."""
    states = _state_codes(vocabulary, NONE_OF_THESE in part["prevalence"])
    grid = _grid(part["cuts"], vocabulary)
    counts = Counts(
        grid,
        cases=part["cases"],
        prevalence_cases=part["prevalence_cases"],
        prevalence=np.array([part["prevalence"].get(state, 0.0) for state in states]),
        total=np.array(_in_cell_order(grid, part["total"], 0.0)),
        positive=_table_from_part(grid, part["positive"], states),
    )
    if (counts.negative < 0).any() or (counts.prevalence > counts.prevalence_cases + 1e-6).any():
        raise Refusal("The snapshot counts more cases with a diagnosis than cases in all.")
    return Learned(counts, _calibration_from_part(part["calibration"], vocabulary, states))


def _state_codes(vocabulary: Vocabulary, with_none: bool) -> list[str]:
    with_none = with_none or len(vocabulary.diagnoses) < 2
    return [*vocabulary.diagnosis_by_code, *([NONE_OF_THESE] if with_none else [])]


def _grid(cuts: Mapping[str, list[float]], vocabulary: Vocabulary) -> Grid:
    if any(low >= high for edges in cuts.values() for low, high in pairwise(edges)):
        raise Refusal("The snapshot's band edges do not rise from left to right.")
    return Grid(vocabulary, {f.code: cuts.get(f.code, f.cuts) for f in vocabulary.findings if f.is_number})


def _by_cell[Value](grid: Grid, rows: list[Value]) -> ByCell[Value]:
    findings = grid.vocabulary.findings
    return {f.code: dict(zip(grid.answer_codes(f), rows[grid.rows(f)], strict=True)) for f in findings}


def _in_cell_order[Value](grid: Grid, part: ByCell[Value], missing: Value) -> list[Value]:
    return [part.get(f.code, {}).get(code, missing) for f in grid.vocabulary.findings for code in grid.answer_codes(f)]


def _table_to_part(grid: Grid, table: Floats, states: list[str]) -> ByCell[dict[str, float]]:
    return _by_cell(grid, _keyed_rows(table, states))


def _table_from_part(grid: Grid, part: ByCell[dict[str, float]], states: list[str]) -> Floats:
    return _array(_in_cell_order(grid, part, {}), states)


def _keyed_rows(table: Floats, keys: list[str]) -> list[dict[str, float]]:
    """Zeros are left out."""
    return [{key: value for key, value in zip(keys, row, strict=True) if value} for row in table.tolist()]


def _array(rows: list[dict[str, float]], keys: list[str]) -> Floats:
    return np.array([[row.get(key, 0.0) for key in keys] for row in rows], float).reshape(len(rows), len(keys))
