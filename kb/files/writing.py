"""Tables out, as CSV or xlsx. Text that looks like a formula stays text."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Protocol

from kb.files.table import FORMULA

Rows = Iterable[Sequence[object]]
CONTENT_TYPES = {
    "csv": "text/csv; charset=utf-8",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}
_NEGATIVE_NUMBER = re.compile(r"-[0-9]+(\.[0-9]+)?")


class Writable(Protocol):
    def write(self, text: str, /) -> object: ...


def _escaped(text: str) -> str:
    return f"'{text}" if FORMULA.match(text) and not _NEGATIVE_NUMBER.fullmatch(text) else text


def write_csv(file: Writable, rows: Rows) -> None:
    escaped = lru_cache(maxsize=4096)(_escaped)  # answers repeat
    writer = csv.writer(file, lineterminator="\n")
    writer.writerows([escaped(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)


def file_bytes(rows: Rows, ending: str) -> bytes:
    if ending == "csv":
        text = io.StringIO()
        write_csv(text, rows)
        # Excel needs the byte-order mark to read UTF-8.
        return text.getvalue().encode("utf-8-sig")
    from openpyxl import Workbook

    workbook, file = Workbook(write_only=True), io.BytesIO()
    sheet = workbook.create_sheet()
    for row in rows:
        sheet.append([cell_text(cell) or None if isinstance(cell, str) else cell for cell in row])
    workbook.save(file)
    return file.getvalue()


def cell_text(text: str) -> str:
    """As a workbook can hold it, and will not run it."""
    return _escaped(re.sub(r"[\x00-\x08\x0b\x0c\x0e-\x1f]", " ", text))
