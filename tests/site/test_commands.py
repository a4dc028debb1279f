import csv
import io
import json

import pytest
from django.core.management import CommandError

from inference.document import digest
from kb.actions.cases import save_case
from kb.actions.vocabulary import curating
from kb.learning import draft_knowledge
from kb.models import Evaluation, KnowledgeBase
from kb.snapshots import opened
from tests.made_up import clinic_csv
from tests.site.helpers import work

AGE_16 = "if age_at_onset < 16 then exclude ra"


@pytest.fixture
def predict(command, saved):
    def run(*options, kb="clinic", text=None):
        printed = command("predict", kb, saved(text or clinic_csv(30, seed=5)), *options)
        return {
            row.pop("case_id"): {k: float(p) for k, p in row.items()} for row in csv.DictReader(io.StringIO(printed))
        }

    return run


def as_json(command, *words):
    return json.loads(command(*words, "--json"))


def test_the_loop(clinic, command, predict):
    command("snapshot", "clinic")
    command("publish", "clinic", 1)
    command("override", "clinic", "stiffness=Yes", "gout", "2000", "--reason", "A bad idea")
    command("add_rule", "clinic", AGE_16, "--reason", "By definition")
    command("snapshot", "clinic", "-m", "Two edits")

    report = as_json(command, "evaluate", "clinic")
    assert (report["snapshot"], report["cases"]) == (2, clinic.cases.filter(case_set="held-out").count())
    assert report["log_loss"] > as_json(command, "evaluate", "clinic", "--snapshot", 1)["log_loss"]
    assert "Table 4" in command("evaluate", "clinic")
    verdicts = [as_json(command, "compare", "clinic", a, b)["verdict"] for a, b in ((1, 2), (2, 1), (2, 2))]
    assert verdicts == ["worse", "better", "same"]

    child = "case_id,age_at_onset\nchild,15\n"
    assert predict(text=child)["child"]["ra"] > 0
    assert "Snapshot 1" in command.messages.getvalue()
    with pytest.raises(CommandError, match="worse than the live"):
        command("publish", "clinic", 2)
    command("publish", "clinic", 2, "--waiver", "Only a trial")
    assert predict(text=child)["child"]["ra"] == 0


def test_editing_or_deleting_anything_leaves_a_snapshot_unchanged(clinic, command, predict):
    command("override", "clinic", "age_at_onset=30", "ra", "3", "--reason", "x")
    command("add_rule", "clinic", AGE_16, "--reason", "x")
    command("snapshot", "clinic")
    before = predict()
    with curating(clinic, None, "") as kb:
        kb.method, kb.exclusive = "modified", False
        kb.save()
        for rows in (kb.edits, kb.findings, kb.diagnoses, kb.cases):
            rows.all().delete()
    opened.cache_clear()
    assert predict() == before


def test_changing_a_held_out_case_changes_no_weight_but_redoes_the_evaluation(clinic, command):
    command("snapshot", "clinic")
    before = Evaluation.objects.get().report["log_loss"]
    case = clinic.cases.filter(case_set="held-out", diagnoses={"ra": 1.0}).first()
    case.answers, case.diagnoses = {"age_at_onset": 9999.0}, {"juvenile": 1.0}
    save_case(case, user=None)
    work()
    assert Evaluation.objects.get().report["log_loss"] > before
    clinic.learnings.update(fingerprint="forgotten")
    command("snapshot", "clinic")
    assert len({snapshot.hash for snapshot in clinic.snapshots.all()}) == 1


def test_no_snapshot_is_scored_on_a_case_it_learned_from(clinic, command):
    command("snapshot", "clinic")
    before = as_json(command, "evaluate", "clinic")
    case = clinic.cases.filter(case_set="learning").first()
    case.case_set = "held-out"
    save_case(case, user=None, reason="Moved")
    after = as_json(command, "evaluate", "clinic")
    assert (after["cases"], after["left_out_as_learned_from"]) == (before["cases"], 1)
    command("snapshot", "clinic")
    assert as_json(command, "evaluate", "clinic")["cases"] == before["cases"] + 1
    assert as_json(command, "compare", "clinic", 1, 2)["cases"] == before["cases"]


