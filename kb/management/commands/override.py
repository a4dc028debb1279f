from argparse import ArgumentParser
from typing import Any

from evaluation.differences import described
from inference.errors import Refusal
from inference.reading import read_number
from kb.actions.edits import save_edits
from kb.learning import draft_knowledge
from kb.management.base import BayesideCommand
from kb.proposals import ratio_proposal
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
        base = find_kb(kb)
        knowledge = draft_knowledge(base, self.progress("Learning"))
        proposal = ratio_proposal(knowledge, finding, answer, diagnosis, read_number(ratio))
        save_edits(base, proposal, user=None, reason=reason, source=source)
        self.stdout.write("{}: {}.".format(*described(proposal.put[0], knowledge.authored)))
