import os
import secrets
import socket
import subprocess
import sys
import threading
import time
from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.contrib.auth.models import Group, User
from django.core.management import call_command
from django.db import connection, transaction

from bayeside.servers import keep_a_server, server_on
from inference.errors import Refusal
from kb.actions.backups import upgrade
from kb.databases import starting_alone
from kb.management.base import BayesideCommand
from kb.roles import ADMINISTRATOR

LOOPBACK = "127.0.0.1"


class Command(BayesideCommand):
    help = "Run the site and its workers. On first use, load the examples and make a login."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--port", type=int, default=8000)
        parser.add_argument("--host", default=LOOPBACK, help="the address to listen on, if the proxy is elsewhere")
        parser.add_argument("--proxy", default=LOOPBACK, help="the address of the proxy that serves HTTPS")
        parser.add_argument("--servers", type=int, default=2, metavar="N", help="processes that answer requests")
        parser.add_argument("--workers", type=int, default=2, metavar="N", help="0 if they run elsewhere")

    def handle(self, *, port: int, host: str, proxy: str, servers: int, workers: int, **_: Any) -> None:
        public = settings.PUBLIC_ADDRESS
        if host != LOOPBACK and not public:
            raise Refusal("Patients' data leaves this machine only over HTTPS. Set BAYESIDE_URL, and use a proxy.")
        try:
            listening = socket.create_server((host, port))
        except (OSError, OverflowError) as error:
            raise Refusal(f"Cannot listen on {host}, port {port} ({error}). Choose another with --port.") from None
        with starting_alone():
            self._set_up()
        others = [keep_a_server(listening, proxy) for _ in range(servers - 1)]
        server = server_on(listening, proxy)
        for number in range(workers):
            threading.Thread(target=_keep_a_worker, args=[["--quick"] * (number % 2)], daemon=True).start()
        for ready in others:
            ready.wait()  # a browser stays with the server that it reached first
        address = f"http://{host}:{server.effective_port}/"
        address = f"{public.geturl()}/ (its proxy goes to {address})" if public else address
        data = f"its data in {settings.HOME}" if connection.vendor == "sqlite" else "its data in PostgreSQL"
        self.stdout.write(f"Bayeside is at {address} with {data}")
        self.stdout.flush()
        server.run()

    def _set_up(self) -> None:
        if before := upgrade():
            self.stderr.write(f"The database was upgraded. As it was before, it is kept in {before}.")
        if not User.objects.exists():
            call_command("examples", stdout=self.stderr)
            self.stdout.write(f"Log in as admin, with the password {_make_login()}")
            self.stdout.write("It is shown only this once. The command `changepassword admin` sets another.")


@transaction.atomic
def _make_login() -> str:
    password = secrets.token_urlsafe(12)
    User.objects.create_user("admin", password=password).groups.add(Group.objects.get(name=ADMINISTRATOR))
    return password


def _keep_a_worker(options: list[str]) -> None:
    """In its own process, so that learning never slows a page down."""
    command = [sys.executable, "-P", "-m", "bayeside", "worker", "--child", *options]
    paths = [str(settings.PACKAGE.parent), *filter(None, [os.environ.get("PYTHONPATH")])]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(paths)}
    while True:
        # In its own process group too, so that Ctrl+C ends it quietly, by closing its pipe.
        with subprocess.Popen(command, stdin=subprocess.PIPE, env=environment, process_group=0) as worker:
            worker.wait()
        time.sleep(1)
