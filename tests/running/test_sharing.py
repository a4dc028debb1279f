import os
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path

import pytest
from waitress import create_server

from kb.management.cores import shares, usable_cores
from kb.management.sharing import SharingChannel
from tests.installation import eventually


@pytest.mark.parametrize(("at_once", "lets_go"), [(1, False), (2, False), (4, True)])
def test_only_a_busy_server_lets_browsers_go_and_it_answers_them_first(at_once, lets_go):
    together = threading.Barrier(at_once, timeout=60)

    def application(environ, start_response):
        together.wait()
        start_response("200 OK", [("Content-Length", "6")])
        return [b"answer"]

    def ask(_):
        with closing(HTTPConnection("127.0.0.1", server.effective_port, timeout=60)) as connection:
            connection.request("POST", "/", b"question")
            response = connection.getresponse()
            assert response.read() == b"answer"
            return response.will_close

    server = create_server(application, host="127.0.0.1", port=0, threads=at_once)
    server.channel_class = SharingChannel
    with closing(server), ThreadPoolExecutor(at_once) as browsers:
        asked = [browsers.submit(ask, turn) for turn in range(at_once)]
        while not all(one.done() for one in asked):
            server.asyncore.loop(0.01, map=server._map, count=1)
        server.task_dispatcher.shutdown()
    assert any(one.result() for one in asked) == lets_go


def test_cores_are_shared_out_only_if_there_are_enough():
    assert shares([2, 3, 6], 2) == [[2, 6], [3]]
    assert shares([0, 1], 3) == [[0, 1]] * 3


@pytest.mark.skipif(len(usable_cores()) < 2, reason="Needs Linux and two cores.")
def test_each_server_has_cores_of_its_own_and_a_worker_has_them_all(installation):
    with installation.with_login().serving("--workers", "1") as server:
        first = server.process.pid

        def children():
            return [
                int(pid) for file in Path(f"/proc/{first}").glob("task/*/children") for pid in file.read_text().split()
            ]

        assert eventually(lambda: len(children()) == 2)
        second, worker = sorted(map(os.sched_getaffinity, children()), key=len)
        assert worker == os.sched_getaffinity(0)
        assert os.sched_getaffinity(first) == worker - second != set()
