"""The `bayeside` command."""

import io
import os
import sys

from bayeside import VERSION


def main() -> None:
    if sys.argv[1:] in (["--version"], ["version"]):
        print(VERSION)
        return
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "bayeside.settings")
    try:
        from django.core.management import execute_from_command_line
    except ImportError:
        sys.exit("Bayeside's libraries are not installed for this Python. Use `python3 run.py` instead.")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # results are files, whatever the terminal's locale
    try:
        execute_from_command_line()
    except KeyboardInterrupt:
        sys.exit(130)
