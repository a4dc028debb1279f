"""The set-up that docs/deployment.md describes."""

import re
import signal
import socket
from urllib.parse import urlsplit

import pytest
import requests

from tests.installation import ROOT, Visitor, eventually

HTTPS = {"BAYESIDE_URL": "https://bayeside.example.org"}


def test_djangos_deployment_check_is_clean(installation):
    assert "no issues (0 silenced)" in installation.elsewhere(**HTTPS).command(
        "check", "--deploy", "--fail-level", "WARNING"
    )


@pytest.mark.parametrize(("proxy", "status"), [("127.0.0.1", 200), ("10.1.2.3", 301)])
def test_only_the_proxy_can_say_that_a_request_came_by_https(installation, proxy, status):
    headers = {"Host": "bayeside.example.org", "X-Forwarded-Proto": "https"}
    behind_proxy = installation.with_login().elsewhere(**HTTPS)
    with behind_proxy.serving("--workers", 0, "--proxy", proxy) as server, requests.Session() as session:
        session.trust_env = False
        response = session.get(f"{server.address}/admin/login/", headers=headers, allow_redirects=False, timeout=60)
    assert response.status_code == status
    assert ("Secure" in response.headers.get("Set-Cookie", "")) == (status == 200)


def test_a_second_server_answers_while_the_first_is_busy_and_ends_with_it(installation):
    with installation.with_login().serving("--workers", 0) as server:
        visitor = Visitor(server.address)
        visitor.close()
        server.process.send_signal(signal.SIGSTOP)
        assert visitor.get("/admin/").url.endswith("/admin/")  # still logged in

    def is_closed():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", urlsplit(server.address).port)) != 0

    assert eventually(is_closed)


@pytest.mark.parametrize(
    ("variables", "words", "message"),
    [
        ({"BAYESIDE_URL": "http://bayeside.example.org"}, ["check"], "BAYESIDE_URL must be an HTTPS address"),
        ({"DATABASE_URL": "mysql://db/name"}, ["check"], "must name a PostgreSQL or SQLite"),
        ({}, ["serve", "--host", "0.0.0.0"], "only over HTTPS"),
        ({}, ["serve", "--servers", "0"], "1 or more"),
        ({}, ["backup"], "nothing to back up"),
    ],
)
def test_a_wrong_set_up_is_named(installation, variables, words, message):
    with pytest.raises(AssertionError, match=message):
        installation.elsewhere(**variables).command(*words)


def test_help_lists_the_commands_that_the_manual_does(installation):
    listed = re.findall(r"^  (\w+)", installation.command("--help"), re.MULTILINE)
    rows = re.findall(r"^\| (`.*?`) \|", (ROOT / "docs/command-line.md").read_text(), re.MULTILINE)
    assert sorted(listed) == sorted(re.findall(r"`(\w+)", " ".join(rows)))
