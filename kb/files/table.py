"""The one reader: any CSV, TSV or workbook, as columns of text under a header."""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field, replace
from datetime import date, datetime, time, timedelta
from itertools import chain, islice, zip_longest
from pathlib import PurePath

from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from inference.errors import Refusal, quoted, refuse_any, suggestion
from inference.vocabulary import folded, number_text

LARGEST_FILE = 200 * 2**20
MOST_ROWS = 1_000_000
MOST_COLUMNS = 10_000
MOST_CELLS = 50_000_000
HEADER_WITHIN = 50
SAMPLE = 20_000
WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
# A spreadsheet would run such text as a formula, so exports put an apostrophe before it.
FORMULA = re.compile(r"'*[=+\-@\t\r]")


@dataclass(frozen=True)
class Table:
    columns: dict[str, Sequence[str]]  # by header
    rows: list[int]  # the number that a spreadsheet shows beside each row
    header_row: int
    titles: dict[str, str] = field(default_factory=dict)  # the file's own header, where it had another
    sheets: Sequence[str] = ()  # of the workbook that it came from

    def __len__(self) -> int:
        return len(self.rows)

    def unknown_headers(self, known: Collection[str]) -> list[str]:
        unknown = (header for header in self.columns if folded(header) not in map(folded, known))
        return [f"The column {quoted(header)} is not known.{suggestion(header, known)}" for header in unknown]

    def problem(self, header: str, at: int, message: object) -> str:
        return f"Row {self.rows[at]}, column {quoted(self.titles.get(header, header))}: {message}"


