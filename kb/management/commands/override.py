from argparse import ArgumentParser
from typing import Any

from inference.errors import Refusal
from inference.reading import read_number
from kb.actions.overrides import override_weight
from kb.management.base import BayesideCommand
from kb.snapshots import find_kb


class Command(BayesideCommand):
    help = "Set an answer's likelihood ratio for a diagnosis, in the draft."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("kb")
        parser.add_argument("weight", metavar="FINDING=ANSWER", help="for a number, a band or a value inside one")
        parser.add_argument("diagnosis")
        parser.add_argument("ratio")
        parser.add_argument("--reason", required=True)
        parser.add_argument("--source", default="")

    def handle(self, *, kb: str, weight: str, diagnosis: str, ratio: str, reason: str, source: str, **_: Any) -> None:
        finding, equals, answer = weight.partition("=")
        if not equals:
            raise Refusal("Name the weight as FINDING=ANSWER, such as fever=yes.")
        row = override_weight(
            find_kb(kb),
            user=None,
            finding=finding,
            answer=answer,
            diagnosis=diagnosis,
            ratio=read_number(ratio),
            reason=reason,
            source=source,
        )
        self.stdout.write(f"{row}: likelihood ratio {row.ratio:g}.")
