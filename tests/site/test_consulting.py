import csv

import pytest
from django.http import Http404

from consult.models import Token
from consult.source import consultable
from inference.edits import Page
from kb.actions.edits import save_edits
from kb.draft import authored_of
from kb.models import Evaluation, Feedback, KnowledgeBase
from kb.proposals import Proposal
from tests.site.helpers import add_rule, override

API = "/api/knowledge-bases/clinic/"
CHILD = {"age_at_onset": 12, "fever": True, "joints": "one", "stiffness": "no"}
PAGES = [
    Page(number="1", title="Start", question="Is it hot?", answers=[("Yes", "2")]),
    Page(
        number="2",
        title="Gout",
        diagnosis="gout",
        text="**Crystals** <script>x</script> ![a](http://x/a) [b](javascript:x) [Start](1)",
    ),
]


@pytest.fixture
def live(clinic, command):
    add_rule(clinic, "if age_at_onset < 16 then exclude ra")
    add_rule(clinic, 'if fever and joints = one then flag "A hot joint"')
    override(clinic, "fever", "yes", "gout", 3)
    save_edits(clinic, Proposal(PAGES), user=None, reason="x")
    clinic.findings.filter(code="age_at_onset").update(minimum=0, maximum=120)
    clinic.findings.create(
        code="set", name="Set", criteria_for="gout", formula="at least 2 points of (1 for fever, 1 for joints = one)"
    )
    command("snapshot", "clinic")
    command("publish", "clinic", 1)
    return clinic


@pytest.fixture
def api(live, person, client):
    def call(path, body=None, role="Clinician"):
        headers = {"Authorization": f"Bearer {Token.issue(person(role), 'test')}"}
        if body is None:
            return client.get(API + path, headers=headers)
        return client.post(API + path, body, content_type="application/json", headers=headers)

    return call


def test_a_consultation_has_every_part_and_its_waterfall_ends_on_the_probability(api):
    found = api("consultation", {"answers": CHILD, "focus": "gout"}).json()
    by_code = {row["diagnosis"]: row for row in found["diagnoses"]}
    assert (found["snapshot"], found["red_flags"], found["criteria"][0]["state"]) == (1, ["A hot joint"], "met")
    assert by_code["ra"]["excluded_by"] == ["If Age at onset is under 16, then Ra is excluded."]
    why = found["focus"]["why"]
    assert why[-1]["after"] == pytest.approx(by_code["gout"]["probability"])
    assert "set to 3 by command line: A reason" in next(
        step["override"] for step in why if step["name"] == "Fever: Yes"
    )
    assert api("consultation", {"answers": CHILD, "focus": "ra"}).json()["focus"]["why"][-1]["after"] == 0


def test_before_any_answer_there_is_advice_and_a_track_record(api):
    found = api("consultation", {"answers": {}}).json()
    assert found["ask_next"][0]["finding"] == "age_at_onset"
    assert (found["criteria"][0]["state"], found["criteria"][0]["points"]) == ("open", "0 to 2 points; 2 needed")
    record = found["focus"]["track_record"]
    assert record["low"] <= found["diagnoses"][0]["probability"] < record["high"]


def test_every_interface_gives_the_same_probabilities(api, command, saved):
    [printed] = csv.DictReader(
        command("predict", "clinic", saved("age_at_onset,fever,joints,stiffness\n12,yes,one,no\n")).splitlines()
    )
    batch = api("predictions", {"patients": [CHILD, {}]}).json()
    consulted = {
        row["diagnosis"]: row["probability"] for row in api("consultation", {"answers": CHILD}).json()["diagnoses"]
    }
    assert dict(zip(batch["diagnoses"], batch["probabilities"][0], strict=True)) == pytest.approx(consulted, rel=1e-12)
    assert {code: float(printed[code]) for code in consulted} == pytest.approx(consulted, rel=1e-12)


@pytest.mark.parametrize(
    ("path", "body", "message"),
    [
        ("consultation?snapshot=2", {"answers": {}}, "none in the address"),
        ("consultation", {"answers": {"fevr": True}}, "Did you mean"),
        ("consultation", {"answers": {"age_at_onset": 999}}, "highest plausible"),
        ("consultation", {"answers": {}, "snapshots": 1}, "Extra inputs"),
        ("predictions", {"patients": [{"joints": "all"}]}, "not an answer"),
        ("predictions", {"patients": [{}] * 10_001}, "at most 10000"),
    ],
)
def test_the_api_refuses_what_it_cannot_read(api, path, body, message):
    response = api(path, body)
    assert (response.status_code, message in response.text) == (422, True)


def test_a_mistyped_address_of_the_api_is_refused_in_json(client, db):
    response = client.get("/api/knowledge-bases/")
    assert (response.status_code, list(response.json())) == (404, ["detail"])
    assert client.get("/elsewhere/").headers["Content-Type"].startswith("text/html")


def test_a_token_has_its_owners_roles(api, command):
    command("snapshot", "clinic")
    assert [finding["code"] for finding in api("questions").json()["findings"]] == [
        "age_at_onset",
        "fever",
        "joints",
        "stiffness",
    ]
    assert [api(path).status_code for path in ("snapshots", "snapshots/1", "questions?snapshot=2")] == [403, 403, 404]
    assert [row["live"] for row in api("snapshots", role="Expert").json()] == [False, True]
    assert api("snapshots/1/evaluation", role="Expert").json()["cases"] > 0


