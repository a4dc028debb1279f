"""Files that are too large, or only seem to be."""

import subprocess
import sys
import zipfile

import pytest
import xlwt
from odf.opendocument import OpenDocumentSpreadsheet
from odf.table import Table as OdsSheet
from odf.table import TableCell, TableRow
from openpyxl import Workbook


def far_corner(path):
    workbook = Workbook()
    workbook.active["A1"], workbook.active["XFD1048576"] = "case_id", "x"
    workbook.save(path)


def far_corner_of_xls(path):
    workbook = xlwt.Workbook()
    sheet = workbook.add_sheet("Cases")
    sheet.write(0, 0, "case_id")
    sheet.write(65_535, 255, "x")
    workbook.save(str(path))


def many_wide_sheets(path):
    workbook = xlwt.Workbook()
    for number in range(40):
        sheet = workbook.add_sheet(str(number))
        sheet.write(0, 0, "case_id")
        sheet.write(19_000, 255, "x")
    workbook.save(str(path))


def repeated_cells(path):
    row = TableRow(numberrowsrepeated=90_000)
    row.addElement(TableCell(numbercolumnsrepeated=1000, valuetype="float", value=1))
    sheet, workbook = OdsSheet(name="Cases"), OpenDocumentSpreadsheet()
    sheet.addElement(row)
    workbook.spreadsheet.addElement(sheet)
    workbook.save(path)


def inflating(path):
    archive = zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1)
    with archive, archive.open("xl/sharedStrings.xml", "w") as member:
        for _ in range(65):
            member.write(b" " * 2**24)


def too_wide(path):
    path.write_text(",".join(f"c{at}" for at in range(200_000)) + "\n" + "1," * 199_999 + "1")


def too_long(path):
    path.write_text("case_id,diagnoses\n" + "1,a\n" * 3_000_000)


@pytest.mark.parametrize(
    ("make", "name", "message"),
    [
        (far_corner, "a.xlsx", "A stray cell"),
        (far_corner_of_xls, "a.xls", "A stray cell"),
        (many_wide_sheets, "a.xls", "A workbook can span"),
        (repeated_cells, "a.ods", "A workbook can span"),
        (inflating, "a.xlsx", "A workbook can unpack"),
        (too_wide, "a.csv", "A file can have"),
        (too_long, "a.csv", "A file can have"),
    ],
)
def test_a_file_past_a_limit_is_refused_under_a_cap_on_memory_and_time(tmp_path, make, name, message):
    resource = pytest.importorskip("resource")

    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))
        resource.setrlimit(resource.RLIMIT_CPU, (20, 20))

    make(tmp_path / name)
    code = (
        "import sys; from kb.files.table import read_table; read_table(open(sys.argv[1], 'rb').read(), sys.argv[1], [])"
    )
    done = subprocess.run([sys.executable, "-c", code, tmp_path / name], capture_output=True, text=True, preexec_fn=cap)
    assert f"Refusal: {message}" in done.stderr.splitlines()[-1]
