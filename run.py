#!/usr/bin/env python3
"""Set Bayeside up in `.venv`, and run it.

python3 run.py [--port N]   serve the site
python3 run.py test [ARGS]  run the tests
python3 run.py COMMAND ...  run any other command
"""

import os
import subprocess
import sys
import venv
from pathlib import Path
from platform import python_version

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def install(requirements: str) -> None:
    wanted = "".join(path.read_text(encoding="utf-8") for path in sorted(ROOT.glob("requirements*.txt")))
    installed = VENV / f"installed-{requirements}"
    if PYTHON.exists() and installed.exists() and installed.read_text(encoding="utf-8") == wanted:
        return
    print(f"Installing {requirements} into {VENV.name} ...", file=sys.stderr)
    settings = VENV / "pyvenv.cfg"
    by_another_python = (
        settings.exists() and f"version = {python_version()}" not in settings.read_text("utf-8").splitlines()
    )
    venv.create(VENV, clear=by_another_python, with_pip=True, symlinks=os.name != "nt")
    pip = [str(PYTHON), "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    if subprocess.call([*pip, "-r", str(ROOT / requirements)], stdout=sys.stderr):
        sys.exit("The installation failed; pip's reason is above.")
    installed.write_text(wanted, encoding="utf-8")


def main(words: list[str]) -> None:
    if sys.version_info < (3, 14):  # noqa: UP036  (this script is the one that meets older Pythons)
        sys.exit("Bayeside needs Python 3.14 or newer.")
    if words[:1] == ["test"]:
        install("requirements-dev.txt")
        os.chdir(ROOT)
        command = [str(PYTHON), "-m", "pytest", *words[1:]]
    else:
        install("requirements.txt")
        named = words if words and not words[0].startswith("-") else ["serve", *words]
        command = [str(PYTHON), str(ROOT / "manage.py"), *named]
    if os.name == "nt":
        sys.exit(subprocess.call(command))
    os.execv(PYTHON, command)


if __name__ == "__main__":
    main(sys.argv[1:])
