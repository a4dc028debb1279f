import csv
import math

import pytest

from inference.edits import Check
from inference.errors import Refusal
from kb.actions import publishing
from kb.actions.cases import save_case
from kb.actions.edits import save_edits
from kb.actions.restoring import restore
from kb.actions.snapshots import take_snapshot
from kb.draft import authored_of
from kb.models import KnowledgeBase
from kb.proposals import Proposal
from kb.snapshots import knowledge_of
from tests.made_up import clinic_csv
from tests.site.helpers import add_rule, override, work

COMPARE = "/kb/clinic/snapshots/compare/1/2/"


@pytest.fixture
def versions(clinic):
    """Snapshot 1 is live. Snapshot 2 adds a harmful override and a harmless rule."""
    first = take_snapshot(clinic, user=None)
    override(clinic, "stiffness", "yes", "gout", 2000)
    add_rule(clinic, "if age_at_onset >= 40 then exclude juvenile")
    second = take_snapshot(clinic, user=None)
    work()
    publishing.publish(first, user=None)
    return first, second


def live_number():
    return KnowledgeBase.objects.get().live.number


def test_a_comparison_leads_to_the_edit_and_to_the_diagnosis(versions, visitor):
    engineer = visitor("Knowledge engineer")
    page = engineer.get(COMPARE)
    assert "Snapshot 2 is worse than snapshot 1" in page.text
    assert page.context["diagnoses"][0][0].code == "gout"
    weight, rule = (change for _, change in engineer.get(COMPARE + "edits/").context["rows"])
    assert weight.verdict == "worse"
    assert abs(rule.change) < weight.change / 10


def test_the_worker_finds_the_parts_of_any_pair_and_new_cases_renew_them(clinic, versions, visitor, command, saved):
    engineer, backwards = visitor("Knowledge engineer"), "/kb/clinic/snapshots/compare/2/1/edits/"

    def parts(address):
        assert "<progress" in engineer.get(address).text
        work()
        return engineer.get(address).context

    [(_, weight), _] = engineer.get(COMPARE + "edits/").context["rows"]
    [(_, removed), _] = parts(backwards)["rows"]
    assert (removed.verdict, removed.moved) == ("better", weight.moved)
    cases = engineer.get(backwards).context["cases"]
    command("import_cases", "clinic", saved("case_id,diagnoses,split,stiffness\nnew,ra,learning,yes\n"))
    renewed = parts(COMPARE + "edits/")
    assert (renewed["cases"], renewed["rows"][0][1].moved) == (cases + 1, weight.moved + 1)


def test_changes_are_split_by_kind(clinic, versions, visitor, command, saved):
    command("import_cases", "clinic", saved("case_id,diagnoses,split,rash\nnew,ra,learning,yes\n"), "--create")
    KnowledgeBase.objects.update(method="classical")
    command("snapshot", "clinic")
    work()
    changes = visitor("Knowledge engineer").get("/kb/clinic/snapshots/compare/1/3/").context["changes"]
    assert (len(changes.edits), changes.vocabulary[0].after, changes.settings[0].after) == (2, "Rash", "classical")
    assert changes.cases.startswith("1 learning cases were added")


def test_opening_a_held_out_patient_takes_the_permission_and_is_logged(clinic, versions, visitor):
    engineer, trusted = visitor("Knowledge engineer"), visitor("Knowledge engineer", "Held-out access")
    move, diagnosis, key = trusted.get(COMPARE).context["moves"][0]
    assert "/case/" + str(key) not in engineer.get(COMPARE).text
    for address in (f"{COMPARE}case/{key}/?diagnosis={diagnosis.code}", "/kb/clinic/snapshots/2/predictions.csv"):
        assert engineer.get(address).status_code == 403
    parts = trusted.get(f"{COMPARE}case/{key}/?diagnosis={diagnosis.code}").context["parts"]
    assert parts[0].name == "Stiffness: Yes"
    assert math.prod(part.after for part in parts) == pytest.approx(move.after / (1 - move.after))
    assert list(clinic.changes.filter(kind="access").values_list("author", "case")) == [("user1", key)]


