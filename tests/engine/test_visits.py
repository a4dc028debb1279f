"""Several cases of one patient say less than as many patients do."""

from dataclasses import replace

import numpy as np
import pytest
import statsmodels.api as sm
from scipy.special import expit

from evaluation.comparison import paired_difference
from evaluation.measures import log_loss, pair_losses
from evaluation.report import evaluate
from inference.cases import Cases
from inference.cross_validation import CrossValidation
from inference.settings import METHODS
from inference.uncertainty import uncertain
from inference.vocabulary import Diagnosis, Finding, Vocabulary
from tests.made_up import VOCABULARY, cases_of, knowledge_of, patients


def visiting(cases, times):
    rows = np.repeat(np.arange(len(cases)), times)
    return replace(cases.take(rows), ids=[f"v{at:05}" for at in range(len(rows))], patient_keys=rows)


@pytest.mark.parametrize("method", METHODS)
def test_seeing_every_patient_four_times_teaches_nothing_more(method):
    cases, others = cases_of(list(patients(120))), cases_of(list(patients(100, seed=1))).answers
    # An expert's bands, since a quantile of repeated values can fall one value further on.
    age, *rest = VOCABULARY.findings
    words = replace(VOCABULARY, findings=(replace(age, cuts=(16.0, 30.0, 50.0)), *rest))
    once, again = (uncertain(knowledge_of(seen, words, method=method), others) for seen in (cases, visiting(cases, 4)))
    assert again.probability == pytest.approx(once.probability, abs=1e-5)
    assert again.log_odds_deviation == pytest.approx(once.log_odds_deviation, rel=1e-4)


def test_a_patient_who_keeps_coming_sets_no_weight_alone():
    cases = cases_of(list(patients(120)))
    once, again = (knowledge_of(seen).learned.counts for seen in (cases, visiting(cases, [90] + [1] * 119)))
    fever = [counts.positive[counts.grid.rows(counts.grid.vocabulary.finding("fever"))] for counts in (once, again)]
    assert fever[1] == pytest.approx(fever[0])


def test_recognising_a_patient_is_not_taken_for_diagnosing():
    """The answers are noise, so nothing can beat the prior's log loss of 2 ln 2."""
    random = np.random.default_rng(0)
    words = Vocabulary(tuple(Finding(code=f"f{at}") for at in range(40)), (Diagnosis(code="a"), Diagnosis(code="b")))

    def noise(count):
        answers, truth = random.integers(2, size=(count, 40)).astype(float), np.eye(2)[np.arange(count) % 2]
        return Cases([str(at) for at in range(count)], answers, truth, np.ones(count, bool))

    seen, fresh = visiting(noise(60), 5), noise(1000)
    knowledge = knowledge_of(seen, words, exclusive=True)
    previewed = CrossValidation.of(knowledge.authored, seen).predict(knowledge.authored)
    assert log_loss(fresh.truth, knowledge.predict(fresh.answers)) < 1.1 * 2 * np.log(2)
    assert log_loss(seen.truth, previewed) > 0.9 * 2 * np.log(2)


def test_a_reports_intervals_do_not_narrow_with_repeated_visits():
    knowledge, cases = knowledge_of(cases_of(list(patients()))), cases_of(list(patients(100, seed=1)))
    once, again = (evaluate(knowledge, seen)[0]["overall"] for seen in (cases, visiting(cases, 4)))
    for name in ("log_loss", "auroc", "slope"):
        assert again[name] == pytest.approx(once[name], rel=1e-4)


def test_a_comparisons_interval_is_statsmodels_clustered_one_or_slightly_wider():
    random = np.random.default_rng(0)
    own = np.repeat(np.arange(300), random.integers(1, 7, 300))
    score = random.normal(-1, 1.5, (300, 3))
    truth = (random.random(score.shape) < expit(score)).astype(float)[own]
    before, after = (expit(score + random.normal(0, 0.4, score.shape))[own] for _ in "ab")
    touched = np.flatnonzero(random.random(len(own)) < 0.7)
    after = np.where(np.isin(np.arange(len(own)), touched)[:, None], after, before)
    changes = (pair_losses(truth, after) - pair_losses(truth, before)).sum(axis=1)
    fit = sm.OLS(changes, np.ones(len(own))).fit(cov_type="cluster", cov_kwds={"groups": own}, use_t=True)
    [[low, high]], ours = fit.conf_int(), paired_difference(truth, before, after, own)
    assert ours.change == pytest.approx((low + high) / 2)
    assert 0.999 < (ours.high - ours.low) / (high - low) < 1.25
    assert vars(paired_difference(truth[touched], before[touched], after[touched], own, touched)) == pytest.approx(
        vars(ours)
    )
