import logging
import os
import sys
import threading
import time
from argparse import SUPPRESS, ArgumentParser
from typing import Any

from django.db import DatabaseError, connection

from kb import jobs
from kb.management.base import BayesideCommand

IDLE_SECONDS = 0.1
logger = logging.getLogger(__name__)


class Command(BayesideCommand):
    help = "Learn and evaluate in the background. `serve` runs one of these."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--child", action="store_true", help=SUPPRESS)

    def handle(self, *, child: bool, **_: Any) -> None:
        if child:
            threading.Thread(target=_leave_with_parent, daemon=True).start()
        while True:
            try:
                if not jobs.run_next():
                    jobs.forget_old_uploads()
                    time.sleep(IDLE_SECONDS)
            except DatabaseError as error:
                logger.error("The worker cannot reach the database, and will try again: %s", error)
                connection.close()
                time.sleep(2)


def _leave_with_parent() -> None:
    # The pipe closes however the parent ends, also when it is killed.
    os.read(sys.stdin.fileno(), 1)
    os._exit(0)
