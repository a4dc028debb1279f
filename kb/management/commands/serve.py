import secrets
import subprocess
import sys
import threading
import time
from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.contrib.auth.models import Group, User
from django.core.management import call_command
from django.core.wsgi import get_wsgi_application
from django.db import transaction
from django.urls import reverse
from waitress import create_server

from inference.errors import Refusal
from kb.files.table import LARGEST_FILE
from kb.management.base import BayesideCommand
from kb.roles import ADMINISTRATOR


class Command(BayesideCommand):
    help = "Run the site and its worker. On first use, load the examples and make a login."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--port", type=int, default=8000)

    def handle(self, *, port: int, **_: Any) -> None:
        try:
            server = create_server(
                get_wsgi_application(),
                host="127.0.0.1",
                port=port,
                threads=8,
                max_request_body_size=LARGEST_FILE + 2**20,
            )
        except (OSError, ValueError, OverflowError) as error:
            raise Refusal(f"Cannot listen on port {port} ({error}). Choose another with --port.") from None
        call_command("migrate", verbosity=0)
        if not User.objects.exists():
            call_command("examples", stdout=self.stderr)
            self.stdout.write(f"Log in as admin, with the password {_make_login()}")
            self.stdout.write("It is shown only this once. The command `changepassword admin` sets another.")
        threading.Thread(target=_keep_a_worker, daemon=True).start()
        reverse("admin:index")  # loads every page's code now, rather than during the first visit
        self.stdout.write(f"Bayeside is at http://127.0.0.1:{server.effective_port}/ with its data in {settings.HOME}")
        self.stdout.flush()
        server.run()


@transaction.atomic
def _make_login() -> str:
    password = secrets.token_urlsafe(12)
    User.objects.create_user("admin", password=password).groups.add(Group.objects.get(name=ADMINISTRATOR))
    return password


def _keep_a_worker() -> None:
    """In its own process, so that learning never slows a page down."""
    command = [sys.executable, "-m", "bayeside", "worker", "--child"]
    while True:
        # In its own session too, so that Ctrl+C ends it quietly, by closing its pipe.
        with subprocess.Popen(
            command, stdin=subprocess.PIPE, cwd=settings.PACKAGE.parent, start_new_session=True
        ) as worker:
            worker.wait()
        time.sleep(1)