def read_table(data: bytes, name: str, expected: Collection[str], sheet: str = "") -> Table:
    """`expected` holds headers, folded, by which to know the header row from any title above it."""
    if len(data) > LARGEST_FILE:
        raise Refusal(f"A file can be up to {LARGEST_FILE // 2**20} MB. Split it.")
    if not data:
        raise Refusal("The file is empty.")
    rows, sheets = _workbook_rows(data, expected, sheet) if _is_workbook(name) else (_text_rows(data), [])
    # Equal cells share one text, which takes a fraction of the memory and makes every later pass quicker.
    shared = dict[str, str]().setdefault
    filled = (
        (number, tuple(map(shared, row, row, strict=True)))
        for number, row in enumerate(rows, 1)
        if "".join(row).strip()
    )
    top = list(islice(filled, HEADER_WITHIN))
    if not top:
        raise Refusal("The file is empty.")
    start = max(range(len(top)), key=lambda at: _header_score(top[at][1], expected))
    header = top[start][1]
    # Files that were joined end to end repeat the header.
    most_rows = min(MOST_ROWS, MOST_CELLS // len(header))
    body = list(islice((pair for pair in chain(top[start + 1 :], filled) if pair[1] != header), most_rows + 1))
    if len(body) > most_rows or any(len(row) > MOST_COLUMNS for _, row in chain(top, body)):
        raise Refusal(f"A file can have up to {MOST_ROWS:,} rows, {MOST_COLUMNS:,} columns and {MOST_CELLS:,} cells.")
    if not body:
        raise Refusal("The file has no rows below its header.")
    width = max(at for at, title in enumerate(header, 1) if title.strip())
    refuse_any(
        [
            f"Row {number} has {len(row)} cells under {width} headers, so its values may be in the wrong columns."
            for number, row in body
            if len(row) < width
        ]
    )
    return replace(_under(header, body, top[start][0]), sheets=sheets)


def _is_workbook(name: str) -> bool:
    return PurePath(name).suffix.lower() in WORKBOOKS


def sheet_names(data: bytes, name: str) -> list[str]:
    with _opened(data) if _is_workbook(name) else nullcontext() as workbook:
        return _visible_sheets(workbook) if workbook else []


def _visible_sheets(workbook: CalamineWorkbook) -> list[str]:
    return [sheet.name for sheet in workbook.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]


@contextmanager
def _opened(data: bytes) -> Iterator[CalamineWorkbook]:
    # Imported here, since it takes a tenth of a second that a CSV file need not wait.
    from kb.files.workbook_limits import check_workbook

    check_workbook(data)
    try:
        yield CalamineWorkbook.from_filelike(io.BytesIO(data))
    except CalamineError as error:
        raise Refusal(f"The workbook cannot be opened ({error}). Save it again as xlsx, without a password.") from None


def _header_score(row: Sequence[str], expected: Collection[str]) -> tuple[int, int]:
    known = len({folded(cell) for cell in row} & set(expected))
    return known, 0 if known else sum(1 for cell in row if cell.strip())


def _under(header: Sequence[str], body: list[tuple[int, tuple[str, ...]]], header_row: int) -> Table:
    table, problems = Table({}, [number for number, _ in body], header_row), []
    for position, (title, *cells) in enumerate(zip_longest(header, *(row for _, row in body), fillvalue=""), 1):
        clean = {cell: _unescaped(cell.strip()) for cell in {title, *cells}}
        column = cells if list(clean) == list(clean.values()) else list(map(clean.__getitem__, cells))
        if clean[title]:
            table.columns[clean[title]] = column
        elif any(column):
            at = next(at for at, cell in enumerate(column) if cell)
            problems.append(
                f"Row {table.rows[at]} has {quoted(column[at])} in column {position}, which has no header. "
                "Name the column, or look for a stray separator in that row."
            )
    repeats = Counter(folded(title) for title in header if title.strip())
    problems += [f"The header {quoted(title)} is there {n} times." for title, n in repeats.items() if n > 1]
    refuse_any(problems)
    return table


def _unescaped(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and FORMULA.match(cell) else cell


def _text_rows(data: bytes) -> Iterator[Sequence[str]]:
    from bs4 import UnicodeDammit
    from clevercsv import Detector

    # In this order after any byte-order mark. A statistical guess can take sound UTF-8 for Windows-1252.
    decoded = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"])
    if (text := decoded.unicode_markup) is None or decoded.contains_replacement_characters or "\0" in text:
        raise Refusal("The file is not text. Save it as CSV or xlsx, with that ending in its name.")
    sample = "".join(islice((line for line in io.StringIO(text, None) if line.strip(",;\t\n ")), HEADER_WITHIN))
    dialect = Detector().detect(sample[:SAMPLE], delimiters=[",", ";", "\t", "|"], skip=False) if sample else None
    delimiter = dialect.delimiter if dialect and dialect.delimiter else ","
    reader = csv.reader(io.StringIO(text, ""), delimiter=delimiter, skipinitialspace=True, strict=True)
    row = 1
    try:
        for cells in reader:
            yield cells
            row += 1
    except csv.Error as error:
        raise Refusal(f"Row {row} cannot be read ({error}). Look for a quotation mark that is not closed.") from None


def _workbook_rows(data: bytes, expected: Collection[str], sheet: str) -> tuple[Iterable[Sequence[str]], list[str]]:
    """One sheet's rows, and the names of all."""
    with _opened(data) as workbook:
        names = _visible_sheets(workbook) or workbook.sheet_names
        if sheet and sheet not in names:
            raise Refusal(f"There is no sheet {quoted(sheet)}.{suggestion(sheet, names)} It has: {', '.join(names)}.")
        if sheet or len(names) == 1:
            return _sheet_rows(workbook, sheet or names[0]), names
        known, found = list[str](), iter(list[Sequence[str]]())
        for name in names:
            top = list(islice(rows := _sheet_rows(workbook, name), HEADER_WITHIN))
            if any(_header_score(row, expected)[0] for row in top):
                known, found = [*known, name], chain(top, rows)
        if len(known) != 1:
            raise Refusal(f"The workbook has several sheets: {', '.join(known or names)}. Say which to read.")
        return found, names


def _sheet_rows(workbook: CalamineWorkbook, name: str) -> Iterator[Sequence[str]]:
    """A row at a time, since one stray cell far away makes a sheet millions of empty ones."""
    sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
    if sheet.start is None:
        return iter(())
    margin = [""] * sheet.start[1]
    return (() if row.count("") == len(row) else [*margin, *map(_cell_text, row)] for row in sheet.iter_rows())


def _cell_text(cell: str | float | bool | date | datetime | time | timedelta) -> str:
    # Spreadsheets keep 15 digits; what follows them is the noise of binary fractions.
    return number_text(float(f"{cell:.15g}")) if isinstance(cell, float) else str(cell).replace("\0", "")
