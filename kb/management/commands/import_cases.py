from argparse import ArgumentParser, BooleanOptionalAction
from pathlib import Path
from typing import Any

from inference.errors import Refusal
from kb.actions.importing import import_cases
from kb.management.base import BayesideCommand, file_data
from kb.management.file_options import add_file_options, chosen
from kb.models import KnowledgeBase
from kb.snapshots import find_kb


class Command(BayesideCommand):
    help = "Import a case file: all of it, or none of it."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("kb")
        parser.add_argument("file", type=Path)
        parser.add_argument("--create", action="store_true", help="make the knowledge base and whatever it lacks")
        parser.add_argument("--exclusive", action=BooleanOptionalAction, help="whether diagnoses exclude each other")
        parser.add_argument("--empty-diagnoses", choices=["none", "unknown"], help="what an empty diagnoses cell means")
        parser.add_argument("--commas", action="store_true", help="commas separate diagnoses too")
        add_file_options(parser)
        parser.add_argument("--dry-run", action="store_true", help="say what would happen, and write nothing")

    def handle(self, *, kb: str, file: Path, create: bool, dry_run: bool, **options: Any) -> None:
        try:
            base = find_kb(kb)
        except Refusal as refusal:
            if not create:
                raise Refusal(f"{refusal} Add --create to make it from the file.") from None
            base = KnowledgeBase(code=kb, name=kb)
        said = {
            "exclusive": options["exclusive"],
            "empty_means": options["empty_diagnoses"] or "",
            "commas": options["commas"],
        }
        choices, progress = chosen(options, create=create, **said), self.progress("Importing")
        imported = import_cases(
            base, file_data(file), file.name, user=None, choices=choices, dry_run=dry_run, progress=progress
        )
        for note in imported.notes + imported.warnings:
            self.stderr.write(note)
        self.stdout.write(f"Cases: {imported}.{' Nothing was written.' if dry_run else ''}")
