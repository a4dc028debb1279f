import logging
import os
import time
from argparse import SUPPRESS, ArgumentParser
from typing import Any

from django.db import Error, connection

from kb import jobs
from kb.management.base import BayesideCommand
from kb.management.children import leave_with_parent
from kb.models import Job

IDLE_SECONDS = 0.1
TIDYING_SECONDS = 60
logger = logging.getLogger(__name__)


class Command(BayesideCommand):
    help = "Import, learn and evaluate in the background. `serve` runs two of these."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--quick", action="store_true", help="leave cross-validation, the longest job, to another")
        parser.add_argument("--child", action="store_true", help=SUPPRESS)

    def handle(self, *, quick: bool, child: bool, **_: Any) -> None:
        if child:
            leave_with_parent()
        if hasattr(os, "nice"):
            os.nice(10)  # a clinician's page comes first
        kinds = [kind for kind in jobs.WORK if not (quick and kind == Job.Kind.VALIDATE)]
        next_tidying = time.monotonic()
        while True:
            try:
                if time.monotonic() >= next_tidying:
                    jobs.forget_old_uploads()
                    next_tidying = time.monotonic() + TIDYING_SECONDS
                if not jobs.run_next(kinds):
                    time.sleep(IDLE_SECONDS)
            except Error as error:
                logger.error("The worker is waiting for the database to be reachable and migrated: %s", error)
                connection.close()
                time.sleep(2)
