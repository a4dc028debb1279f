import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import mutual_info_score

from inference import frames
from inference.advice import Possibilities
from inference.cases import answer_array
from inference.errors import Refusal
from inference.normals import normal_answers, with_rest_normal
from inference.vocabulary import Finding, Vocabulary
from tests.made_up import VOCABULARY, ask, cases_of, knowledge_of, patients

ROWS = list(patients(3000, blanks=0))


def outlook(knowledge, **answers):
    patient = answer_array(knowledge.vocabulary, [answers])
    return Possibilities.of(knowledge).outlook(patient, knowledge.predict(patient)[0])


def information(knowledge, **answers):
    return {finding.code: bits for finding, bits in outlook(knowledge, **answers).best_questions()}


def test_expected_information_is_the_mutual_information_of_the_cases():
    cases = cases_of(ROWS)
    bits = sum(mutual_info_score(column, cases.answers[:, 2]) for column in cases.truth.T) / np.log(2)
    assert information(knowledge_of(cases, exclusive=True))["joints"] == pytest.approx(bits, rel=0.02)


def test_a_repeat_of_an_answered_question_tells_little_and_a_burden_waits_its_turn():
    more = (Finding(code="again"), Finding(code="scan", burden="major_test"))
    vocabulary = Vocabulary((*VOCABULARY.findings, *more), VOCABULARY.diagnoses)
    rows = [(a | {"again": a["stiffness"], "scan": "yes" if a["joints"] == "one" else "no"}, made) for a, made in ROWS]
    knowledge = knowledge_of(cases_of(rows, vocabulary), vocabulary, exclusive=True)
    first, later = information(knowledge), information(knowledge, stiffness="yes")
    assert later["again"] < first["again"] / 2
    assert "stiffness" not in later
    assert first["scan"] > first["stiffness"]
    assert list(first).index("scan") > list(first).index("stiffness")


def test_a_tests_range_is_the_extremes_of_really_answering_it():
    knowledge = knowledge_of(cases_of(ROWS[:300]), exclusive=True, rules=["if age_at_onset > 70.5 then exclude ra"])
    found = {finding.code: (low, high) for finding, low, high in outlook(knowledge, fever="yes").ranges()}
    tried = np.array([list(ask(knowledge, fever="yes", age_at_onset=float(age)).values()) for age in range(120)])
    np.testing.assert_allclose(found["age_at_onset"], [tried.min(axis=0), tried.max(axis=0)])


def test_support_names_the_answer_and_where_it_leads():
    knowledge = knowledge_of(cases_of(ROWS[:300]), exclusive=True)
    support = {finding.code: (answer, p) for finding, answer, p in outlook(knowledge).support(0)}
    assert support["joints"] == ("one", pytest.approx(ask(knowledge, joints="one")["gout"]))


def test_support_gives_each_raising_finding_once_and_the_strongest_first():
    knowledge = knowledge_of(cases_of(ROWS[:300]), exclusive=True)
    grid, now = knowledge.learned.counts.grid, ask(knowledge, fever="no")
    for at, diagnosis in enumerate(now):
        found = outlook(knowledge, fever="no").support(at)
        reached = [p for _, _, p in found]
        assert reached == sorted(reached, reverse=True) and min(reached) > now[diagnosis]
        assert len({finding for finding, _, _ in found}) == len(found)
        assert all(answer in grid.answer_codes(finding) and finding.code != "fever" for finding, answer, _ in found)


def test_only_tests_have_ranges_once_any_finding_is_marked_as_one():
    vocabulary = Vocabulary((*VOCABULARY.findings, Finding(code="scan", burden="test")), VOCABULARY.diagnoses)
    rows = [(a | {"scan": "yes" if a["joints"] == "one" else "no"}, made) for a, made in ROWS[:300]]
    knowledge = knowledge_of(cases_of(rows, vocabulary), vocabulary, exclusive=True)
    [(finding, low, high)] = outlook(knowledge).ranges()
    tried = [list(ask(knowledge, scan=answer).values()) for answer in ("yes", "no")]
    assert finding.code == "scan"
    np.testing.assert_allclose([low, high], np.sort(tried, axis=0))


def test_there_is_no_advice_once_everything_is_answered():
    done = outlook(knowledge_of(cases_of(ROWS[:50])), **ROWS[0][0])
    assert (done.best_questions(), done.ranges(), done.support(0)) == ([], [], [])


def test_a_data_frame_is_read_as_a_case_file_would_be():
    knowledge = knowledge_of(cases_of(ROWS[:300]))
    frame = pd.DataFrame({"Age at onset": [12, None], "fever": [True, None], "joints": ["MANY", "?"]}, ["a", "b"])
    expected = {"a": ask(knowledge, age_at_onset=12.0, fever="yes", joints="many"), "b": ask(knowledge)}
    assert frames.predict(knowledge, frame).to_dict("index") == {k: pytest.approx(v) for k, v in expected.items()}
    for bad, message in (
        ({"fevr": [1]}, "Did you mean"),
        ({"age_at_onset": [np.inf]}, "Infinity"),
        ({"fever": [2]}, "not an answer"),
    ):
        with pytest.raises(Refusal, match=message):
            frames.predict(knowledge, pd.DataFrame(bad))


def test_a_blank_test_is_never_taken_to_be_normal():
    vocabulary = Vocabulary((Finding(code="rash"), Finding(code="scan", burden="major_test")), VOCABULARY.diagnoses)
    filled = with_rest_normal(normal_answers(vocabulary), answer_array(vocabulary, [{}]))
    np.testing.assert_array_equal(filled, [[0, np.nan]])
