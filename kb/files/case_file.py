"""A case file, read and checked whole before anything is written."""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from inference.arrays import Floats
from inference.authored import Authored
from inference.cases import stable_hash, truth_array
from inference.errors import Refusal, quoted, refuse_any, suggestion
from inference.progress import Progress, no_progress
from inference.reading import BLANKS, NO, YES, plain
from inference.vocabulary import Vocabulary, folded
from kb.files.bounds import deciding_edges
from kb.files.choices import Choices
from kb.files.columns import (
    OUTCOME,
    ROLES,
    read_answers,
    read_column,
    read_ids,
    sort_columns,
    unknown_columns,
)
from kb.files.diagnosis_cells import read_diagnoses
from kb.files.guessing import Guesses, guess_vocabulary
from kb.files.leaks import leak_warnings
from kb.files.mapping import check_headers, mapped
from kb.files.table import Table
from kb.models.cases import HELD_OUT, LEARNING

_CASE_SETS = dict.fromkeys(("learning", "learn", "train", "training"), LEARNING)
_CASE_SETS |= dict.fromkeys(("held-out", "held out", "heldout", "holdout", "hold-out", "test", "testing"), HELD_OUT)


@dataclass(frozen=True, kw_only=True)
class CaseFile:
    """Each list has an item for each row. Empty text and None stand for what the file does not say."""

    table: Table
    ids: list[str]
    case_sets: list[str]
    answers: list[dict[str, str | float]]
    diagnoses: list[dict[str, float] | None]
    for_prevalence: list[bool | None]
    outcomes: list[dict[str, str]]
    patients: list[str]  # who each case is, where one patient can have several
    has_ids: bool
    ids_are_patients: bool  # its ids are headed as patients', who may come back with more cases
    vocabulary: Vocabulary
    asked: set[str]  # the findings that have a column; a stored case keeps its other answers
    diagnosed: set[str]  # likewise, the diagnoses that the file can say anything about
    guesses: Guesses
    notes: list[str]
    warnings: list[str]
    choices: Choices  # with those that were remembered


def read_case_file(
    table: Table,
    draft: Authored,
    choices: Choices,
    remembered: dict[str, Any] | None = None,
    progress: Progress = no_progress,
    stored_values: Callable[[str], Iterable[float]] = lambda code: (),
) -> CaseFile:
    check_headers(table, choices.headers_named)
    vocabulary, choices = draft.vocabulary, choices.over(remembered or {})
    layout = mapped(table, choices, vocabulary)
    table = layout.table
    columns = sort_columns(table, vocabulary)
    if "diagnoses" not in columns.roles:
        raise Refusal(f"The file has no column “diagnoses”.{suggestion('diagnoses', table.columns)}")
    guesses = Guesses()
    if choices.create:
        guesses = guess_vocabulary(table, columns, vocabulary, choices.columns)
        vocabulary = guesses.added_to(vocabulary)
    vocabulary = Vocabulary(tuple(finding.unmerged() for finding in vocabulary.findings), vocabulary.diagnoses)
    columns = sort_columns(table, vocabulary, guesses.left_out)
    problems = unknown_columns(columns, vocabulary)

    def role(name: str, read: Callable[[str], object]) -> list[Any]:
        if name not in columns.roles:
            return [read("")] * len(table)
        header = columns.roles[name]
        return list(map(read_column(table, header, read, problems).get, table.columns[header]))

    ids = read_ids(table, columns.roles["case_id"], problems) if "case_id" in columns.roles else []
    diagnoses = role("diagnoses", lambda cell: read_diagnoses(cell, vocabulary, choices.empty_means))
    case_sets, for_prevalence = role("split", read_case_set), role("for_prevalence", _read_flag)
    edges = deciding_edges(draft, {finding.code: finding.cuts for finding in vocabulary.findings})
    array = read_answers(table, columns, vocabulary, problems, edges, stored_values=stored_values)
    refuse_any(problems)
    progress(0.5)
    answers = _stored_answers(array, vocabulary)
    outcomes = {header[len(OUTCOME) :].strip(): table.columns[header] for header in columns.outcomes}
    ticked = {vocabulary.diagnosis_by_spelling.get(folded(header)) for header in layout.ticked_diagnoses or ()}
    return CaseFile(
        table=table,
        ids=ids or _ids_from_content(answers, diagnoses, case_sets),
        case_sets=case_sets,
        answers=answers,
        diagnoses=diagnoses,
        for_prevalence=for_prevalence,
        outcomes=[{name: cells[at] for name, cells in outcomes.items()} for at in range(len(table))],
        patients=role("patient_id", lambda cell: "" if plain(cell) in BLANKS else cell),
        has_ids=bool(ids),
        ids_are_patients=folded(table.titles.get(columns.roles.get("case_id", ""), "")) in ROLES["patient_id"],
        vocabulary=vocabulary,
        asked={finding.code for finding in columns.findings.values()},
        diagnosed={
            d.code for at, d in enumerate(vocabulary.diagnoses) if layout.ticked_diagnoses is None or at in ticked
        },
        guesses=guesses,
        notes=layout.notes,
        warnings=leak_warnings(vocabulary, array, truth_array(vocabulary, [made or {} for made in diagnoses])),
        choices=replace(choices, boxes=sorted({*choices.boxes, *layout.boxes})),
    )


def read_case_set(text: str) -> str:
    spelling = plain(text)
    if spelling in BLANKS or spelling in _CASE_SETS:
        return _CASE_SETS.get(spelling, "")
    if (hint := suggestion(spelling, (LEARNING, HELD_OUT), cutoff=0.8)) or len(text) > 100:
        raise Refusal(f"{quoted(text)} cannot be the name of an outside cohort.{hint}")
    return folded(text)


def _read_flag(text: str) -> bool | None:
    if plain(text) in YES | NO:
        return plain(text) in YES
    if text:
        raise Refusal(f"{quoted(text)} is neither yes nor no.")
    return None


def _stored_answers(array: Floats, vocabulary: Vocabulary) -> list[dict[str, str | float]]:
    stored = array.astype(object)
    for at, finding in enumerate(vocabulary.findings):
        if not finding.is_number:
            codes = np.array([*(answer.code for answer in finding.answers), None], object)
            stored[:, at] = codes[np.nan_to_num(array[:, at], nan=-1).astype(int)]
    stored[np.isnan(array)] = None
    findings = list(vocabulary.finding_by_code)
    return [{code: a for code, a in zip(findings, row, strict=True) if a is not None} for row in stored.tolist()]


def _ids_from_content(answers: Sequence[object], diagnoses: Sequence[object], case_sets: list[str]) -> list[str]:
    """A hash of what the row means, and its occurrence: different patients can have identical rows."""
    ids, seen = [""] * len(answers), Counter[int]()
    for at in sorted(range(len(answers)), key=case_sets.__getitem__):
        content = stable_hash(json.dumps([answers[at], diagnoses[at]], sort_keys=True))
        seen[content] += 1
        ids[at] = f"{content:016x}-{seen[content]}"
    return ids
