from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from kb.actions.backups import back_up
from kb.management.base import BayesideCommand


class Command(BayesideCommand):
    help = "Write everything to one file, and print its path. The site can keep running."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "file", type=Path, nargs="?", help="a folder, or a new file with an ending; default: BAYESIDE_HOME/backups"
        )

    def handle(self, *, file: Path | None, **_: Any) -> None:
        self.stdout.write(str(back_up(file)))
