from argparse import ArgumentParser
from typing import Any

from inference.errors import Refusal
from inference.grammar import Mistake
from kb.actions.rules import add_rule
from kb.management.base import BayesideCommand
from kb.snapshots import find_kb


class Command(BayesideCommand):
    help = "Add a rule to the draft, such as: if age_at_onset < 16 then exclude rheumatoid_arthritis"

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("kb")
        parser.add_argument("rule")
        parser.add_argument("--reason", required=True)
        parser.add_argument("--source", default="")

    def handle(self, *, kb: str, rule: str, reason: str, source: str, **_: Any) -> None:
        try:
            added = add_rule(find_kb(kb), user=None, text=rule, reason=reason, source=source)
        except Mistake as mistake:
            raise Refusal(str(mistake), f"  {rule}", f"  {' ' * mistake.position}^") from None
        self.stdout.write(f"Added: {added}")
