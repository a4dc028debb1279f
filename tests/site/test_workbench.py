import re
from dataclasses import astuple

import numpy as np
import pytest

from evaluation.measures import calibration_gap, log_loss
from inference.cases import Cases
from inference.cross_validation import FOLDS, folds_of
from inference.knowledge import Knowledge
from inference.learning import learn
from kb.actions.edits import stamp
from kb.case_sets import load_cases
from kb.draft import authored_of
from kb.packed_cases import packed, unpacked
from kb.validations import version_of
from tests.made_up import clinic_csv
from tests.site.helpers import add_rule, override, work

FEVER = {"finding": "fever", "answer": "yes", "diagnosis": "gout"}
BY_HTMX = {"HX-Request": "true"}


@pytest.fixture
def expert(clinic, visitor):
    work()
    return visitor("Expert")


def cross_validated(kb):
    """Learned afresh for each fold, with none of the preview's shortcuts."""
    draft = authored_of(kb)
    [cases], _ = load_cases(kb, "learning", [draft.vocabulary])
    fold, predicted = folds_of(cases), np.empty(cases.truth.shape)
    for at in range(FOLDS):
        learned = learn(draft.vocabulary, cases.take(np.flatnonzero(fold != at)), draft.settings)
        predicted[fold == at] = Knowledge(draft, learned).predict(cases.answers[fold == at])
    return cases.truth, predicted


@pytest.mark.parametrize(
    ("page", "typed"),
    [
        ("weights", FEVER | {"value": "9"}),
        ("weights", FEVER | {"as": "accuracy", "sensitivity": "70", "specificity": "90%"}),
        ("weights", FEVER | {"as": "off"}),
        ("weights", {"finding": "joints", "as": "off"}),
        ("weights", {"finding": "age_at_onset", "answer": "30", "diagnosis": "ra", "value": "0,2"}),
        ("weights", {"diagnosis": "ra", "value": "10"}),
        ("rules", {"text": "if age_at_onset < 30 then exclude ra"}),
        ("rules", {"text": "if fever then multiply gout by 4"}),
    ],
)
def test_a_preview_equals_making_the_edit_and_cross_validating(clinic, expert, page, typed):
    truth, before = cross_validated(clinic)
    impact = expert.post(f"/kb/clinic/{page}/preview/", typed).context["impact"]
    assert not clinic.edits.exists()
    expert.post("/kb/clinic/weights/save/" if page == "weights" else "/kb/clinic/rules/", typed | {"reason": "A trial"})
    _, after = cross_validated(clinic)
    shown = impact.groups["All patients"]["after"]
    assert (shown["log_loss"], shown["calibration_gap"]) == pytest.approx(
        (log_loss(truth, after), calibration_gap(truth, after))
    )
    assert impact.difference.change == pytest.approx(log_loss(truth, after) - log_loss(truth, before))
    assert impact.difference.moved == (np.abs(after - before) > 1e-12).any(axis=1).sum() > 0
    assert impact.cases == clinic.cases.filter(case_set="learning").count()


def test_sensitivity_and_specificity_set_both_answers(clinic, expert):
    expert.post(
        "/kb/clinic/weights/save/", FEVER | {"as": "accuracy", "sensitivity": "80", "specificity": "90", "reason": "x"}
    )
    assert {o.answer: o.ratio for o in authored_of(clinic).overrides} == pytest.approx(
        {"yes": 8, "no": 2 / 9}, rel=1e-5
    )


def test_a_rules_preview_lists_every_confirmed_learning_case_it_would_exclude(clinic, expert):
    text = "if fever then exclude gout"
    expected = clinic.cases.filter(case_set="learning", diagnoses={"gout": 1.0}, answers__fever="yes")
    listed = expert.post("/kb/clinic/rules/preview/", {"text": text}).context["cases"]
    assert [row[0] for row in listed] == [case.case_id for case in expected]
    assert len(expert.get("/kb/clinic/rules/excluded.csv", {"text": text}).text.splitlines()) == len(expected) + 1 > 10


def test_a_colleagues_value_is_shown_and_not_overwritten(clinic, expert):
    override(clinic, "fever", "yes", "gout", 2)
    mine = FEVER | {"value": "5", "reason": "Mine", "seen": ""}
    refused = expert.post("/kb/clinic/weights/save/", mine)
    assert "command line has set Fever: Yes, for Gout: likelihood ratio 2" in refused.text
    assert authored_of(clinic).overrides[0].ratio == 2
    expert.post("/kb/clinic/weights/save/", mine | {"seen": refused.context["theirs"]})
    change = clinic.changes.first()
    assert (change.author, change.before, change.after, change.reason) == (
        "user0",
        "likelihood ratio 2",
        "likelihood ratio 5",
        "Mine",
    )


def test_reverting_removes_only_the_value_that_was_seen(clinic, expert):
    override(clinic, "fever", "yes", "gout", 2)
    seen = stamp(authored_of(clinic).overrides[0])
    override(clinic, "fever", "yes", "gout", 3)
    assert "A colleague" in expert.post(f"/kb/clinic/revert/{seen}/").text
    expert.post(f"/kb/clinic/revert/{stamp(authored_of(clinic).overrides[0])}/")
    assert not clinic.edits.exists()


def test_a_stale_form_keeps_a_colleagues_other_change_and_shows_a_clash(clinic, expert):
    address = f"/admin/kb/diagnosis/{clinic.diagnoses.get(code='ra').pk}/change/"
    opened = {"name": "Ra", "order": "0", "icd10": "", "synonyms": "", "description": ""}
    form = opened | {f"initial-{name}": value for name, value in opened.items()}
    expert.post(address, form | {"icd10": "M06", "name": "Theirs"})
    clash = expert.post(address, form | {"name": "Mine"})
    assert "changed this to “Theirs”" in clash.text
    assert re.search(r'name="initial-name" value="Theirs"', clash.text)
    expert.post(address, form | {"synonyms": "RA"})
    assert clinic.diagnoses.values_list("name", "icd10", "synonyms").get(code="ra") == ("Theirs", "M06", "RA")


