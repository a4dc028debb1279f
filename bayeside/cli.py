"""The `bayeside` command."""

import io
import os
import sys

from bayeside import VERSION


def _commands() -> str:
    """Django's own list would bury ours among forty that users have no need of."""
    import django
    from django.core.management import get_commands, load_command_class

    django.setup()
    own = {name: load_command_class(app, name).help for name, app in sorted(get_commands().items()) if app == "kb"}
    own |= {"migrate": "Set up an empty installation.", "changepassword": "Set a person's password."}
    listed = "\n".join(f"  {name:16}{text}" for name, text in own.items())
    return f"Bayeside's commands. Add --help to one for its options.\n\n{listed}"


def main() -> None:
    if sys.argv[1:] in (["--version"], ["version"]):
        print(VERSION)
        return
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "bayeside.settings")
    try:
        from django.core.management import execute_from_command_line
    except ImportError:
        sys.exit("Bayeside's libraries are not installed for this Python. Use `python3 run.py` instead.")
    if sys.argv[1:] in ([], ["--help"], ["-h"], ["help"]):
        print(_commands())
        return
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # results are files, whatever the terminal's locale
    try:
        execute_from_command_line()
    except KeyboardInterrupt:
        sys.exit(130)
