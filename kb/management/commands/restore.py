from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from kb.actions.backups import restore_backup
from kb.management.base import BayesideCommand


class Command(BayesideCommand):
    help = "Replace everything with a backup, after backing up what is there. The site can keep running."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, *, file: Path, **_: Any) -> None:
        for note in restore_backup(file):
            self.stderr.write(note)
        self.stdout.write(f"Restored {file}. Everyone has to log in again.")