def test_deleting_a_finding_takes_its_overrides_and_says_so(clinic, expert):
    override(clinic, "fever", "yes", "gout", 2)
    expert.post(f"/admin/kb/finding/{clinic.findings.get(code='fever').pk}/delete/", {"post": "yes"})
    assert not clinic.edits.exists()
    assert clinic.changes.filter(before="likelihood ratio 2").exists()


def test_setting_bands_relearns_in_the_background(clinic, expert):
    page = expert.post("/kb/clinic/weights/finding/age_at_onset/bands/", {"edges": "40; 16", "seen": ""}, follow=True)
    assert "<progress" in page.text
    work()
    assert "16 to under 40" in expert.get("/kb/clinic/weights/finding/age_at_onset/").text


def test_the_draft_is_compared_with_the_live_snapshot_also_when_only_cases_changed(clinic, expert, command, saved):
    def impact():
        for _ in range(3):
            work()
            response = expert.get("/kb/clinic/impact/", headers=BY_HTMX)
        return response.context["impact"]

    command("snapshot", "clinic")
    command("publish", "clinic", 1)
    assert impact().difference.verdict == "same"
    command("import_cases", "clinic", saved(clinic_csv(200, seed=1)))
    assert impact().difference.moved > 200
    add_rule(clinic, "if fever then exclude gout")
    assert impact().difference.verdict == "worse"


def test_the_drafts_comparison_is_left_to_the_worker_and_never_outlives_an_edit(clinic, expert, command):
    def shown():
        return expert.get("/kb/clinic/impact/", headers=BY_HTMX)

    for number, rule in enumerate(["if fever then exclude gout", "if age_at_onset < 40 then multiply gout by 3"], 1):
        command("snapshot", "clinic")
        command("publish", "clinic", number, "--waiver", "A trial")
        work()
        clinic.refresh_from_db()
        assert shown().context["impact"].difference.verdict == "same"
        add_rule(clinic, rule)
        assert "<progress" in shown().text
        work()
        previewed = version_of(clinic, clinic.live).baseline().impact(authored_of(clinic)).difference
        assert previewed.moved > 0
        assert astuple(shown().context["impact"].difference) == pytest.approx(astuple(previewed))


def test_stored_cases_open_as_they_were():
    columns = [[0, 254, np.nan], [1, 255, 0], [-1, 2, 3], [0.5, 1e300, np.nan], [np.nan] * 3]
    cases = Cases(["a", "é", "c"], np.transpose(columns), np.array([[1], [0.5], [0]]), np.array([True, False, True]))
    opened, fold = unpacked(packed(cases, np.array([4, 0, 1])))
    np.testing.assert_equal((astuple(opened)[:4], fold), (astuple(cases)[:4], [4, 0, 1]))


def test_a_criteria_set_is_entered_as_a_table_and_shows_its_accuracy(clinic, expert):
    rows = {
        "points": ["2", "1", "2", ""],
        "condition": ["stiffness", "joints = few", "joints = many", ""],
        "group": ["", "j", "j", ""],
    }
    typed = rows | {
        "name": "Made-up criteria",
        "criteria_for": "ra",
        "entry": "age_at_onset >= 16",
        "needed": "3",
        "reason": "x",
    }
    accuracy = expert.post("/kb/clinic/derived/preview/", typed).context["item"]["accuracy"]
    met = [
        case.answers.get("age_at_onset", 0) >= 16
        and case.answers.get("stiffness") == "yes"
        and case.answers.get("joints") in ("few", "many")
        for case in clinic.cases.filter(case_set="learning", diagnoses={"ra": 1.0})
    ]
    assert accuracy["sensitivity"]["right"] == sum(met)
    expert.post("/kb/clinic/derived/new/", typed)
    table = expert.get("/kb/clinic/derived/finding/made_up_criteria/").context["table"]
    assert (table.entry, table.needed, table.rows[2]) == ("age_at_onset >= 16", "3", ("2", "joints = many", "2"))
    assert (
        "Row 1: At character 1" in expert.post("/kb/clinic/derived/preview/", typed | {"condition": ["stifness"]}).text
    )


def test_a_derived_finding_that_names_itself_is_refused(clinic, expert):
    typed = {"name": "loop", "kind": "yes_no", "formula": "loop or fever", "reason": "x"}
    for address in ("preview", "new"):
        assert "computed from itself" in expert.post(f"/kb/clinic/derived/{address}/", typed).text
    assert not clinic.findings.filter(code="loop").exists()


def test_new_derived_findings_never_share_a_code(clinic, expert):
    for name in ("Возраст", "Боль", "Fever"):
        expert.post("/kb/clinic/derived/new/", {"name": name, "kind": "yes_no", "formula": "stiffness", "reason": "x"})
    assert clinic.findings.exclude(formula="").count() == 3


def test_every_snapshot_runs_the_checks(clinic, expert, command):
    check = {
        "name": "Onset at 12",
        "diagnosis": "ra",
        "expectation": "excluded",
        "answer-age_at_onset": "12",
        "reason": "x",
    }
    expert.post("/kb/clinic/checks/edit/", check)
    command("snapshot", "clinic")
    add_rule(clinic, "if age_at_onset < 16 then exclude ra")
    command("snapshot", "clinic")
    assert [s.evaluations.get().report["checks"][0]["passed"] for s in clinic.snapshots.all()] == [True, False]
