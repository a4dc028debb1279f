"""The options by which `import_cases` and `predict` are told about a file."""

from argparse import ArgumentParser
from collections import defaultdict
from typing import Any

from inference.errors import Refusal, quoted
from kb.files.choices import COLUMN_ROLES, EVERY_COLUMN, FINDING, Choices


def add_file_options(parser: ArgumentParser) -> None:
    def repeatable(name: str, form: str, text: str) -> None:
        parser.add_argument(name, action="append", default=[], metavar=form, help=text)

    repeatable("--column", "HEADER=ROLE", f"what a column is: {', '.join(COLUMN_ROLES)} or {FINDING}CODE")
    repeatable("--ignore", "HEADER", "leave a column out")
    repeatable("--blank", "[HEADER=]CODE", "a code that stands for not asked, in one column or in all")
    parser.add_argument(
        "--same", action="append", default=[], nargs=3, metavar=("HEADER", "TEXT", "MEANING"), help="merge a spelling"
    )
    parser.add_argument("--unticked", choices=["no", "blank"], help="what an unticked box means")
    parser.add_argument("--sheet", default="", help="the workbook's sheet to read")


def chosen(options: dict[str, Any], **more: Any) -> Choices:
    columns, blanks = dict.fromkeys(options["ignore"], "ignored"), defaultdict(list)
    spellings: dict[str, dict[str, str]] = defaultdict(dict)
    for option in options["column"]:
        header, equals, role = option.rpartition("=")
        if not equals:
            raise Refusal(f"Write --column {quoted(option)} as HEADER=ROLE.")
        columns[header] = role
    for option in options["blank"]:
        header, _, code = option.rpartition("=")
        blanks[header or EVERY_COLUMN].append(code)
    for header, text, meaning in options["same"]:
        spellings[header][text] = meaning
    return Choices(
        sheet=options["sheet"],
        unticked=options["unticked"] or "",
        columns=columns,
        blanks=dict(blanks),
        spellings=dict(spellings),
        **more,
    )
