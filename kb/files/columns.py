"""What each column of a case file is, and its answers as an array."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from inference.arrays import Floats
from inference.errors import Refusal, quoted, suggestion
from inference.reading import NO, UnknownAnswer, plain, read_answer, read_number, uses_decimal_comma
from inference.vocabulary import CASE_COLUMNS, Finding, Vocabulary, folded
from kb.files.bounds import BOUND, read_bound
from kb.files.table import Table, read_table

PATIENT_OF = "patient of "  # and the id of one of their cases: how an export names a patient
OUTCOME = "outcome:"
COLLECTING_SHEET = "Bayeside cases"
ROLES = {
    "case_id": ("case id", "caseid", "case-id", "case", "id", "patient id", "record id", "subject id", "study id"),
    "patient_id": ("patient id", "subject id"),  # beside a case id
    "diagnoses": ("diagnoses", "diagnosis", "dx", "final diagnosis"),
    "split": ("split", "case set"),
    "for_prevalence": ("for prevalence",),
}


@dataclass
class Columns:
    """The headers, sorted by what they stand for."""

    roles: dict[str, str] = field(default_factory=dict)
    findings: dict[str, Finding] = field(default_factory=dict)
    outcomes: list[str] = field(default_factory=list)
    unknown: list[str] = field(default_factory=list)


def read_case_table(data: bytes, name: str, vocabulary: Vocabulary, sheet: str = "", also: Iterable[str] = ()) -> Table:
    """`also` holds other headers that the user has named."""
    expected = {
        *vocabulary.finding_by_spelling,
        *map(folded, also),
        *(spelling for role in ROLES.values() for spelling in role),
    }
    return read_table(data, name, expected, sheet)


def export_start(*, with_patients: bool) -> list[str]:
    return ["case_id", *["patient_id"] * with_patients, "split", "for_prevalence", "diagnoses"]


def is_our_own(table: Table) -> bool:
    """An export or a workbook for collecting cases. These hold answers as they are stored."""
    start = export_start(with_patients="patient_id" in table.columns)
    return list(table.columns)[: len(start)] == start or list(table.sheets) == [COLLECTING_SHEET]


def sort_columns(table: Table, vocabulary: Vocabulary, ignored: Collection[str] = ()) -> Columns:
    headers = {folded(header): header for header in table.columns if header not in ignored}
    columns = Columns()
    for role, spellings in ROLES.items():
        # Besides the standard header, one that is also a finding's is that finding.
        usable = [
            s
            for s in spellings
            if s not in vocabulary.finding_by_spelling or (s == folded(role) and role in CASE_COLUMNS)
        ]
        if spelling := next((s for s in usable if s in headers), ""):
            columns.roles[role] = headers.pop(spelling)
    header_of: dict[int, str] = {}
    for spelling, header in headers.items():
        if spelling.startswith(OUTCOME):
            columns.outcomes.append(header)
        elif (at := vocabulary.finding_by_spelling.get(spelling)) is None:
            columns.unknown.append(header)
        elif header_of.setdefault(at, header) != header:
            code = vocabulary.findings[at].code
            raise Refusal(f"The columns {quoted(header_of[at])} and {quoted(header)} are both the finding {code}.")
        else:
            columns.findings[header] = vocabulary.findings[at]
    return columns


def unknown_columns(columns: Columns, vocabulary: Vocabulary) -> list[str]:
    known = [*vocabulary.finding_by_code, *ROLES]
    return [
        f"The column {quoted(header)} is not a finding.{suggestion(header, known)} Map it, or leave it out."
        for header in columns.unknown
    ]


def read_column[Value](
    table: Table, header: str, read: Callable[[str], Value], problems: list[str]
) -> dict[str, Value]:
    """What each distinct text in a column means. One that is refused adds a problem, at its first row."""
    cells, meanings = table.columns[header], {}
    uses = Counter(cells)
    refused = {}
    for text in uses:
        try:
            meanings[text] = read(text)
        except Refusal as refusal:
            refused[text] = f"{refusal} The same is in {uses[text] - 1:,} more." if uses[text] > 1 else str(refusal)
    for at, text in enumerate(cells if refused else ()):
        if text in refused:
            problems.append(table.problem(header, at, refused.pop(text)))
    return meanings


def read_answers(
    table: Table,
    columns: Columns,
    vocabulary: Vocabulary,
    problems: list[str],
    edges: Mapping[str, Sequence[float]],
    unknown: set[str] | None = None,
    *,
    stored_values: Callable[[str], Iterable[float]] | None = None,
) -> Floats:
    """Rows × findings. Given a set for them, unknown answers are collected there and read as blank.

    `edges` are where bands and rules change. Given `stored_values`, automatic bands may yet fall at any value.
    """
    numbers = (table.columns[header] for header, finding in columns.findings.items() if finding.is_number)
    decimal_comma = uses_decimal_comma(set().union(*numbers))
    answers = np.full((len(table), len(vocabulary.findings)), np.nan)
    for header, finding in columns.findings.items():
        cells = table.columns[header]
        spellings = {plain(text) for text in set(cells)} if finding.kind == "yes_no" else set()
        dash_is_unclear = "+" not in spellings and bool(spellings & NO - {"-"})

        values: set[float] = set()
        if (
            stored_values
            and finding.is_number
            and not finding.cuts
            and any(BOUND.fullmatch(plain(t)) for t in set(cells))
        ):
            in_file = read_column(table, header, partial(_number_or_bound, decimal_comma=decimal_comma), [])
            values = {*in_file.values(), *stored_values(finding.code)}

        def read(
            text: str, finding: Finding = finding, dash_is_unclear: bool = dash_is_unclear, values: set[float] = values
        ) -> float:
            own_edges = edges.get(finding.code, ())
            if (
                finding.is_number
                and (bound := read_bound(text, own_edges, values, decimal_comma=decimal_comma)) is not None
            ):
                return bound
            if dash_is_unclear and plain(text) == "-":
                raise Refusal("“-” could mean no or not asked. Write “no”, or leave it blank.")
            try:
                return read_answer(finding, text, decimal_comma=decimal_comma)
            except UnknownAnswer:
                if unknown is None:
                    raise
                unknown.add(f"{finding.code}={text}")
                return np.nan

        meanings = read_column(table, header, read, problems)
        answers[:, vocabulary.finding_by_code[finding.code]] = list(map(meanings.get, cells))
    return answers


def _number_or_bound(text: str, *, decimal_comma: bool) -> float:
    bound = read_bound(text, (), (), decimal_comma=decimal_comma)
    return read_number(text, decimal_comma=decimal_comma) if bound is None else bound


def read_ids(table: Table, header: str, problems: list[str]) -> list[str]:
    first_row: dict[str, int] = {}
    for at, case_id in enumerate(table.columns[header]):
        if not case_id:
            problems.append(table.problem(header, at, "The id is empty. Is this row a patient?"))
        elif at == len(table) - 1 and plain(case_id).rstrip(":") in ("total", "totals", "sum", "mean", "average"):
            problems.append(
                table.problem(header, at, f"{quoted(case_id)} looks like a summary, not a patient. Delete the row.")
            )
        elif len(case_id) > 200:
            problems.append(table.problem(header, at, "An id can have up to 200 characters."))
        elif (first := first_row.setdefault(case_id, at)) != at:
            problems.append(table.problem(header, at, f"The id {quoted(case_id)} is also in row {table.rows[first]}."))
    return list(table.columns[header])
