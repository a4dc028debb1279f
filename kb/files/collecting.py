"""An empty workbook in which to collect cases."""

import io

from openpyxl import Workbook
from openpyxl.comments import Comment
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.datavalidation import DataValidation

from inference.vocabulary import Vocabulary
from kb.files.columns import COLLECTING_SHEET
from kb.files.writing import cell_text
from kb.models.cases import HELD_OUT, LEARNING

ROWS = 5000


def empty_workbook(vocabulary: Vocabulary) -> bytes:
    """Choices are formatted as text, so that one like 2-10 never turns into a date."""
    workbook, file = Workbook(), io.BytesIO()
    sheet, lists = workbook.active, workbook.create_sheet("Lists")
    sheet.title, sheet.freeze_panes, lists.sheet_state = COLLECTING_SHEET, "B2", "hidden"
    columns = [
        ("case_id", "Any id that does not identify the patient.", [], False),
        (
            "diagnoses",
            "Separate several with ; and mark a possible one with ?",
            list(vocabulary.diagnosis_by_code),
            False,
        ),
        ("split", "Leave empty to let Bayeside choose.", [LEARNING, HELD_OUT], False),
        *(
            (f.code, f"{f} {f.unit}\n{f.help_text}", [answer.code for answer in f.shown_answers], f.is_number)
            for f in vocabulary.asked_findings
        ),
    ]
    for at, (header, note, options, is_number) in enumerate(columns, 1):
        letter = get_column_letter(at)
        sheet.cell(1, at, header).comment = Comment(cell_text(note), "Bayeside")
        sheet.column_dimensions[letter].width = max(len(header) + 2, 12)
        sheet.column_dimensions[letter].number_format = "General" if is_number else "@"
        for row, option in enumerate(options, 1):
            lists.cell(row, at, cell_text(option))
        if options:
            source = f"Lists!${letter}$1:${letter}${len(options)}"
            menu = DataValidation("list", source, allow_blank=True, showErrorMessage=header != "diagnoses")
            menu.add(f"{letter}2:{letter}{ROWS}")
            sheet.add_data_validation(menu)
    workbook.save(file)
    return file.getvalue()
