import secrets
import socket
from argparse import SUPPRESS, ArgumentParser
from typing import Any

from django.conf import settings
from django.contrib.auth.models import Group, User
from django.core.management import call_command
from django.db import connection, transaction
from waitress import create_server

from inference.errors import Refusal
from kb.actions.backups import upgrade
from kb.databases import starting_alone
from kb.files.table import LARGEST_FILE
from kb.management.base import BayesideCommand
from kb.management.children import keep_running, leave_with_parent
from kb.management.cores import keep_to, shares, usable_cores
from kb.management.sharing import SharingChannel
from kb.roles import ADMINISTRATOR
from kb.warming import warm_up

LOOPBACK = "127.0.0.1"


class Command(BayesideCommand):
    help = "Run the site and its workers. On first use, load the examples and make a login."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--port", type=int, default=8000)
        parser.add_argument("--host", default=LOOPBACK, help="the address to listen on, if the proxy is elsewhere")
        parser.add_argument("--proxy", default=LOOPBACK, help="the address of the proxy that serves HTTPS")
        parser.add_argument("--servers", type=int, default=2, metavar="N", help="processes that answer requests")
        parser.add_argument("--workers", type=int, default=2, metavar="N", help="0 if they run elsewhere")
        parser.add_argument("--child", type=int, help=SUPPRESS)  # the socket that it inherits

    def handle(self, *, port: int, host: str, proxy: str, servers: int, workers: int, **options: Any) -> None:
        if options["child"] is not None:
            _serve_as_child(socket.socket(fileno=options["child"]), proxy)
            return
        public = settings.PUBLIC_ADDRESS
        if servers < 1 or workers < 0:
            raise Refusal("--servers must be 1 or more, and --workers 0 or more.")
        if host != LOOPBACK and not public:
            raise Refusal("Patients' data leaves this machine only over HTTPS. Set BAYESIDE_URL, and use a proxy.")
        try:
            listening = socket.create_server((host, port))
        except (OSError, OverflowError) as error:
            raise Refusal(f"Cannot listen on {host}, port {port} ({error}). Choose another with --port.") from None
        with starting_alone():
            self._set_up()
        # Each in a process of its own, since Python's threads do not compute side by side.
        listening.set_inheritable(True)
        another = ["serve", "--proxy", proxy, "--child", str(listening.fileno())]
        own, *theirs = shares(cores := usable_cores(), servers)
        others = [keep_running(*another, cores=share, inherits_socket=True) for share in theirs]
        keep_to(own)
        server = _server_on(listening, proxy)
        for number in range(workers):
            keep_running("worker", "--child", *["--quick"] * (number % 2), cores=cores)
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


def _server_on(listening: socket.socket, proxy: str) -> Any:
    from bayeside.wsgi import application  # which reads the database

    warm_up()
    behind_proxy = {"trusted_proxy": proxy, "trusted_proxy_headers": "x-forwarded-for x-forwarded-proto"}
    server = create_server(
        application,
        sockets=[listening],
        threads=8,
        connection_limit=500,  # a browser keeps several open
        recv_bytes=2**18,  # in the usual 8 KB pieces, a large file slows everyone else while it arrives
        max_request_body_size=LARGEST_FILE + 2**20,
        **(behind_proxy if settings.PUBLIC_ADDRESS else {}),
    )
    server.channel_class = SharingChannel
    return server


def _serve_as_child(listening: socket.socket, proxy: str) -> None:
    leave_with_parent()
    server = _server_on(listening, proxy)
    print("Ready", flush=True)
    server.run()


@transaction.atomic
def _make_login() -> str:
    password = secrets.token_urlsafe(12)
    User.objects.create_user("admin", password=password).groups.add(Group.objects.get(name=ADMINISTRATOR))
    return password
