import pytest

from inference.cases import answer_array
from inference.errors import Refusal
from inference.grammar import parse_rule
from inference.settings import METHODS
from inference.syntax import Mistake
from inference.vocabulary import Answer, Diagnosis, Finding, Vocabulary
from tests.made_up import VOCABULARY, ask, cases_of, knowledge_of, patients

CASES = cases_of(list(patients()))
AGE_16 = "if age_at_onset < 16 then exclude ra"


@pytest.mark.parametrize(
    ("condition", "answers", "fires"),
    [
        ("age_at_onset < 16", {"age_at_onset": 15.99}, True),
        ("age_at_onset < 16", {"age_at_onset": 16}, False),
        ("age_at_onset >= 16", {"age_at_onset": 16}, True),
        ("age_at_onset < 16", {}, False),
        ("not age_at_onset < 16", {}, False),
        ("joints != one", {}, False),
        ("not (fever and stiffness)", {"fever": "no"}, True),
        ("not (fever and stiffness)", {"fever": "yes"}, False),
        ("fever OR stiffness", {"fever": "yes"}, True),
        ("fever or stiffness and joints = one", {"fever": "yes", "stiffness": "no"}, True),
        ("joints in (few, many)", {"joints": "many"}, True),
        ("at least 2 of (fever, stiffness, joints = one)", {"fever": "yes", "joints": "one"}, True),
        ("at least 2 of (fever, stiffness, joints = one)", {"fever": "yes", "joints": "few"}, False),
    ],
)
def test_a_rule_fires_only_when_its_condition_is_known_to_hold(condition, answers, fires):
    rule = parse_rule(f"if {condition} then exclude ra", VOCABULARY)
    assert rule.fires(answer_array(VOCABULARY, [answers])).tolist() == [fires]
    assert parse_rule(rule.text(), VOCABULARY) == rule


@pytest.mark.parametrize("method", METHODS)
def test_an_excluded_diagnosis_leaves_the_contest(method):
    before = ask(knowledge_of(CASES, exclusive=True), method, age_at_onset=15)
    after = ask(knowledge_of(CASES, exclusive=True, rules=[AGE_16]), method, age_at_onset=15)
    assert after["ra"] == 0
    assert after["juvenile"] == pytest.approx(before["juvenile"] / (1 - before["ra"]))


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("exclusive", [True, False])
def test_rules_that_exclude_everything_give_zeros(method, exclusive):
    rules = [f"if fever then exclude {code}" for code in VOCABULARY.diagnosis_by_code]
    assert set(ask(knowledge_of(CASES, rules=rules, exclusive=exclusive), method, fever="yes").values()) == {0}


@pytest.mark.parametrize(
    ("text", "position", "message"),
    [
        ("if age_at_onst < 16 then exclude ra", 3, "Did you mean “age_at_onset”"),
        ("if fever then exclude guot", 22, "Did you mean “gout”"),
        ("if joints = meny then exclude ra", 12, "Did you mean “many”"),
        ("if joints < 3 then exclude ra", 10, "not a number"),
        ("if age_at_onset < then exclude ra", 18, "Expected a name or a number"),
        ("if age_at_onset then exclude ra", 3, "compare it with a value"),
        ("if at least 3 of (fever, stiffness) then exclude ra", 12, "from 1 to 2"),
        ("if fever", 8, "the text stops"),
        ("", 0, "Expected “if”"),
    ],
)
def test_a_mistake_is_named_at_its_position(text, position, message):
    with pytest.raises(Mistake, match=message) as raised:
        parse_rule(text, VOCABULARY)
    assert raised.value.position == position


@pytest.mark.parametrize("condition", ["not " * 500 + "fever", " or ".join(["fever"] * 1000)])
def test_a_rule_past_the_limits_is_refused(condition):
    with pytest.raises(Refusal, match="up to"):
        parse_rule(f"if {condition} then exclude ra", VOCABULARY)


def test_awkward_names_survive_being_written_out():
    stiffness = Finding(code="in", kind="choice", answers=(Answer(code='1-4 "h"'), Answer(code="2")))
    vocabulary = Vocabulary((stiffness, Finding(code="class"), Finding(code="2nd")), (Diagnosis(code="or"),))
    rule = parse_rule('''if "in" in ('1-4 "h"', 2) and class and 2nd then exclude "or"''', vocabulary)
    assert parse_rule(rule.text(), vocabulary) == rule


def test_a_rule_reads_as_a_sentence():
    assert parse_rule(AGE_16, VOCABULARY).sentence() == "If age_at_onset is under 16, then ra is excluded."
