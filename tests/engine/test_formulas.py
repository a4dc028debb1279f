from math import exp, log

import numpy as np
import pytest
from sklearn.naive_bayes import CategoricalNB

from inference.bands import automatic_cuts
from inference.edits import Override, PriorOverride
from inference.errors import Refusal
from inference.vocabulary import Answer, Diagnosis, Finding, Vocabulary
from tests.made_up import VOCABULARY, ask, cases_of, knowledge_of, patients

PAPER_METHODS = ["classical", "modified"]
CASES = cases_of(list(patients()))
TWO = Vocabulary((Finding(code="sign"),), (Diagnosis(code="a"), Diagnosis(code="b")))
# With a: 3 yes and 1 no. With b: 1 yes, 4 no and a blank.
TEN = [({"sign": "yes"}, {"a": 1})] * 3 + [({"sign": "no"}, {"a": 1}), ({"sign": "yes"}, {"b": 1}), ({}, {"b": 1})]
TEN += [({"sign": "no"}, {"b": 1})] * 4


def odds(p):
    return p / (1 - p)


def test_classical_agrees_with_scikit_learn():
    cases = cases_of(list(patients(500, blanks=0)))
    knowledge = knowledge_of(cases, exclusive=True)
    coded = cases.answers.copy()
    coded[:, 0] = np.digitize(coded[:, 0], knowledge.learned.counts.grid.cuts["age_at_onset"])
    prior = cases.truth.sum(axis=0) + 0.5
    peer = CategoricalNB(alpha=0.5, class_prior=prior / prior.sum()).fit(coded, cases.truth.argmax(axis=1))
    np.testing.assert_allclose(knowledge.predict(cases.answers, "classical"), peer.predict_proba(coded), rtol=1e-10)


def test_classical_by_hand_counts_only_those_who_answered():
    a, b = 4.5 / 11 * 3.5 / 5, 6.5 / 11 * 1.5 / 6
    assert ask(knowledge_of(cases_of(TEN, TWO), TWO), "classical", sign="yes")["a"] == pytest.approx(a / (a + b))


def test_modified_by_hand():
    weight = log((3.5 / 4.5) / (1.5 / 5.5))
    a, b = odds(4.5 / 11) * exp(0.8 * weight), odds(6.5 / 11) * exp(-0.8 * weight)
    cases = cases_of(TEN, TWO)
    assert ask(knowledge_of(cases, TWO), "modified", sign="yes")["a"] == pytest.approx(a / (a + b))
    unnormalised = knowledge_of(cases, TWO, modified_normalised=False)
    assert ask(unnormalised, "modified", sign="yes")["a"] == pytest.approx(a / (1 + a))


@pytest.mark.parametrize("weight", [0.5, 0.25])
def test_a_possible_diagnosis_counts_on_both_sides(weight):
    cases = cases_of([*TEN, ({"sign": "yes"}, {"a": 0.5, "b": 1})], TWO)
    counts = knowledge_of(cases, TWO, possible_weight=weight).learned.counts
    assert (counts.positive[1, 0], counts.negative[1, 0]) == (3 + weight, 2 - weight)


def test_cases_not_for_prevalence_inform_weights_but_not_priors():
    cases = cases_of(TEN + [({"sign": "yes"}, {"a": 1})] * 50, TWO, [True] * 10 + [False] * 50)
    counts = knowledge_of(cases, TWO).learned.counts
    assert counts.prior.tolist() == [4.5 / 11, 6.5 / 11]
    assert counts.positive[1, 0] == 53


def test_none_of_these_joins_the_normalisation():
    knowledge = knowledge_of(cases_of(TEN + [({}, {})] * 9, TWO), TWO)
    assert ask(knowledge, "classical") == pytest.approx({"a": 4.5 / 20.5, "b": 6.5 / 20.5})


@pytest.mark.parametrize("method", PAPER_METHODS)
def test_a_diagnosis_without_cases_and_an_unseen_answer_are_neutral(method):
    sign = Finding(code="sign", kind="choice", answers=tuple(Answer(code=c) for c in ("yes", "no", "unseen")))
    vocabulary = Vocabulary((sign,), (*TWO.diagnoses, Diagnosis(code="c")))
    knowledge = knowledge_of(cases_of(TEN, vocabulary), vocabulary)
    np.testing.assert_allclose(knowledge.model(method).ratios[:, 2], 1)
    assert ask(knowledge, method, sign="unseen") == pytest.approx(ask(knowledge, method))


@pytest.mark.parametrize(("finding", "answer", "value"), [("fever", "yes", "yes"), ("age_at_onset", "<16", 15.9)])
def test_under_classical_an_override_multiplies_the_prior_odds(finding, answer, value):
    override = Override(finding=finding, answer=answer, diagnosis="ra", ratio=7)
    priors = [PriorOverride(diagnosis="gout", prior=0.6)]
    knowledge = knowledge_of(CASES, exclusive=True, overrides=[override], priors=priors)
    before, after = ask(knowledge, "classical"), ask(knowledge, "classical", **{finding: value})
    assert before["gout"] == pytest.approx(0.6)
    assert odds(after["ra"]) == pytest.approx(7 * odds(before["ra"]))


def test_under_modified_one_override_sets_both_of_two_exclusive_diagnoses():
    override = Override(finding="sign", answer="yes", diagnosis="a", ratio=4)
    model = knowledge_of(cases_of(TEN, TWO), TWO, exclusive=True, overrides=[override]).model("modified")
    np.testing.assert_allclose(model.weights[1], [0.8 * log(4), -0.8 * log(4)])


def test_overrides_that_set_the_same_weight_are_refused():
    bands = [Override(finding="age_at_onset", answer=band, diagnosis="ra", ratio=2) for band in ("<20", "19..30")]
    with pytest.raises(Refusal, match="same weight"):
        knowledge_of(CASES, overrides=bands)


def test_a_value_on_an_edge_is_in_the_band_above():
    knowledge = knowledge_of(CASES)
    edge = knowledge.learned.counts.grid.cuts["age_at_onset"][1]
    on, above, below = (ask(knowledge, "classical", age_at_onset=edge + step) for step in (0, 1e-9, -1e-9))
    assert on == above != below


def test_automatic_bands_are_fifths_and_never_empty():
    assert automatic_cuts(np.arange(100.0)) == (20, 40, 60, 80)
    assert automatic_cuts(np.array([0.0] * 90 + list(range(1, 11)))) == (1,)
    assert automatic_cuts(np.array([0, 1, 3, np.nan, 3])) == (1, 3)
    assert automatic_cuts(np.array([np.nan])) == ()


@pytest.mark.parametrize("method", PAPER_METHODS)
def test_thousands_of_extreme_findings_overflow_nothing(method):
    vocabulary = Vocabulary(tuple(Finding(code=f"f{at}") for at in range(2000)), VOCABULARY.diagnoses)
    overrides = [Override(finding=f.code, answer="yes", diagnosis="ra", ratio=1e6) for f in vocabulary.findings]
    knowledge = knowledge_of(cases_of([], vocabulary), vocabulary, overrides=overrides, exclusive=True)
    assert ask(knowledge, method, **dict.fromkeys(vocabulary.finding_by_code, "yes")) == {
        "gout": 0,
        "juvenile": 0,
        "ra": 1,
    }
