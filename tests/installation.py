"""A real installation in a scratch folder: its commands, its server, and people who visit it."""

import os
import re
import shlex
import subprocess
import sys
import time
import uuid
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import psycopg
import requests

ROOT = Path(__file__).resolve().parents[1]
POSTGRESQL = os.environ.get("BAYESIDE_TEST_DATABASE_URL", "")
# Another, such as that of an installed wheel, can be put to the same tests.
COMMAND = shlex.split(os.environ.get("BAYESIDE_TEST_COMMAND", "")) or [sys.executable, ROOT / "manage.py"]
PASSWORD = "a long made-up phrase"
_MAKE_LOGIN = f"""
from django.contrib.auth.models import Group, User
User.objects.create_user("admin", password={PASSWORD!r}).groups.add(Group.objects.get(name="Administrator"))
"""
_KILLED_AFTER = """
import os, pkgutil, signal, sys, django
django.setup()
owner, _, name = sys.argv.pop(1).rpartition(".")
owner = pkgutil.resolve_name(owner)
step = getattr(owner, name)
setattr(owner, name, lambda *a, **k: (step(*a, **k), os.kill(os.getpid(), signal.SIGKILL)))
from bayeside.cli import main
main()
"""


@dataclass
class Server:
    process: subprocess.Popen
    address: str
    printed: str


@dataclass
class Installation:
    folder: Path
    environment: dict

    def command(self, *words):
        done = subprocess.run([*COMMAND, *map(str, words)], capture_output=True, **self._options())
        assert done.returncode == 0, done.stderr
        self.messages = done.stderr
        return done.stdout

    def shown(self, expression):
        """An expression over the models, as Python prints it."""
        return self.command("shell", "-v0", "-c", f"print({expression})").strip()

    def with_login(self):
        """So that `serve` loads no examples."""
        self.command("migrate")
        self.command("shell", "-c", _MAKE_LOGIN)
        return self

    def elsewhere(self, **variables):
        return Installation(self.folder, self.environment | variables)

    def start(self, *words, killed_after=""):
        """`killed_after` names a function. The process is killed as that returns."""
        if not killed_after:
            return subprocess.Popen([*COMMAND, *map(str, words)], stdout=subprocess.PIPE, **self._options())
        command = [sys.executable, "-c", _KILLED_AFTER, killed_after, *map(str, words)]
        return subprocess.Popen(command, stdout=subprocess.PIPE, **self._options() | {"cwd": ROOT})

    @contextmanager
    def serving(self, *options, killed_after=""):
        with self.start("serve", "--port", "0", *options, killed_after=killed_after) as process:
            try:
                printed = ""
                while "Bayeside is at" not in printed:
                    printed += (line := process.stdout.readline())
                    assert line, "The server did not start."
                yield Server(process, re.search(r"http://[^/]+", printed)[0], printed)
            finally:
                process.kill()

    def _options(self):
        return {"env": self.environment, "cwd": self.folder, "text": True}


@contextmanager
def new_installation(folder, postgresql=POSTGRESQL):
    own = {"BAYESIDE_HOME": str(folder / "home"), "DJANGO_SETTINGS_MODULE": "bayeside.settings", "DATABASE_URL": ""}
    if not postgresql:
        yield Installation(folder, os.environ | own)
        return
    name = f"test_{uuid.uuid4().hex}"
    with psycopg.connect(postgresql, autocommit=True) as server:
        server.execute(f"CREATE DATABASE {name}")
        try:
            yield Installation(folder, os.environ | own | {"DATABASE_URL": f"{postgresql.rpartition('/')[0]}/{name}"})
        finally:
            server.execute(f"DROP DATABASE {name} WITH (FORCE)")


class Visitor(requests.Session):
    """The administrator, logged in. `address` can be changed, as a load balancer would."""

    def __init__(self, address):
        super().__init__()
        self.address, self.trust_env = address, False
        self.get("/admin/login/")
        assert self.post("/admin/login/", {"username": "admin", "password": PASSWORD}).url.endswith("/admin/")

    def request(self, method, url, **options):
        headers = {"X-CSRFToken": self.cookies.get("csrftoken", "")}
        return super().request(method, self.address + url, headers=headers, timeout=60, **options)

    def confirm_import(self, kb, text):
        address = f"/kb/{kb}/import/cases/"
        upload = self.post(address, files={"file": ("more.csv", text)}).url.split("/")[-2]
        self.post(address, {"upload": upload, "confirm": ""})


def eventually(is_so):
    for _ in range(600):
        if is_so():
            return True
        time.sleep(0.2)
    return False