def test_the_snapshot_consulted_is_the_live_one_or_else_the_newest(live, command, person):
    clinician, expert = person("Clinician"), person("Expert")
    command("snapshot", "clinic")
    assert [consultable("clinic", None, user).number for user in (clinician, expert)] == [1, 1]
    KnowledgeBase.objects.update(live=None)
    assert [consultable("clinic", None, user).number for user in (clinician, expert)] == [1, 2]
    for code, number in [("clinic", 0), ("clinic", 3), ("clinic", 10**30), ("clinic", -(10**30)), ("other", 1)]:
        with pytest.raises(Http404):
            consultable(code, number, expert)


def test_an_open_page_follows_a_new_name_a_new_evaluation_and_a_new_live_snapshot(live, visitor, command):
    def shown():
        response = clinician.post("/consult/clinic/1/result/")
        assert "no-store" in response["Cache-Control"]
        return response.json()["html"]

    clinician = visitor("Clinician")
    assert "Tested on" in shown() and "has gone live" not in shown()
    evaluation = Evaluation.objects.get()
    evaluation.report["cases"] = 12345
    evaluation.save()
    assert "Tested on 12,345" in shown()
    evaluation.delete()
    assert "not been tested" in shown()
    KnowledgeBase.objects.update(name="Renamed")
    assert "Renamed, snapshot 1" in shown()
    command("snapshot", "clinic")
    command("publish", "clinic", 2)
    assert "has gone live" in shown()


def test_an_answer_takes_three_queries(live, visitor, django_assert_num_queries):
    clinician = visitor("Clinician")
    clinician.post("/consult/clinic/1/result/")
    with django_assert_num_queries(3):
        assert "Likeliest" in clinician.post("/consult/clinic/1/result/", {"answer-fever": "yes"}).text


def test_a_revoked_token_and_a_login_alone_open_nothing(live, visitor):
    clinician = visitor("Clinician")
    headers = {"Authorization": "Bearer " + clinician.post("/tokens/", {"name": "Mine"}).context["secret"]}
    assert clinician.get(API + "questions", headers=headers).status_code == 200
    visitor("Expert").post("/tokens/", {"revoke": Token.objects.get().pk})
    clinician.post("/tokens/", {"revoke": Token.objects.get().pk})
    assert {clinician.get(API + "questions", headers=sent).status_code for sent in (headers, {})} == {401}


def test_nothing_is_stored_unless_the_clinician_sends_it(live, visitor):
    clinician, expert, answers = visitor("Clinician"), visitor("Expert"), {"answer-fever": "yes"}
    changes = live.changes.count()
    clinician.post("/consult/clinic/1/result/", answers)
    assert (Feedback.objects.count(), live.changes.count()) == (0, changes)
    clinician.post("/consult/clinic/1/feedback/", answers | {"comment": "Too much gout"})
    assert "Fever: Yes" in expert.get("/kb/clinic/feedback/").text
    expert.post(f"/kb/clinic/feedback/{Feedback.objects.get().pk}/close/")
    assert not Feedback.objects.exists()


def test_reference_pages_are_found_by_number_or_words_and_their_text_stays_text(live, visitor):
    clinician = visitor("Clinician")
    assert [page.number for page in clinician.get("/consult/clinic/pages/?q=CRYSTAL").context["found"]] == ["2"]
    text = (
        clinician.get("/consult/clinic/pages/?q=2", follow=True).text.partition("<article")[2].partition("</article")[0]
    )
    assert "<strong>Crystals</strong> &lt;script&gt;" in text
    assert '<a href="1">Start</a>' in text
    assert not any(live_part in text for live_part in ("<img", 'href="javascript'))


def test_a_page_is_written_in_the_admin(live, visitor):
    expert, typed = visitor("Expert"), {"number": "3", "title": "Step", "question": "Red?", "reason": "x"}
    assert "an arrow and a page number" in expert.post("/kb/clinic/pages/edit/", typed | {"answers": "Yes"}).text
    assert (
        "missing page 9"
        in expert.post("/kb/clinic/pages/edit/", typed | {"answers": "Yes -> 2\nNo → 9"}, follow=True).text
    )
    assert (
        "has set Page 2" in expert.post("/kb/clinic/pages/edit/", {"number": "2", "title": "Other", "reason": "x"}).text
    )


def test_a_vocabulary_is_copied_without_cases_or_weights(live, visitor):
    KnowledgeBase.objects.update(simulated=True)
    visitor("Knowledge engineer").post(
        "/admin/kb/knowledgebase/add/", {"name": "Ours", "code": "ours", "copied": live.pk}
    )
    ours = KnowledgeBase.objects.get(code="ours")
    copy, original = authored_of(ours), authored_of(live)
    assert (copy.vocabulary, copy.rules, copy.pages) == (original.vocabulary, original.rules, original.pages)
    assert (copy.overrides, ours.cases.count(), ours.simulated) == ((), 0, False)
