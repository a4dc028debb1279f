from argparse import ArgumentParser
from typing import Any

from inference.errors import quoted, refuse_any
from kb.examples import EXAMPLES, load_example
from kb.management.base import BayesideCommand
from kb.models import KnowledgeBase


class Command(BayesideCommand):
    help = "Load example knowledge bases, each with a published snapshot."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("names", nargs="*", metavar="NAME", help=f"default: all of {', '.join(EXAMPLES)}")

    def handle(self, *, names: list[str], **_: Any) -> None:
        refuse_any(
            [f"There is no example {quoted(n)}. There are: {', '.join(EXAMPLES)}." for n in names if n not in EXAMPLES]
        )
        for name in names or EXAMPLES:
            if KnowledgeBase.objects.filter(code=name).exists():
                self.stderr.write(f"{name} is already there, and was left as it is.")
            else:
                load_example(name)
                self.stdout.write(f"Loaded the {name} example.")
