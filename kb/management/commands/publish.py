from argparse import ArgumentParser
from typing import Any

from kb.actions.publishing import publish
from kb.evaluations import bring_up_to_date
from kb.management.base import BayesideCommand
from kb.snapshots import find_kb, find_snapshot


class Command(BayesideCommand):
    help = "Make a snapshot the one that clinicians consult."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("kb")
        parser.add_argument("number", type=int)
        parser.add_argument("--waiver", default="", help="why it may go live though it is worse or fails a check")

    def handle(self, *, kb: str, number: int, waiver: str, **_: Any) -> None:
        snapshot = find_snapshot(find_kb(kb), number)
        bring_up_to_date(snapshot.kb)
        publish(snapshot, user=None, waiver=waiver)
        self.stdout.write(f"{snapshot} of {kb} is live.")
