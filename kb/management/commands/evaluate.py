from argparse import ArgumentParser
from json import dumps
from typing import Any

from evaluation.text import report_text
from inference.vocabulary import folded
from kb.evaluations import evaluated
from kb.management.base import BayesideCommand
from kb.models.cases import HELD_OUT
from kb.snapshots import find_kb, find_snapshot, knowledge_of


class Command(BayesideCommand):
    help = "Print a snapshot's report."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("kb")
        parser.add_argument("--snapshot", type=int, metavar="N", help="default: the newest")
        parser.add_argument(
            "--cohort", type=folded, default=HELD_OUT, help="an outside cohort, in place of the held-out cases"
        )
        parser.add_argument("--json", action="store_true")

    def handle(self, *, kb: str, snapshot: int | None, cohort: str, json: bool, **_: Any) -> None:
        found = find_snapshot(find_kb(kb), snapshot)
        report = {"kb": kb, "snapshot": found.number, "hash": found.hash, "case_set": cohort}
        report |= evaluated(found, cohort).report
        text = f"{found} of {kb}. {report_text(report, cohort, knowledge_of(found).vocabulary)}"
        self.stdout.write(dumps(report, indent=1) if json else text)
