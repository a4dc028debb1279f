from argparse import ArgumentParser
from json import dumps
from typing import Any

from evaluation.text import comparison_text
from inference.vocabulary import folded
from kb.evaluations import compare_evaluations, evaluated
from kb.management.base import BayesideCommand
from kb.models.cases import HELD_OUT
from kb.snapshots import find_kb, find_snapshot


class Command(BayesideCommand):
    help = "Compare snapshot B against snapshot A, on the same cases."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("kb")
        parser.add_argument("a", type=int)
        parser.add_argument("b", type=int)
        parser.add_argument(
            "--cohort", type=folded, default=HELD_OUT, help="an outside cohort, in place of the held-out cases"
        )
        parser.add_argument("--json", action="store_true")

    def handle(self, *, kb: str, a: int, b: int, cohort: str, json: bool, **_: Any) -> None:
        base = find_kb(kb)
        before, after = (evaluated(find_snapshot(base, number), cohort) for number in (a, b))
        comparison = compare_evaluations(before, after, by_diagnosis=True)
        result = {"kb": kb, "a": a, "b": b, "case_set": cohort} | comparison
        self.stdout.write(dumps(result, indent=1) if json else f"Snapshot {b} against {a}: {comparison_text(result)}")
