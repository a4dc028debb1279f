"""Overrides and rules as the rows of a table, in and out. Each keeps its author, reason and source."""

from collections.abc import Callable
from dataclasses import asdict, replace
from typing import TypeVar

from inference.authored import Authored
from inference.bands import Band
from inference.edits import Edit, Override, PriorOverride, SwitchOff, WrittenRule
from inference.errors import Refusal, refuse_any
from inference.grammar import parse_rule
from inference.reading import read_choice, read_number, uses_decimal_comma
from inference.vocabulary import Vocabulary, folded
from kb.files.table import Table, read_table

Kind = TypeVar("Kind", bound=Edit)

OFF = "off"
SIGNATURE = ("reason", "source", "author")
# An override with no finding is a prior, and one whose ratio is "off" a switch.
COLUMNS = {"overrides": ("finding", "answer", "diagnosis", "ratio", "prior", *SIGNATURE), "rules": ("text", *SIGNATURE)}


def edit_rows(draft: Authored, what: str) -> list[list[str]]:
    edits: list[Edit] = [*draft.rules] if what == "rules" else [*draft.priors, *draft.overrides, *draft.switches]
    cells = (asdict(edit) | ({"ratio": OFF} if isinstance(edit, SwitchOff) else {}) for edit in edits)
    # As text, since a workbook keeps only 15 digits of a number.
    return [[*COLUMNS[what]], *([str(row.get(name, "")) for name in COLUMNS[what]] for row in cells)]


def read_edits(data: bytes, name: str, what: str, vocabulary: Vocabulary, sheet: str = "") -> list[Edit]:
    table, known = read_table(data, name, COLUMNS[what], sheet), COLUMNS[what]
    refuse_any(table.unknown_headers(known))
    columns = {folded(header): cells for header, cells in table.columns.items()}
    decimal_comma = uses_decimal_comma([*columns.get("ratio", ()), *columns.get("prior", ())])

    def read(row: dict[str, str]) -> Edit:
        row = dict.fromkeys(known, "") | row
        if not row["reason"]:
            raise Refusal("Give a reason.")
        return replace(_read(row, vocabulary, decimal_comma), **{name: row[name] for name in SIGNATURE})

    return edits_in(table, read, "An earlier row sets the same thing.")


def edits_in(table: Table, read: Callable[[dict[str, str]], Kind], if_repeated: str) -> list[Kind]:
    """An edit from each row, which is given by folded header. All the bad rows are refused together."""
    edits, problems = dict[tuple[str, ...], Kind](), []
    for at, number in enumerate(table.rows):
        try:
            edit = read({folded(header): cells[at] for header, cells in table.columns.items()})
            if edits.setdefault(edit.key, edit) is not edit:
                raise Refusal(if_repeated)
        except Refusal as refusal:
            problems.append(f"Row {number}: {refusal}")
    refuse_any(problems)
    return list(edits.values())


def _read(row: dict[str, str], vocabulary: Vocabulary, decimal_comma: bool) -> Edit:
    if "text" in row:
        return WrittenRule(text=parse_rule(row["text"], vocabulary).text())
    is_off = folded(row["ratio"]) == OFF
    diagnosis = vocabulary.diagnosis(row["diagnosis"]).code if row["diagnosis"] or not is_off else ""
    if not row["finding"]:
        return PriorOverride(diagnosis=diagnosis, prior=read_number(row["prior"], decimal_comma=decimal_comma))
    finding = vocabulary.finding(row["finding"])
    if is_off:
        return SwitchOff(finding=finding.code, diagnosis=diagnosis)
    stored = finding.unmerged()
    answer = (
        Band.parse(row["answer"]).code if finding.is_number else str(stored.stored(read_choice(stored, row["answer"])))
    )
    return Override(
        finding=finding.code,
        answer=answer,
        diagnosis=diagnosis,
        ratio=read_number(row["ratio"], decimal_comma=decimal_comma),
    )
