from argparse import ArgumentParser
from typing import Any

from kb.actions.undoing import undo_import
from kb.management.base import BayesideCommand
from kb.snapshots import find_kb


class Command(BayesideCommand):
    help = "Undo the latest import of cases."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("kb")

    def handle(self, *, kb: str, **_: Any) -> None:
        self.stdout.write(f"The import of {undo_import(find_kb(kb), user=None)} is undone.")
