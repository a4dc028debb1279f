import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection

import pytest
from waitress import create_server

from kb.management.sharing import SharingChannel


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
