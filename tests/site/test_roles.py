from datetime import timedelta

import pytest
from axes.models import AccessAttempt
from django.contrib.auth.models import Group, User
from django.contrib.sessions.backends.db import SessionStore
from django.contrib.sessions.models import Session
from django.core.exceptions import PermissionDenied
from django.test import Client
from django.utils import timezone

from kb.actions.publishing import publish
from kb.roles import ROLES
from tests.site.helpers import add_rule, work


@pytest.fixture
def live(clinic, command):
    command("snapshot", "clinic")
    command("publish", "clinic", 1)
    work()
    return clinic


def test_every_role_is_a_group(db):
    assert set(Group.objects.values_list("name", flat=True)) == set(ROLES)


def test_the_actions_check_permission_themselves(live, person):
    with pytest.raises(PermissionDenied):
        add_rule(live, "if fever then exclude ra", person("Clinician"))
    with pytest.raises(PermissionDenied):
        publish(live.snapshots.get(), user=person("Expert"))


def test_held_out_rows_take_their_own_permission(live, visitor):
    case = live.cases.filter(case_set="held-out").first()
    engineer, trusted = visitor("Knowledge engineer"), visitor("Knowledge engineer", "Held-out access")
    for address in ("/admin/kb/case/?kb=clinic", "/kb/clinic/export/cases.csv", f"/admin/kb/case/{case.pk}/change/"):
        assert case.case_id in trusted.get(address).text
        assert case.case_id not in engineer.get(address, follow=True).text


def test_a_clinician_logs_in_and_lands_on_consult(live, person, client):
    user = person("Clinician")
    user.set_password("a long phrase")
    user.save()
    response = client.post("/admin/login/", {"username": user.username, "password": "a long phrase"}, follow=True)
    assert response.request["PATH_INFO"] == "/consult/"


def test_a_clinician_cannot_consult_an_unpublished_snapshot(live, visitor, command):
    command("snapshot", "clinic")
    clinician = visitor("Clinician")
    assert [clinician.post(f"/consult/clinic/{number}/result/").status_code for number in (1, 2)] == [200, 404]


def log_in(client, name, password, address="10.0.0.1"):
    return client.post("/admin/login/", {"username": name, "password": password}, REMOTE_ADDR=address).status_code


def answer_status(client, number=1):
    return client.post(f"/consult/clinic/{number}/result/").status_code


def test_a_change_of_roles_holds_from_the_very_next_request(live, person, client, command):
    command("snapshot", "clinic")
    client.force_login(user := person("Clinician"))
    person("Administrator")  # whose roles are nobody else's
    assert (answer_status(client), answer_status(client, 2)) == (200, 404)
    user.groups.add(*Group.objects.filter(name__in=["Knowledge engineer", "Held-out access"]))
    assert answer_status(client, 2) == 200
    assert client.get("/kb/clinic/snapshots/1/predictions.csv").status_code == 200
    user.groups.clear()
    assert answer_status(client) == 403


@pytest.mark.parametrize(
    "end",
    [
        lambda: Session.objects.update(expire_date=timezone.now() - timedelta(seconds=1)),
        lambda: Session.objects.all().delete(),
        lambda: User.objects.update(is_active=False),
        lambda: User.objects.update(password="another"),
        lambda: User.objects.all().delete(),
    ],
    ids=["expired", "logged out", "deactivated", "new password", "deleted"],
)
def test_a_login_that_has_ended_opens_nothing(live, visitor, end):
    clinician = visitor("Clinician")
    assert answer_status(clinician) == 200
    end()
    assert answer_status(clinician) == 302


def test_a_login_reads_as_djangos_own_store_reads_it(visitor):
    session = visitor("Clinician").session
    assert session.load() == SessionStore(session.session_key).load() != {}


def test_repeated_failed_logins_lock_that_name_out_on_that_computer_for_a_while(person, client):
    user, colleague = person("Clinician"), person("Clinician")
    for one in (user, colleague):
        one.set_password("a long phrase")
        one.save()
    assert [log_in(client, user.username + " " * at, "a guess") for at in range(5)] == [200] * 4 + [429]
    assert log_in(client, user.username, "a long phrase") == 429
    assert "_auth_user_id" not in client.session
    assert log_in(Client(), colleague.username, "a long phrase") == 302
    assert log_in(Client(), user.username, "a long phrase", "10.0.0.2") == 302
    AccessAttempt.objects.update(attempt_time=timezone.now() - timedelta(minutes=16))
    assert log_in(client, user.username, "a long phrase") == 302


def test_a_nul_character_is_refused_wherever_it_is_typed(live, visitor):
    expert = visitor("Expert")
    assert expert.post("/kb/clinic/snapshots/take/", {"note": "a\0b"}).status_code == 400
    assert expert.get("/admin/kb/finding/?kb=a%00").status_code == 400
