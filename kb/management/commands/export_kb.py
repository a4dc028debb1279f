from argparse import ArgumentParser
from typing import Any

from kb.management.base import BayesideCommand
from kb.snapshots import find_kb, find_snapshot


class Command(BayesideCommand):
    help = "Print a snapshot's JSON document. It holds no patient rows."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("kb")
        parser.add_argument("--snapshot", type=int, metavar="N", help="default: the newest")

    def handle(self, *, kb: str, snapshot: int | None, **_: Any) -> None:
        self.stdout.write(find_snapshot(find_kb(kb), snapshot).document)
