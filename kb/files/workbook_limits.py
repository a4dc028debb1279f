"""Refusing a small workbook that would unpack to something huge, before the reader tries to."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from xml.parsers import expat

import xlrd
from openpyxl.utils import column_index_from_string

from inference.errors import Refusal
from kb.files.table import MOST_CELLS

LARGEST_UNPACKED = 2**30
# A sheet that spans more than this must have one cell in a hundred filled.
MOST_SPARSE_CELLS = 5_000_000
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c [^>]*?\br="([A-Z]{1,3})(\d+)"[^>]*(?<!/)>')
_CHUNK = 2**22
_DAMAGED = "The workbook cannot be opened. Save it again as xlsx, without a password."


@dataclass
class Extent:
    """The reader sets memory aside for the whole rectangle up to the furthest cell, however empty it is."""

    rows: int = 0
    columns: int = 0
    filled: int = 0


def check_workbook(data: bytes) -> None:
    spanned = 0
    for sheet in _xls_sheets(data) if data.startswith(xlrd.XLS_SIGNATURE) else _zipped_sheets(data):
        reach = f"a sheet reaches row {sheet.rows:,}, column {sheet.columns:,}"
        if sheet.rows * sheet.columns > max(MOST_SPARSE_CELLS, 100 * sheet.filled):
            raise Refusal(f"A stray cell lies far from the table: {reach}. Delete it.")
        if (spanned := spanned + sheet.rows * sheet.columns) > MOST_CELLS:
            raise Refusal(f"A workbook can span {MOST_CELLS:,} cells in all, and {reach}.")


def _xls_sheets(data: bytes) -> Iterator[Extent]:
    try:
        book = xlrd.open_workbook(file_contents=data, ragged_rows=True, on_demand=True, logfile=io.StringIO())
        for at in range(book.nsheets):
            sheet = book.sheet_by_index(at)
            yield Extent(sheet.nrows, sheet.ncols, sum(map(sheet.row_len, range(sheet.nrows))))
            book.unload_sheet(at)
    except Exception:  # xlrd meets damage with errors of every kind
        raise Refusal(_DAMAGED) from None


def _zipped_sheets(data: bytes) -> Iterator[Extent]:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if sum(member.file_size for member in archive.infolist()) > LARGEST_UNPACKED:
                raise Refusal(f"A workbook can unpack to {LARGEST_UNPACKED // 2**30} GB. Save it as CSV, or split it.")
            for name in archive.namelist():
                if name.startswith("xl/worksheets/"):
                    yield _xlsx_sheet(archive, name)
                elif name == "content.xml":
                    yield from _ods_sheets(archive, name)
    except (zipfile.BadZipFile, zlib.error, expat.ExpatError, EOFError, OSError, RuntimeError, ValueError) as error:
        raise error if isinstance(error, Refusal) else Refusal(_DAMAGED) from None


def _xlsx_sheet(archive: zipfile.ZipFile, name: str) -> Extent:
    extent, tail = Extent(), b""
    with archive.open(name) as sheet:
        while extent.rows * extent.columns <= MOST_CELLS and (chunk := sheet.read(_CHUNK)):
            if cells := _FILLED_CELL.findall(tail + chunk):
                letters, numbers = map(set, zip(*cells, strict=True))
                extent.columns = max(extent.columns, *(column_index_from_string(name.decode()) for name in letters))
                extent.rows, extent.filled = max(extent.rows, *map(int, numbers)), extent.filled + len(cells)
            tail = chunk[-200:]
    return extent


def _ods_sheets(archive: zipfile.ZipFile, name: str) -> list[Extent]:
    """Cells have no addresses here. Each row and cell says how often it repeats, and empty ones pad the sheet."""
    sheets, row, column, down = [Extent()], 0, 0, 1

    def opened(tag: str, attributes: dict[str, str]) -> None:
        nonlocal row, column, down
        if tag == "table:table":
            sheets.append(Extent())
            row = 0
        elif tag == "table:table-row":
            down = int(attributes.get("table:number-rows-repeated", 1))
            row, column = row + down, 0
        elif tag in ("table:table-cell", "table:covered-table-cell"):
            column += (across := int(attributes.get("table:number-columns-repeated", 1)))
            if "office:value-type" in attributes:
                sheet = sheets[-1]
                sheet.rows, sheet.columns, sheet.filled = row, max(sheet.columns, column), sheet.filled + down * across

    parser = expat.ParserCreate()
    parser.StartElementHandler = opened
    with archive.open(name) as content:
        parser.ParseFile(content)
    return sheets
