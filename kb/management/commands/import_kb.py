from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from kb.actions.documents import import_document
from kb.management.base import BayesideCommand, file_data


class Command(BayesideCommand):
    help = "Make a knowledge base from a snapshot document."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--as", dest="code", metavar="KB", help="default: the code in the document")

    def handle(self, *, file: Path, code: str | None, **_: Any) -> None:
        snapshot = import_document(file_data(file), user=None, code=code)
        self.stdout.write(f"{snapshot} of {snapshot.kb.code}, with a draft to edit.")
