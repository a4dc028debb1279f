"""The processes that `serve` starts beside its own, and that end with it."""

import os
import subprocess
import sys
import threading
import time

from django.conf import settings

from kb.management.cores import keep_to


def keep_running(*words: str, cores: list[int], inherits_socket: bool = False) -> threading.Event:
    """A command, started again whenever it stops. The event is set once it has printed a line, or stopped."""
    command, has_spoken = [sys.executable, "-P", "-m", "bayeside", *words], threading.Event()
    paths = [str(settings.PACKAGE.parent), *filter(None, [os.environ.get("PYTHONPATH")])]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(paths)}

    def keep() -> None:
        keep_to(cores)
        while True:
            with subprocess.Popen(
                command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env=environment,
                close_fds=not inherits_socket,
                process_group=0,  # so that Ctrl+C ends it quietly, by closing its pipe
            ) as child:
                for _ in child.stdout or ():
                    has_spoken.set()
                child.wait()
            has_spoken.set()
            time.sleep(1)

    threading.Thread(target=keep, daemon=True).start()
    return has_spoken


def leave_with_parent() -> None:
    def watch() -> None:
        # The pipe closes however the parent ends, also when it is killed.
        os.read(sys.stdin.fileno(), 1)
        os._exit(0)

    threading.Thread(target=watch, daemon=True).start()
