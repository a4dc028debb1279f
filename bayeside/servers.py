"""Web servers that share one socket. Each is a process, since Python's threads do not compute side by side."""

import multiprocessing
import os
import signal
import socket
import threading
import time
from multiprocessing.connection import Connection, wait
from typing import Any

from django.conf import settings
from waitress import create_server


def server_on(listening: socket.socket, proxy: str) -> Any:
    # In a new process, only this import sets Django up.
    from bayeside.wsgi import application
    from kb.files.table import LARGEST_FILE
    from kb.warming import warm_up

    warm_up()
    behind_proxy = {"trusted_proxy": proxy, "trusted_proxy_headers": "x-forwarded-for x-forwarded-proto"}
    return create_server(
        application,
        sockets=[listening],
        threads=8,
        connection_limit=500,  # a browser keeps several open
        max_request_body_size=LARGEST_FILE + 2**20,
        **(behind_proxy if settings.PUBLIC_ADDRESS else {}),
    )


def keep_a_server(listening: socket.socket, proxy: str) -> threading.Event:
    """In another process, which is started again if it stops. The event is set once it has tried to start."""
    started, processes = threading.Event(), multiprocessing.get_context("spawn")

    def keep() -> None:
        while True:
            ours, theirs = processes.Pipe(duplex=False)
            process = processes.Process(target=_serve, args=[listening, proxy, theirs], daemon=True)
            with ours:
                try:
                    with theirs:
                        process.start()
                    wait([ours])  # until it is ready, or has stopped
                finally:
                    started.set()
                process.join()
            time.sleep(1)

    threading.Thread(target=keep, daemon=True).start()
    return started


def _serve(listening: socket.socket, proxy: str, ready: Connection) -> None:
    def leave_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()  # which returns also when that is killed
            os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=leave_with_parent, daemon=True).start()
    server = server_on(listening, proxy)
    ready.send(True)
    server.run()
