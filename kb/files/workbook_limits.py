"""Refusing a small workbook that would unpack to something huge, before the reader tries to."""

import io
import re
import zipfile
from contextlib import suppress
from xml.parsers import expat

from openpyxl.utils import column_index_from_string

from inference.errors import Refusal
from kb.files.table import MOST_CELLS

LARGEST_UNPACKED = 2**30
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c [^>]*?\br="([A-Z]{1,3})(\d+)"[^>]*(?<!/)>')
_CHUNK = 2**22


def check_workbook(data: bytes) -> None:
    # What is no sound archive, such as an xls file, is left for the reader to judge.
    with suppress(zipfile.BadZipFile, NotImplementedError, RuntimeError), zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(member.file_size for member in archive.infolist()) > LARGEST_UNPACKED:
            raise Refusal(f"A workbook can unpack to {LARGEST_UNPACKED // 2**30} GB. Save it as CSV, or split it.")
        for name in archive.namelist():
            if name.startswith("xl/worksheets/"):
                _check_xlsx_sheet(archive, name)
            elif name == "content.xml":
                _check_ods_sheets(archive, name)


def _check_span(rows: int, columns: int) -> None:
    """The reader sets memory aside for the whole rectangle up to the furthest cell, however empty it is."""
    if rows * columns > MOST_CELLS:
        raise Refusal(f"A sheet can span {MOST_CELLS:,} cells, and this one reaches row {rows:,}, column {columns:,}.")


def _check_xlsx_sheet(archive: zipfile.ZipFile, name: str) -> None:
    rows, columns, tail = 0, 0, b""
    with archive.open(name) as sheet:
        while chunk := sheet.read(_CHUNK):
            if cells := _FILLED_CELL.findall(tail + chunk):
                letters, numbers = map(set, zip(*cells, strict=True))
                columns = max(columns, *(column_index_from_string(letter.decode()) for letter in letters))
                rows = max(rows, *map(int, numbers))
            tail = chunk[-200:]
            _check_span(rows, columns)


def _check_ods_sheets(archive: zipfile.ZipFile, name: str) -> None:
    """Cells have no addresses here. Each row and cell says how often it repeats, and empty ones pad the sheet."""
    row = column = widest = 0

    def opened(tag: str, attributes: dict[str, str]) -> None:
        nonlocal row, column, widest
        if tag == "table:table":
            row = widest = 0
        elif tag == "table:table-row":
            row, column = row + int(attributes.get("table:number-rows-repeated", 1)), 0
        elif tag in ("table:table-cell", "table:covered-table-cell"):
            column += int(attributes.get("table:number-columns-repeated", 1))
            if "office:value-type" in attributes:
                widest = max(widest, column)
                _check_span(row, widest)

    parser = expat.ParserCreate()
    parser.StartElementHandler = opened
    with archive.open(name) as content:
        try:
            parser.ParseFile(content)
        except (expat.ExpatError, ValueError):
            raise Refusal("The workbook is damaged. Save it again.") from None
