"""The workbook formats that Bayeside reads but never writes, saved by other libraries."""

import csv

import pandas as pd
import pytest
import xlwt
from openpyxl import Workbook

from inference.errors import Refusal
from kb.files.table import read_table, sheet_names
from kb.files.writing import file_bytes

TEXT = "case_id,diagnoses,Größe,defect\n007,gout,172,None\n008,gout; lupus?,,NA\n009,lupus,1.5,\n"
ROWS = [
    ["case_id", "diagnoses", "Größe", "defect"],
    ["007", "gout", 172, "None"],
    ["008", "gout; lupus?", None, "NA"],
    ["009", "lupus", 1.5, None],
]
SHEETS = {"Read me": [["Kept by the clinic"]], "Patients": ROWS}


def save_xls(path):
    workbook = xlwt.Workbook()
    for name, rows in SHEETS.items():
        sheet = workbook.add_sheet(name)
        for down, row in enumerate(rows):
            for across, cell in enumerate(row):
                sheet.write(down, across, cell)
    workbook.save(str(path))


def save_ods(path):
    with pd.ExcelWriter(path, engine="odf") as workbook:
        for name, rows in SHEETS.items():
            pd.DataFrame(rows).to_excel(workbook, sheet_name=name, header=False, index=False)


@pytest.mark.parametrize(("save", "name"), [(save_xls, "cases.xls"), (save_ods, "cases.ods")])
@pytest.mark.parametrize("sheet", ["", "Patients"])
def test_a_workbook_reads_as_its_text(tmp_path, save, name, sheet):
    save(tmp_path / name)
    data = (tmp_path / name).read_bytes()
    assert sheet_names(data, name) == list(SHEETS)
    table = read_table(data, name, ["diagnoses"], sheet)
    assert table.columns == {title: cells for title, *cells in zip(*csv.reader(TEXT.splitlines()), strict=True)}


def test_a_table_away_from_the_corner_keeps_its_row_and_column_numbers(tmp_path):
    workbook = Workbook()
    workbook.active["C4"], workbook.active["C6"], workbook.active["E7"] = "diagnoses", "gout", 0
    workbook.create_sheet("Empty")
    workbook.save(tmp_path / "a.xlsx")
    with pytest.raises(Refusal, match="Row 7 has “0” in column 5"):
        read_table((tmp_path / "a.xlsx").read_bytes(), "a.xlsx", ["diagnoses"])


@pytest.mark.parametrize("name", ["cases.xlsx", "cases.xls", "cases.ods"])
def test_a_damaged_workbook_is_read_or_refused(tmp_path, name):
    save = {"cases.xls": save_xls, "cases.ods": save_ods}.get(
        name, lambda path: path.write_bytes(file_bytes(ROWS, "xlsx"))
    )
    save(tmp_path / name)
    data, refused = (tmp_path / name).read_bytes(), 0
    for at in range(0, len(data), 7):
        try:
            read_table(data[:at] + bytes([data[at] ^ 0x55]) + data[at + 1 :], name, ["diagnoses"])
        except Refusal:
            refused += 1
    assert refused > 20
