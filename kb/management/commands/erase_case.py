from argparse import ArgumentParser
from typing import Any

from kb.actions.erasing import erase_cases
from kb.management.base import BayesideCommand
from kb.snapshots import find_kb


class Command(BayesideCommand):
    help = "Erase cases for good, and name the backups that still hold them."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("kb")
        parser.add_argument("ids", nargs="+", metavar="CASE_ID")

    def handle(self, *, kb: str, ids: list[str], **_: Any) -> None:
        self.stdout.write("\n".join(erase_cases(find_kb(kb), ids, user=None)))
