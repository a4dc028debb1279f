import pytest
from django.contrib.auth.models import Group
from django.core.exceptions import PermissionDenied

from kb.actions.publishing import publish
from kb.roles import ROLES
from tests.site.helpers import add_rule, work

LADDER = ["Clinician", "Expert", "Knowledge engineer", "Administrator"]


@pytest.fixture
def live(clinic, command):
    command("snapshot", "clinic")
    command("publish", "clinic", 1)
    work()
    return clinic


def test_every_role_is_a_group(db):
    assert set(Group.objects.values_list("name", flat=True)) == set(ROLES)


def test_each_page_opens_from_its_role_upwards(live, visitor, client):
    least_role = {
        "/consult/": "Clinician",
        "/consult/clinic/": "Clinician",
        "/kb/clinic/": "Expert",
        "/kb/clinic/history/": "Expert",
        "/kb/clinic/weights/": "Expert",
        "/kb/clinic/literature/": "Expert",
        "/kb/clinic/literature/edit/": "Expert",
        "/kb/clinic/import/literature/": "Expert",
        "/kb/clinic/export/literature.csv": "Expert",
        "/kb/clinic/rules/": "Expert",
        "/kb/clinic/weights/diagnosis/ra/": "Expert",
        "/kb/clinic/weights/finding/age_at_onset/": "Expert",
        "/kb/clinic/weights/editor/?diagnosis=ra": "Expert",
        "/kb/clinic/derived/": "Expert",
        "/kb/clinic/derived/new/": "Expert",
        "/kb/clinic/checks/": "Expert",
        "/kb/clinic/checks/edit/": "Expert",
        "/kb/clinic/review/": "Expert",
        "/kb/clinic/impact/": "Expert",
        "/kb/clinic/snapshots/": "Expert",
        "/kb/clinic/snapshots/1/": "Expert",
        "/kb/clinic/snapshots/1/document.json": "Expert",
        "/kb/clinic/import/findings/": "Expert",
        "/kb/clinic/export/diagnoses.csv": "Expert",
        "/admin/kb/finding/?kb=clinic": "Expert",
        "/admin/kb/diagnosis/?kb=clinic": "Expert",
        f"/admin/kb/knowledgebase/{live.pk}/change/": "Expert",
        "/admin/kb/case/?kb=clinic": "Knowledge engineer",
        "/kb/clinic/import/cases/": "Knowledge engineer",
        "/kb/clinic/export/cases.csv": "Knowledge engineer",
        "/admin/kb/knowledgebase/add/": "Knowledge engineer",
        f"/admin/kb/knowledgebase/{live.pk}/delete/": "Administrator",
        "/admin/auth/user/": "Administrator",
        "/admin/auth/user/add/": "Administrator",
    }
    visitors = [visitor(role) for role in LADDER]
    for address, role in least_role.items():
        expected = [200 if at >= LADDER.index(role) else 403 for at in range(len(LADDER))]
        assert [one.get(address).status_code for one in visitors] == expected, address
        assert client.get(address).url.startswith("/admin/login/"), address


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