def test_relearning_keeps_overrides(clinic, command, saved):
    command("override", "clinic", "fever=yes", "ra", "6", "--reason", "x")
    before = draft_knowledge(clinic)
    command("import_cases", "clinic", saved(clinic_csv(90, seed=1)))
    after = draft_knowledge(clinic)
    assert after.learned.counts.cases > before.learned.counts.cases
    assert after.authored.overrides == before.authored.overrides


def test_an_exported_snapshot_comes_back_the_same_with_a_draft_to_edit(clinic, command, saved, predict):
    command("override", "clinic", "joints=many", "ra", "6", "--reason", "x")
    command("add_rule", "clinic", AGE_16, "--reason", "x")
    command("snapshot", "clinic")
    document = saved(command("export_kb", "clinic"), "clinic.json")
    with pytest.raises(CommandError, match="already a knowledge base"):
        command("import_kb", document)
    command("import_kb", document, "--as", "copy")
    command("snapshot", "copy")
    assert predict(kb="copy") == predict()
    assert KnowledgeBase.objects.get(code="copy").snapshots.first().hash == clinic.snapshots.get().hash
    command("import_cases", "copy", saved(clinic_csv(60, seed=2)))
    assert draft_knowledge(KnowledgeBase.objects.get(code="copy")).learned.counts.cases < 60


def test_a_snapshot_works_with_no_held_out_cases(clinic, command):
    clinic.cases.filter(case_set="held-out").delete()
    assert "no held-out cases" in command("snapshot", "clinic")
    assert as_json(command, "evaluate", "clinic")["log_loss"] is None
    assert "is live" in command("publish", "clinic", 1)


def test_predict_refuses_an_unknown_answer_unless_told(clinic, command, predict):
    command("snapshot", "clinic")
    text = "case_id,diagnoses,joints\n=1+1,nonsense,all\nblank,,\n"
    with pytest.raises(CommandError, match="“all” is not an answer"):
        predict(text=text)
    predicted = predict("--unknown-as-blank", text=text)
    assert predicted["'=1+1"] == predicted["blank"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["snapshot", "clinc"], "Did you mean “clinic”"),
        (["evaluate", "clinic"], "no snapshot yet"),
        (["import_cases", "clinic", "absent.csv"], "Cannot read"),
        (["override", "clinic", "fever", "ra", "2", "--reason", "x"], "FINDING=ANSWER"),
        (["override", "clinic", "fever=yes", "ra", "0", "--reason", "x"], "add a rule"),
        (["override", "clinic", "fever=yes", "ra", "2", "--reason", " "], "Give a reason"),
        (["override", "clinic", "age_at_onset=3..4", "ra", "2", "--reason", "x"], "Its bands are"),
        (["add_rule", "clinic", "if fevr then exclude ra", "--reason", "x"], "Did you mean “fever”"),
        (["examples", "cardiology"], "no example"),
    ],
)
def test_a_mistake_gets_a_message_and_writes_nothing(clinic, command, words, message):
    changes = clinic.changes.count()
    with pytest.raises(CommandError, match=message):
        command(*words)
    assert (clinic.edits.count(), clinic.changes.count()) == (0, changes)


def test_each_example_arrives_published_and_evaluated(command):
    command("examples", "coronary", "dermatology")
    assert {kb.code: kb.cases.count() for kb in KnowledgeBase.objects.all()} == {"coronary": 297, "dermatology": 358}
    for kb in KnowledgeBase.objects.all():
        assert kb.live.evaluations.get().report["roc"]["area"] > 0.8


@pytest.mark.parametrize(("name", "message"), [("x" * 201, "at most 200 characters"), ("a\0b", "NUL character")])
def test_a_document_is_held_to_the_limits_of_a_spreadsheet(clinic, command, saved, name, message):
    command("snapshot", "clinic")
    document = json.loads(command("export_kb", "clinic"))
    document["content"]["findings"][0]["name"] = name
    document["hash"] = digest(document["content"])
    with pytest.raises(CommandError, match=message):
        command("import_kb", saved(json.dumps(document)), "--as", "copy")
    assert KnowledgeBase.objects.count() == 1
