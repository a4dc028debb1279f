"""Overrides, rules and reported figures as the rows of a table. Each keeps its author, reason and source."""

from collections.abc import Sequence
from dataclasses import asdict, replace

from inference.authored import Authored, Key
from inference.bands import Band
from inference.edits import Edit, Override, PriorOverride, Reported, SwitchOff, WrittenRule
from inference.errors import Refusal, quoted, refuse_any
from inference.grammar import parse_rule
from inference.reading import read_choice, read_number, uses_decimal_comma
from inference.vocabulary import Vocabulary, folded
from kb.files import literature
from kb.files.table import read_table

OFF = "off"
SIGNATURE = ("reason", "source", "author")
# An override with no finding is a prior, and one whose ratio is "off" a switch.
COLUMNS = {
    "overrides": ("finding", "answer", "diagnosis", "ratio", "prior", *SIGNATURE),
    "rules": ("text", *SIGNATURE),
    "literature": (*literature.COLUMNS, "reason", "author"),
}


def edit_rows(draft: Authored, what: str) -> list[list[str]]:
    kinds: dict[str, Sequence[Edit]] = {"rules": draft.rules, "literature": draft.reported}
    cells = map(_cells, kinds.get(what, [*draft.priors, *draft.overrides, *draft.switches]))
    # As text, since a workbook keeps only 15 digits of a number.
    return [[*COLUMNS[what]], *([str(row.get(name, "")) for name in COLUMNS[what]] for row in cells)]


def _cells(edit: Edit) -> dict[str, object]:
    if isinstance(edit, Reported):
        return asdict(edit) | literature.cells_of(edit)
    return asdict(edit) | ({"ratio": OFF} if isinstance(edit, SwitchOff) else {})


def read_edits(data: bytes, name: str, what: str, vocabulary: Vocabulary, sheet: str = "") -> list[Edit]:
    """All the bad rows are refused together."""
    table, known = read_table(data, name, COLUMNS[what], sheet), COLUMNS[what]
    refuse_any(table.unknown_headers(known))
    columns = {folded(header): cells for header, cells in table.columns.items()}
    numbers = (cell for header in ("ratio", "prior", *literature.NUMBERS) for cell in columns.get(header, ()))
    decimal_comma, edits, problems = uses_decimal_comma(numbers), dict[Key, Edit](), []
    for at, number in enumerate(table.rows):
        row = dict.fromkeys(known, "") | {header: cells[at] for header, cells in columns.items()}
        try:
            if what == "literature":  # its source is reason enough
                edit: Edit = literature.read_entry(row, vocabulary, decimal_comma=decimal_comma)
            elif row["reason"]:
                edit = _read(row, vocabulary, decimal_comma)
            else:
                raise Refusal("Give a reason.")
            if edit.key in edits:
                raise Refusal("An earlier row sets the same thing.")
            edits[edit.key] = replace(edit, **{name: row[name] for name in SIGNATURE})
        except Refusal as refusal:
            problems.append(f"Row {number}: {refusal}")
    refuse_any(problems)
    return list(edits.values())


def _read(row: dict[str, str], vocabulary: Vocabulary, decimal_comma: bool) -> Edit:
    if "text" in row:
        return WrittenRule(text=parse_rule(row["text"], vocabulary).text())
    is_off = folded(row["ratio"]) == OFF
    diagnosis = vocabulary.diagnosis(row["diagnosis"]).code if row["diagnosis"] or not is_off else ""
    unused = ("answer", "ratio") if not row["finding"] else ("answer", "prior") if is_off else ("prior",)
    if filled := next((name for name in unused if row[name]), ""):
        kind = "a prior, which has no finding" if not row["finding"] else "a switch" if is_off else "a ratio"
        raise Refusal(f"This row sets {kind}, so its {quoted(filled)} would be ignored.")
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
