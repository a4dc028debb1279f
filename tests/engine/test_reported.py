"""The figures here are made up, except where a test names CADENZA's."""

import json
from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from scipy import stats

from inference.advice import Possibilities
from inference.arrays import logistic
from inference.authored import Authored
from inference.cases import answer_array
from inference.document import Origin, from_document, to_document
from inference.edits import Override, PriorOverride, Reported, SwitchOff, WrittenRule
from inference.errors import Refusal
from inference.knowledge import Knowledge
from inference.learning import learn
from inference.reported.wording import basis
from inference.settings import METHODS, Settings
from inference.vocabulary import Diagnosis, Finding, Vocabulary
from tests.made_up import ask, cases_of, knowledge_of, patients

TWO = Vocabulary(
    (
        Finding(code="age", kind="number"),
        Finding(code="level", kind="number"),
        Finding(code="male"),
        Finding(code="sign"),
    ),
    (Diagnosis(code="ill"), Diagnosis(code="well")),
)


def entry(**given):
    return Reported(**{"source": "A study", "diagnosis": "ill"} | given)


def sign(ill, well, **given):
    figures = {"finding": "sign", "answer": "yes", "patients": 100.0} | given
    return [entry(count=ill, **figures), entry(count=well, diagnosis="well", **figures)]


def knowing(*edits, rows=(), **settings):
    authored = Authored(vocabulary=TWO, settings=Settings(**{"exclusive": True} | settings)).with_edits(edits)
    authored.check()
    return Knowledge(authored, learn(TWO, cases_of(rows, TWO), authored.settings))


def odds(knowledge, method=None, **answers):
    p = ask(knowledge, method, **answers)["ill"]
    return p / (1 - p)


@pytest.mark.parametrize("method", METHODS)
def test_cadenzas_posterior_and_its_standard_deviation(method):
    knowledge = knowing(
        entry(rate=0.589, error=0.015),
        entry(finding="sign", answer="yes", rate=0.208, error=0.034),
        entry(finding="sign", answer="yes", rate=0.021, error=0.005, diagnosis=""),
        method=method,
    )
    # The level has no figure, so it adds neither evidence nor doubt.
    patient = answer_array(TWO, [{"sign": "yes", "level": 3.0}])
    p = knowledge.predict(patient)[0, 0]
    variance = knowledge.model().score_variances(knowledge.inputs(patient)[0]).sum()
    assert (p, p * (1 - p) * variance**0.5) == pytest.approx((0.93419, 0.01816), abs=1e-5)


def test_studies_are_pooled_and_an_answer_left_out_takes_the_rest():
    knowledge = knowing(*sign(80, 10), *sign(120, 90, source="Another", patients=300.0))
    assert odds(knowledge, sign="yes") == pytest.approx(200 / 100)
    assert odds(knowledge, sign="no") == pytest.approx(200 / 300)


def test_a_blank_condition_is_averaged_over():
    knowledge = knowing(*sign(80, 10, when="male"), *sign(40, 30, when="not male"))
    assert [odds(knowledge, sign="yes", male=male) for male in ("yes", "no")] == pytest.approx([8, 4 / 3])
    assert odds(knowledge, sign="yes") == pytest.approx(60 / 20)
    assert "Averaged over male" in basis(knowledge.authored, answer_array(TWO, [{"sign": "yes"}]), 3)


def test_cases_update_rates_and_priors_by_the_patients_on_each_side():
    rows = [({"sign": "yes" if at < 10 else "no"}, {"ill": 1.0}) for at in range(50)]
    rows += [({"sign": "yes" if at < 50 else "no"}, {"well": 1.0}) for at in range(150)]
    knowledge = knowing(entry(count=60, patients=100), *sign(80, 10), rows=rows, method="classical")
    assert ask(knowledge)["ill"] == pytest.approx((60 + 50) / 300, abs=0.001)
    assert odds(knowledge, sign="yes") / odds(knowledge) == pytest.approx((90 / 150) / (60 / 250))


def test_a_finding_that_sets_the_prior_is_not_counted_again():
    rows = [({"male": "yes"}, {"ill": 1.0}), ({"male": "no"}, {"well": 1.0})] * 30
    priors = [entry(when=when, rate=rate, patients=1e7) for when, rate in (("male", 0.3), ("not male", 0.1))]
    knowledge = knowing(*priors, rows=rows)
    assert [ask(knowledge, **given)["ill"] for given in ({"male": "yes"}, {})] == pytest.approx([0.3, 0.2], abs=1e-4)


def test_a_logistic_prior_holds_its_edge_and_says_so():
    knowledge = knowing(entry(form="logistic", a=-6, b=0.15, c=-0.001, over="age", low=30, high=70))
    assert np.log(odds(knowledge, age=43.0)) == pytest.approx(-6 + 0.15 * 43 - 0.001 * 43**2)
    assert odds(knowledge, age=95.0) == pytest.approx(odds(knowledge, age=70.0))
    said = [basis(knowledge.authored, answer_array(TWO, [{"age": age}]), 0) for age in (95.0, 50.0)]
    assert ["outside the range of 30 to 70" in text for text in said] == [True, False]


