"""The folder that holds an installation's state."""

import os
import secrets
import sys
import tempfile
from pathlib import Path

from platformdirs import user_data_path


def home_folder() -> Path:
    home = Path(os.environ.get("BAYESIDE_HOME") or user_data_path("bayeside")).expanduser().resolve()
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        sys.exit(f"BAYESIDE_HOME: cannot use {home} as a folder: {error.strerror}.")
    return home


def secret_key(home: Path) -> str:
    """Made on first use, and readable by its owner only."""
    path = home / "secret_key"
    if not path.exists():
        # Written aside and then moved, so that nobody ever reads half a key.
        with tempfile.NamedTemporaryFile("w", dir=home, delete=False) as file:
            file.write(secrets.token_urlsafe(50))
        Path(file.name).replace(path)
    return path.read_text()
