"""Refusing a small workbook that would unpack to something huge, before the reader tries to."""

import io
import re
import zipfile
from contextlib import suppress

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
                _check_extent(archive, name)


def _check_extent(archive: zipfile.ZipFile, name: str) -> None:
    """The reader sets memory aside for the whole rectangle up to the furthest cell, however empty it is."""
    rows, columns, tail = 0, 0, b""
    with archive.open(name) as sheet:
        while chunk := sheet.read(_CHUNK):
            if cells := _FILLED_CELL.findall(tail + chunk):
                letters, numbers = map(set, zip(*cells, strict=True))
                columns = max(columns, *(column_index_from_string(letter.decode()) for letter in letters))
                rows = max(rows, *map(int, numbers))
            tail = chunk[-200:]
            if rows * columns > MOST_CELLS:
                raise Refusal(
                    f"A sheet can span {MOST_CELLS:,} cells, and this one reaches row {rows:,}, column {columns:,}."
                )
