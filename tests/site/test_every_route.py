"""What must hold on every route. A new one fails here until `routes.py` says who may use it."""

import csv
import io
import re
from contextlib import contextmanager

from django.contrib.auth.models import User
from django.db import connection, transaction
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import get_resolver, resolve
from openpyxl import load_workbook

from consult.models import Token
from kb.actions.documents import import_document
from kb.actions.publishing import publish
from kb.views.files import MODELS
from tests.site.furnished import blanks_in_addresses, furnish
from tests.site.routes import ANYONE, FILES, VISITS, send

PEOPLE = {
    "no role": [],
    "held-out access alone": ["Held-out access"],
    "clinician": ["Clinician"],
    "expert": ["Expert"],
    "engineer": ["Knowledge engineer"],
    "engineer with held-out access": ["Knowledge engineer", "Held-out access"],
    "administrator": ["Administrator"],
}


def routes(patterns, before=""):
    for one in patterns:
        route = before + str(one.pattern)
        yield from routes(one.url_patterns, route) if hasattr(one, "url_patterns") else [route]


def browser_of(user):
    client = Client(headers={"Authorization": f"Bearer {Token.issue(user, 'test')}"})
    client.force_login(user)
    return client


@contextmanager
def undone(client):
    """Gives the statements that were run."""
    cookies = client.cookies.output(header="")
    with transaction.atomic(), CaptureQueriesContext(connection) as queries:
        yield queries
        transaction.set_rollback(True)
    for cookie in cookies.splitlines():
        client.cookies.load(cookie)


def is_refusal(response):
    """The admin sends whoever may not see a row to the home page, as if there were none."""
    led_to = response.headers.get("Location", "")
    is_hidden_row = led_to == "/admin/" and re.search(r"/\d+/\w+/$", response.request["PATH_INFO"])
    return bool(response.status_code in (401, 403, 404) or led_to.startswith("/admin/login/?next") or is_hidden_row)


def test_every_route_lets_in_whom_it_should_and_nobody_else(clinic, person):
    assert {visit.route for visit in VISITS} == set(routes(get_resolver().url_patterns))
    assert {*FILES, "cases"} == set(MODELS)
    furnish(clinic, "Text")
    blanks, wrong = blanks_in_addresses(clinic), []
    clients = {"stranger": Client()} | {name: browser_of(person(*roles)) for name, roles in PEOPLE.items()}
    clients["superuser"] = browser_of(User.objects.create_superuser("root"))
    assert set(clients) == ANYONE
    for visit in VISITS:
        assert resolve(visit.address.format(**blanks).partition("?")[0]).route == visit.route.replace("^", "")
        for name, client in clients.items():
            is_allowed = name in visit.allowed
            # Whoever is kept out also tries a post, which must change nothing.
            for posted in [None] if is_allowed or visit.posted is not None else [None, {"post": "yes"}]:
                with undone(client) as queries:
                    response = send(client, visit, blanks, posted)
                writes = [q for q in queries if re.match(r'(INSERT INTO|UPDATE|DELETE FROM) "(?!django_s)', q["sql"])]
                is_out = (is_refusal(response) or response.status_code == 405) and not writes
                if not (response.status_code < 400 and not is_refusal(response) if is_allowed else is_out):
                    wrong.append((visit.address, name, posted, response.status_code))
    assert not wrong


def test_text_stays_text_on_every_page_and_in_every_export(clinic):
    text = """=1+1"'><ouch x-init=1>&ouch;"""
    client, blanks, shown = browser_of(furnish(clinic, text)), blanks_in_addresses(clinic), 0
    for visit in VISITS:
        with undone(client):
            response = send(client, visit, blanks)
            response = client.get(response.url) if response.status_code == 302 else response
        kind = response["Content-Type"]
        assert "default-src 'self'" in response["Content-Security-Policy"]
        if "html" in kind or visit.route.endswith("result/"):
            html = response.text if "html" in kind else response.json()["html"]
            assert not re.search(r"""<ouch|&ouch|1"'|&amp;lt;ouch""", html, re.IGNORECASE), visit.address
            shown += "&lt;ouch" in html
        elif "csv" in kind:
            cells = [cell for row in csv.reader(io.StringIO(response.content.decode("utf-8-sig"))) for cell in row]
            assert not [cell for cell in cells if cell.startswith("=")], visit.address
        elif "sheet" in kind:
            sheets = load_workbook(io.BytesIO(response.content))
            assert not [c for sheet in sheets for row in sheet for c in row if c.data_type == "f"], visit.address
    assert shown > 60


def test_no_page_makes_more_queries_when_it_has_more_rows(clinic):
    def counts():
        blanks, found = blanks_in_addresses(clinic), {}
        for visit in VISITS:
            for _ in range(2):  # the first fills the caches
                with undone(client) as queries:
                    send(client, visit, blanks)
                found[visit.address] = len(queries)
        return found

    client = browser_of(furnish(clinic, "Text"))
    few = counts()
    for number in (2, 3, 4):
        furnish(clinic, "Text", number)
    for code in ("second", "third"):
        publish(import_document(clinic.live.document.encode(), user=None, code=code), user=None)
    assert {address: (few[address], many) for address, many in counts().items() if many > few[address]} == {}
