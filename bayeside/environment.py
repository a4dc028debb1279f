"""The environment variables. One that is malformed stops start-up, and is named."""

import os
import sys
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from urllib.parse import SplitResult, urlsplit

import dj_database_url
from platformdirs import user_data_path


def home_folder() -> Path:
    home = Path(os.environ.get("BAYESIDE_HOME") or user_data_path("bayeside")).expanduser().resolve()
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        sys.exit(f"BAYESIDE_HOME: cannot use {home} as a folder: {error.strerror}.")
    return home


def database(home: Path) -> dict[str, Any]:
    try:
        given: dict[str, Any] = dict(dj_database_url.config() if os.environ.get("DATABASE_URL") else {})
    except ValueError:
        sys.exit("DATABASE_URL is not a database address. It looks like postgres://user:password@host/name.")
    found: dict[str, Any] = {"ENGINE": "django.db.backends.sqlite3", "NAME": home / "bayeside.sqlite3"} | given
    if found["ENGINE"] == "django.db.backends.sqlite3":
        with suppress(OSError):  # it is there already, or connecting will say why it cannot be
            Path(found["NAME"]).touch(mode=0o600, exist_ok=False)
        # Readers never wait for a writer, and writers queue instead of failing half-way.
        found["OPTIONS"] = {"init_command": "PRAGMA journal_mode=WAL", "transaction_mode": "IMMEDIATE", "timeout": 120}
    elif found["ENGINE"] != "django.db.backends.postgresql":
        sys.exit("DATABASE_URL must name a PostgreSQL or SQLite database.")
    elif not find_spec("psycopg"):
        sys.exit(f"PostgreSQL needs its driver: {sys.executable} -m pip install 'psycopg[binary]'")
    return found | {"CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}


def public_address() -> SplitResult | None:
    """Where people reach the site, if that is not this machine's own loopback."""
    if not (given := os.environ.get("BAYESIDE_URL")):
        return None
    try:
        address = urlsplit(given.rstrip("/").lower())
        if address.hostname and address.port != 0 and address.geturl() == f"https://{address.netloc}":
            return address
    except ValueError:
        pass
    sys.exit("BAYESIDE_URL must be an HTTPS address with no path, such as https://bayeside.example.org.")
