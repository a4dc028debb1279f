from argparse import ArgumentParser
from typing import Any

from kb.actions.snapshots import publish
from kb.evaluations import evaluated
from kb.management.base import BayesideCommand
from kb.snapshots import find_kb, find_snapshot


class Command(BayesideCommand):
    help = "Make a snapshot the one that clinicians consult."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("kb")
        parser.add_argument("number", type=int)

    def handle(self, *, kb: str, number: int, **_: Any) -> None:
        snapshot = find_snapshot(find_kb(kb), number)
        evaluated(snapshot)
        publish(snapshot, user=None)
        self.stdout.write(f"{snapshot} of {kb} is live.")
