from argparse import ArgumentParser
from typing import Any

from inference.errors import Refusal
from inference.grammar import parse_rule
from inference.syntax import Mistake
from kb.actions.edits import save_edits
from kb.draft import authored_of
from kb.management.base import BayesideCommand
from kb.proposals import rule_proposal
from kb.snapshots import find_kb


class Command(BayesideCommand):
    help = "Add a rule to the draft, such as: if age_at_onset < 16 then exclude rheumatoid_arthritis"

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("kb")
        parser.add_argument("rule")
        parser.add_argument("--reason", required=True)
        parser.add_argument("--source", default="")

    def handle(self, *, kb: str, rule: str, reason: str, source: str, **_: Any) -> None:
        draft = authored_of(base := find_kb(kb))
        try:
            save_edits(base, rule_proposal(draft, rule), user=None, reason=reason, source=source)
        except Mistake as mistake:
            raise Refusal(str(mistake), f"  {rule}", f"  {' ' * mistake.position}^") from None
        self.stdout.write(parse_rule(rule, draft.vocabulary).sentence())
