from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from evaluation.criteria import criteria_accuracy
from inference.cases import answer_array
from inference.derived import derivations
from inference.edits import SwitchOff
from inference.errors import Refusal
from inference.grammar import parse_condition
from inference.knowledge import Knowledge
from inference.settings import METHODS
from inference.vocabulary import Answer, Finding, Vocabulary
from tests.made_up import VOCABULARY, ask, cases_of, knowledge_of, patients

ROWS = list(patients(300))
POINTS = "at least 3 points of (2 for fever, -1 for stiffness, highest of (1 for joints != one, 3 for joints = many))"


def extended(*findings):
    return Vocabulary((*VOCABULARY.findings, *findings), VOCABULARY.diagnoses)


def computed(finding, **answers):
    vocabulary = extended(finding)
    return derivations(vocabulary).known(answer_array(vocabulary, [answers]))[
        0, vocabulary.finding_by_code[finding.code]
    ]


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("age_at_onset -0.4", 16),
        ("2 + 3 * 2 ^ 2", 14),
        ("-2^2 + 2^-1", -3.5),
        ("(2 + 3) * 4 / 2 / 5", 2),
        ("1 / (age_at_onset - 16.4)", np.nan),
    ],
)
def test_arithmetic(formula, expected):
    np.testing.assert_equal(computed(Finding(code="x", kind="number", formula=formula), age_at_onset=16.4), expected)


def test_a_choice_waits_for_its_earlier_branches_and_may_be_entered_directly():
    answers = tuple(Answer(code=code) for code in "abc")
    choice = Finding(code="x", kind="choice", answers=answers, formula="a if fever; b if stiffness; otherwise c")
    assert [computed(choice, fever="yes"), computed(choice, fever="no", stiffness="no")] == [0, 2]
    assert np.isnan(computed(choice, stiffness="yes", x="c"))
    asked = replace(choice, also_asked=True)
    assert [computed(asked, x="c"), computed(asked, x="c", fever="yes")] == [2, 0]


def test_a_points_table_is_decided_only_when_no_way_of_filling_the_blanks_could_change_it():
    condition = parse_condition(POINTS, VOCABULARY)
    assert parse_condition(condition.text(), VOCABULARY) == condition
    options = {"fever": ["yes", "no"], "stiffness": ["yes", "no"], "joints": ["one", "few", "many"]}
    for given in product(*([None, *answers] for answers in options.values())):
        filled = product(*([one] if one else answers for one, answers in zip(given, options.values(), strict=True)))
        met = {2 * (f == "yes") - (s == "yes") + {"one": 0, "few": 1, "many": 3}[j] >= 3 for f, s, j in filled}
        truth = condition.truth(answer_array(VOCABULARY, [dict(zip(options, given, strict=True))]))[0]
        assert truth == (met.pop() if len(met) == 1 else 0.5), given


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("replaces_parts", [True, False])
def test_evidence_that_a_derived_finding_repeats_counts_once(method, replaces_parts):
    vocabulary = extended(Finding(code="stiff", formula="stiffness", replaces_parts=replaces_parts))
    plain, repeated = knowledge_of(cases_of(ROWS)), knowledge_of(cases_of(ROWS, vocabulary), vocabulary)
    assert ask(repeated, method, stiffness="yes") == pytest.approx(
        ask(plain, method, stiffness="yes"), abs=0.01 if replaces_parts else 1e-12
    )


def test_a_rule_reads_a_derived_finding():
    vocabulary = extended(Finding(code="child", formula="age_at_onset < 16"))
    knowledge = knowledge_of(cases_of(ROWS, vocabulary), vocabulary, rules=["if child then exclude ra"])
    assert ask(knowledge, age_at_onset=12.0)["ra"] == 0 < ask(knowledge)["ra"]


def test_cycles_and_double_counting_are_refused():
    with pytest.raises(Refusal, match=r"computed from itself: . → . → ."):
        derivations(extended(Finding(code="a", formula="b or fever"), Finding(code="b", formula="a")))
    with pytest.raises(Refusal, match="counted twice"):
        derivations(extended(*(Finding(code=code, formula="fever", replaces_parts=True) for code in "ab")))


def test_criteria_accuracy_sets_open_cases_and_possible_diagnoses_aside():
    accuracy = criteria_accuracy(np.array([1, 1, 0, 0, 1, np.nan, 1]), np.array([1, 1, 1, 0, 0, 1, 0.5]))
    assert (accuracy["sensitivity"]["rate"], accuracy["specificity"]["rate"]) == (2 / 3, 1 / 2)
    assert (accuracy["open"], accuracy["possible"]) == (1, 1)


@pytest.mark.parametrize("method", ["calibrated", "classical"])
@pytest.mark.parametrize("exclusive", [True, False])
def test_a_finding_can_be_switched_off_for_one_diagnosis_or_for_all(method, exclusive):
    knowledge = knowledge_of(cases_of(ROWS), exclusive=exclusive)

    def switched(*diagnoses):
        switches = [SwitchOff(finding="joints", diagnosis=diagnosis) for diagnosis in diagnoses]
        return Knowledge(knowledge.authored.with_edits(switches), knowledge.learned)

    assert ask(switched(""), method, joints="one", fever="yes") == ask(knowledge, method, fever="yes")
    alone, before = ask(switched("gout"), method, joints="one"), ask(knowledge, method)
    assert alone["gout"] == pytest.approx(before["gout"])
    assert alone["ra"] < before["ra"]


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("exclusive", [True, False])
def test_a_rule_multiplies_the_odds_exactly(method, exclusive):
    rules = ["if fever then multiply the odds of gout by 3", 'if fever then flag "Hot"']
    before, after = (
        ask(knowledge_of(cases_of(ROWS), exclusive=exclusive, rules=own), method, fever="yes", joints="few")["gout"]
        for own in ([], rules)
    )
    assert after / (1 - after) == pytest.approx(3 * before / (1 - before))
