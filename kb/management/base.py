"""What every command shares: results to standard output, and a user's mistake as a short message."""

import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError
from django.db import DatabaseError

from inference.errors import Refusal
from inference.progress import Progress
from kb.databases import is_behind
from kb.files.table import LARGEST_FILE


class BayesideCommand(BaseCommand):
    requires_system_checks = ()  # they load the whole admin, which a command does not need
    suppressed_base_arguments = {
        "--version",
        "--verbosity",
        "--settings",
        "--pythonpath",
        "--no-color",
        "--force-color",
    }

    def execute(self, *args: Any, **options: Any) -> Any:
        self.stderr.style_func = None
        try:
            return super().execute(*args, **options)
        except Refusal as refusal:
            raise CommandError(str(refusal)) from refusal
        except DatabaseError as error:
            raise CommandError(_database_problem(error)) from error
        except BrokenPipeError:
            # The reader, such as `head`, has had enough. Python must not try to flush to it again.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return None

    def progress(self, label: str) -> Progress:
        def show(done: float) -> None:
            if self.stderr.isatty():
                self.stderr.write(f"\r{label} {'#' * round(30 * done):.<30} {done:4.0%}", ending="\n" * (done >= 1))

        return show


def _database_problem(error: DatabaseError) -> str:
    with suppress(DatabaseError, Refusal):
        if is_behind():
            return "The database is not set up for this release. Run the `migrate` command."
    return f"The database did not do that: {error}"


def file_data(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            # One byte past the limit is enough for the reader to refuse it.
            return file.read(LARGEST_FILE + 1)
    except OSError as error:
        raise Refusal(f"Cannot read {path}: {error.strerror}.") from None
