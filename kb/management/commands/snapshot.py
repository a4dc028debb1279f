from argparse import ArgumentParser
from typing import Any

from evaluation.text import headline
from kb.actions.snapshots import take_snapshot
from kb.evaluations import evaluated
from kb.management.base import BayesideCommand
from kb.snapshots import find_kb


class Command(BayesideCommand):
    help = "Freeze the draft as the next snapshot, and evaluate it."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("kb")
        parser.add_argument("-m", "--message", default="", help="a note on what changed")

    def handle(self, *, kb: str, message: str, **_: Any) -> None:
        snapshot = take_snapshot(find_kb(kb), user=None, note=message, progress=self.progress("Learning"))
        self.stdout.write(f"{snapshot} of {kb}. {headline(evaluated(snapshot).report)}")
