import pytest

from consult.consultation import consultation
from consult.source import consultable, source_of
from inference.cases import answer_array
from kb.draft import authored_of
from tests.made_up import clinic_csv
from tests.site.helpers import work


def consulted(clinic, command, **answers):
    command("snapshot", "clinic")
    source = source_of(consultable(clinic.code, clinic.snapshots.first().number, None))
    return consultation(source, answer_array(source.knowledge.vocabulary, [answers]), "gout")


def test_curves_are_fitted_to_a_column_of_the_cases(clinic, command, saved, visitor):
    header, *rows = clinic_csv().splitlines()
    lines = [header + ",outcome:Course", *(row + (",Recurrent" if ",one," in row else ",Single") for row in rows)]
    command("import_cases", "clinic", saved("\n".join(lines)))
    work()
    page = visitor("Expert").post(
        "/kb/clinic/outcomes/from-cases/", {"column": "Course", "diagnosis": "gout"}, follow=True
    )
    assert "Course: Recurrent" in page.text
    learning = clinic.cases.filter(case_set="learning", diagnoses={"gout": 1.0})
    assert sum(group.patients for group in authored_of(clinic).outcomes) == learning.count()
    sure, unsure = (
        consulted(clinic, command, joints=joints, age_at_onset=60.0).outcomes[0] for joints in ("one", "many")
    )
    assert sure.name == "Recurrent"
    assert sure.if_present > unsure.if_present


def test_an_impossible_group_is_refused(clinic, visitor):
    typed = {
        "outcome": "x",
        "group": "a",
        "diagnosis": "gout",
        "mean": "0.9",
        "patients": "20",
        "source": "s",
        "reason": "r",
    }
    expert = visitor("Expert")
    assert (
        "a deviation that such probabilities can have"
        in expert.post("/kb/clinic/outcomes/", typed | {"deviation": "0.5"}).text
    )
    expert.post("/kb/clinic/outcomes/", typed | {"deviation": "0.1"})
    assert len(authored_of(clinic).outcomes) == 1


def test_the_path_runs_from_before_testing_to_the_probability(clinic, command):
    clinic.findings.filter(code__in=["fever", "joints"]).update(burden="test")
    found = consulted(clinic, command, stiffness="no", fever="yes", joints="one")
    before = consulted(clinic, command, stiffness="no")
    assert [stage.name for stage in found.focus.path] == ["Before testing", "Fever: Yes", "Joints: One"]
    for stage, whole in ((found.focus.path[0], before), (found.focus.path[-1], found)):
        gout = next(one for one in whole.diagnoses if one.diagnosis == "gout")
        assert (stage.probability, stage.low, stage.high) == pytest.approx((gout.probability, gout.low, gout.high))


def test_one_patients_visits_do_not_make_an_outcome_group(command, saved, visitor):
    rows = [f"{who}{n},{who},ra,learning,{who},yes" for who in ("dead", "alive") for n in range(30)]
    header = "case_id,patient_id,diagnoses,split,outcome:fate,fever"
    command("import_cases", "few", saved("\n".join([header, *rows, "g,g,gout,learning,,no"])), "--create")
    work()
    page = visitor("Expert").post("/kb/few/outcomes/from-cases/", {"column": "fate", "diagnosis": "ra"}, follow=True)
    assert "has 1." in page.text
