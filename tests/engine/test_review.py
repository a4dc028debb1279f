from dataclasses import replace

import pytest

from evaluation.checks import run_check
from evaluation.impact import Baseline
from evaluation.review import review
from evaluation.rule_trials import behaviour
from inference.cross_validation import CrossValidation
from inference.edits import Check, Override
from inference.grammar import parse_rule
from inference.vocabulary import Finding, Vocabulary
from tests.made_up import VOCABULARY, cases_of, knowledge_of, patients

AGE_16 = "if age_at_onset < 16 then exclude ra"
CASES = cases_of(list(patients(600)))


def remarks(cases=CASES, vocabulary=VOCABULARY, **edits):
    found = review(knowledge_of(cases, vocabulary, exclusive=True, **edits), cases.answers, cases.truth)
    return {remark.topic: remark.text for group in found.values() for remark in group}


def test_a_sound_draft_gets_no_remark():
    assert remarks(rules=["if age_at_onset >= 30 then exclude juvenile"]) == {}


@pytest.mark.parametrize(
    ("rules", "topic", "words"),
    [
        ([AGE_16, "if age_at_onset < 20 then multiply ra by 2"], "contradictions", "can meet both"),
        ([f"if fever then exclude {code}" for code in ("ra", "gout", "juvenile")], "contradictions", "every diagnosis"),
        (["if age_at_onset < 16 and age_at_onset > 60 then exclude ra"], "idle", "No plausible answers"),
        (["if age_at_onset > 150 then exclude ra"], "idle", "No learning case"),
        (["if fever then exclude gout"], "exclusions", "had it"),
    ],
)
def test_faulty_rules_are_named(rules, topic, words):
    assert words in remarks(rules=rules)[topic]


def test_rules_that_cannot_meet_do_not_contradict_each_other():
    assert "contradictions" not in remarks(rules=[AGE_16, "if age_at_onset >= 16 then multiply ra by 2"])


def test_overrides_that_the_cases_contradict_or_whose_band_is_gone_are_named():
    cells = [("stiffness", "yes", 20), ("age_at_onset", "3..4", 1)]
    overrides = [Override(finding=f, answer=a, diagnosis="gout", ratio=r) for f, a, r in cells]
    assert set(remarks(overrides=overrides)) == {"contradicted", "stranded"}


def test_overlapping_and_useless_findings_are_named():
    vocabulary = Vocabulary((*VOCABULARY.findings, Finding(code="twin"), Finding(code="coin")), VOCABULARY.diagnoses)
    rows = [
        (a | {"twin": a["stiffness"], "coin": ["yes", "no"][n % 2]}, d)
        for n, (a, d) in enumerate(patients(2000, blanks=0))
    ]
    found = remarks(cases_of(rows, vocabulary), vocabulary)
    assert found["overlap"].startswith("stiffness and twin")
    assert found["useless"].startswith("coin")


def test_a_rule_is_tried_on_its_threshold_and_with_a_blank():
    rule = parse_rule("if age_at_onset < 16 and fever then exclude ra", VOCABULARY)
    outcomes = dict(behaviour(rule, VOCABULARY)["age_at_onset"])
    assert outcomes == {
        "15.9": "can fire",
        "16": "does not fire",
        "16.1": "does not fire",
        "not asked": "does not fire",
    }


@pytest.mark.parametrize(
    ("expectation", "diagnosis", "value", "passes"),
    [
        ("excluded", "ra", 0, True),
        ("not_excluded", "ra", 0, False),
        ("in_first", "juvenile", 1, True),
        ("in_first", "ra", 3, False),
        ("above", "gout", 0.5, False),
        ("below", "gout", 0.5, True),
        ("flagged", "", 0, False),
    ],
)
def test_checks(expectation, diagnosis, value, passes):
    check = Check(
        name="Child", answers={"age_at_onset": 12.0}, expectation=expectation, diagnosis=diagnosis, value=value
    )
    assert run_check(knowledge_of(CASES, rules=[AGE_16]), check).passed is passes


def test_versions_that_share_no_diagnosis_are_not_called_the_same():
    cases = cases_of(list(patients(60)))
    one = knowledge_of(cases).authored
    renamed = tuple(replace(diagnosis, code=f"new_{diagnosis.code}") for diagnosis in one.vocabulary.diagnoses)
    other = replace(one, vocabulary=replace(one.vocabulary, diagnoses=renamed))
    before, after = (Baseline(CrossValidation.of(version, cases), version) for version in (one, other))
    assert "changes no" in before.against(before).sentence
    assert "nothing to compare" in after.against(before).sentence