def test_correcting_a_held_out_label_evaluates_both_sides_again(clinic, versions, visitor):
    engineer = visitor("Knowledge engineer")
    before = engineer.get(COMPARE).context["comparison"]
    case = clinic.cases.filter(case_set="held-out", diagnoses={"ra": 1.0}).first()
    case.diagnoses = {"juvenile": 1.0}
    save_case(case, user=None)
    assert "<progress" in engineer.get(COMPARE).text
    with pytest.raises(Refusal, match="still being evaluated"):
        publishing.publish(versions[1], user=None, waiver="x")
    work()
    after = engineer.get(COMPARE).context["comparison"]
    assert all(after[side]["log_loss"] != before[side]["log_loss"] for side in ("before", "after"))


def test_an_outside_cohort_is_evaluated_on_its_own(clinic, versions, visitor, command, saved):
    header, *rows = clinic_csv(50, seed=7).splitlines()
    command("import_cases", "clinic", saved("\n".join([header + ",split", *(row + ",Elsewhere" for row in rows)])))
    work()
    expert = visitor("Expert")
    assert expert.get("/kb/clinic/snapshots/1/?set=elsewhere").context["report"]["cases"] == 50
    assert (
        expert.get("/kb/clinic/snapshots/1/").context["report"]["cases"]
        == clinic.cases.filter(case_set="held-out").count()
    )


def test_downloads_are_self_contained_and_only_predictions_name_cases(clinic, versions, visitor):
    admin = visitor("Administrator")
    report, tables, predictions = (
        admin.get(f"/kb/clinic/snapshots/2/{name}").text for name in ("report.html", "tables.csv", "predictions.csv")
    )
    assert not any(outside in report for outside in ("<script", "<link", "src=", "http", "p0-"))
    assert all(part in report for part in ("Blank answers", "likelihood ratio 2000", "Table 4", "<svg"))
    assert "Subgroups by Stiffness" in tables
    assert "p0-" not in tables
    assert len(list(csv.reader(predictions.splitlines()))) == 1 + clinic.cases.filter(case_set="held-out").count()


def test_a_worse_snapshot_needs_a_waiver_and_the_log_keeps_it(versions, visitor):
    engineer, address = visitor("Knowledge engineer"), "/kb/clinic/snapshots/2/publish/"
    assert "write a waiver" in engineer.post(address, {"waiver": " "}).text
    engineer.post(address, {"waiver": "Clinically right"})
    assert live_number() == 2
    assert "Waiver: Clinically right" in engineer.get("/kb/clinic/snapshots/").text


def test_a_failed_check_needs_a_waiver_even_with_no_held_out_cases(clinic, visitor):
    clinic.cases.filter(case_set="held-out").delete()
    save_edits(clinic, Proposal([Check(name="Flag", expectation="flagged")]), user=None, reason="x")
    snapshot = take_snapshot(clinic, user=None)
    with pytest.raises(Refusal, match="fails the check"):
        publishing.publish(snapshot, user=None)
    publishing.publish(snapshot, user=None, waiver="Known")
    assert "not been tested on held-out cases" in visitor("Clinician").get("/consult/clinic/").text


def test_a_second_person_must_approve_where_that_is_required(clinic, person):
    KnowledgeBase.objects.update(needs_second_person=True)
    author, colleague = person("Knowledge engineer"), person("Expert")
    snapshot = take_snapshot(clinic, user=author)
    work()
    publishing.request_review(snapshot, user=author)
    with pytest.raises(Refusal, match="cannot approve"):
        publishing.answer_review(snapshot, user=author, approved=True)
    publishing.answer_review(snapshot, user=colleague, approved=False, note="Not yet")
    with pytest.raises(Refusal, match="second person"):
        publishing.publish(snapshot, user=author, waiver="Please")
    publishing.request_review(snapshot, user=author)
    publishing.answer_review(snapshot, user=colleague, approved=True)
    publishing.publish(snapshot, user=author)
    assert live_number() == 1


def test_restoring_saves_the_draft_first_and_keeps_later_answers(clinic, versions, command, saved):
    command("import_cases", "clinic", saved("case_id,diagnoses,joints\nnew,ra,all\n"), "--create")
    override(clinic, "fever", "yes", "ra", 3)
    draft = authored_of(clinic)
    kept = restore(versions[0], user=None)
    assert (kept.number, knowledge_of(kept).authored) == (3, draft)
    assert (authored_of(clinic).edits, authored_of(clinic).vocabulary) == ({}, draft.vocabulary)