def test_gaussian_and_beta_curves_give_the_ratio_of_their_densities():
    shared = {"finding": "level", "low": 0, "high": 100, "deviation": 10}
    knowledge = knowing(
        entry(form="gaussian", mean=40, **shared), entry(form="beta", mean=50, diagnosis="well", **shared)
    )
    expected = stats.norm.pdf(33, 40, 10) / stats.beta.pdf(33, 12.5, 12.5, scale=100)
    assert odds(knowledge, level=33.0) == pytest.approx(expected)
    beyond, edge = knowledge.explain(answer_array(TWO, [{"level": -20.0}, {"level": 0.0}])).answers
    assert beyond == pytest.approx(edge)


def test_a_risk_score_multiplies_the_prior_odds():
    knowledge = knowing(
        entry(rate=0.2, error=0.01),
        entry(form="risk", finding="sign", answer="yes", a=0.5),
        entry(form="risk", finding="level", a=0.03, b=-0.0004, mean=200, over="age", low=30, high=70),
    )
    assert odds(knowledge, sign="yes", level=250.0, age=50.0) == pytest.approx(0.25 * np.exp(0.5 + 0.01 * 50))
    assert odds(knowledge, sign="no") == pytest.approx(0.25)


@pytest.mark.parametrize("method", METHODS)
def test_overrides_and_switches_win(method):
    reported = [entry(rate=0.2, error=0.01), *sign(80, 10)]
    override = Override(finding="sign", answer="yes", diagnosis="ill", ratio=3)
    assert odds(knowing(*reported, override), method, sign="yes") == pytest.approx(0.25 * 3)
    assert odds(knowing(*reported, SwitchOff(finding="sign", diagnosis="ill")), method, sign="yes") == pytest.approx(
        0.25
    )
    assert odds(knowing(*reported, PriorOverride(diagnosis="well", prior=0.5)), method, sign="yes") == pytest.approx(8)


@pytest.mark.parametrize(("method", "exclusive", "normalised"), list(product(METHODS, (True, False), (True, False))))
def test_the_explanation_rebuilds_the_probability(method, exclusive, normalised):
    cases = cases_of(list(patients(80, several=not exclusive, blanks=0.3)))
    plain = knowledge_of(cases, method=method, exclusive=exclusive, modified_normalised=normalised)
    edits = [
        entry(diagnosis="gout", form="logistic", a=-4, b=0.06, over="age_at_onset", low=20, high=70, patients=500),
        entry(diagnosis="ra", finding="joints", answer="few; many", when="fever", count=0, patients=40),
        entry(diagnosis="ra", finding="stiffness", answer="yes", form="risk", a=1),
        Override(finding="joints", answer="one", diagnosis="gout", ratio=4),
        WrittenRule(text="if fever then multiply ra by 2"),
    ]
    knowledge = replace(plain, authored=plain.authored.with_edits(edits))
    parts, predicted = knowledge.explain(cases.answers), knowledge.predict(cases.answers)
    assert logistic(parts.prior + parts.answers.sum(axis=1) + parts.rivals + parts.rules) == pytest.approx(predicted)
    assert np.vstack([knowledge.predict(row[None]) for row in cases.answers[:9]]) == pytest.approx(predicted[:9])
    assert np.abs(predicted - plain.predict(cases.answers)).max() > 0.05
    assert (knowledge.model().score_variances(knowledge.inputs(cases.answers)[0]) > 0).all()


def test_advice_knows_reported_findings_and_a_document_keeps_them():
    knowledge = knowing(*sign(80, 10), entry(when="age < 50", rate=0.1), entry(when="age >= 50", rate=0.4))
    copy, _ = from_document(json.dumps(to_document(knowledge, Origin(code="a", name="A", number=1))))
    blank = answer_array(TWO, [{}])
    best = Possibilities.of(copy).outlook(blank, copy.predict(blank)[0]).best_questions()
    assert [finding.code for finding, bits in best if bits > 1e-6] == ["sign", "age"]


@pytest.mark.parametrize(
    ("edits", "said"),
    [
        ([entry(rate=59)], "between 0 and 1"),
        ([entry(count=5, patients=4)], "count and its patients"),
        ([entry(rate=0.5, source="")], "source"),
        ([entry(rate=0.5, mean=3)], "no use for mean"),
        ([entry(form="logistic", a=1, over="age")], "range"),
        (sign(5, 5, when="sign"), "cannot depend on sign"),
        (sign(5, 5, finding="gone"), "no finding"),
        ([*sign(60, 5), *sign(60, 5, answer="no")], "more than 1"),
        ([*sign(60, 5), entry(rate=0.5, when="sign")], "counted twice"),
    ],
)
def test_an_unusable_entry_is_refused(edits, said):
    with pytest.raises(Refusal, match=said):
        knowing(*edits)
