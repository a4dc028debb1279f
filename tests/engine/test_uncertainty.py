"""CADENZA's figures are from Diamond and others, J Am Coll Cardiol 1983;1:444."""

import numpy as np
import pytest
from scipy.optimize import brentq
from scipy.stats import beta

from inference.beta import Beta
from inference.cases import Cases
from inference.edits import OutcomeGroup
from inference.outcomes import estimates
from inference.uncertainty import uncertain
from inference.vocabulary import Diagnosis, Finding, Vocabulary
from tests.made_up import cases_of, knowledge_of, patients


def group(name, mean, deviation, patients, **more):
    return OutcomeGroup(
        outcome="x", group=name, diagnosis="d", mean=mean, deviation=deviation, patients=patients, **more
    )


@pytest.mark.parametrize(
    ("mean", "deviation", "psi"), [(0.8, 0.1, 0.81007), (0.1, 0.05, 0.09464), (0.704, 0.322, 0.77682)]
)
def test_the_exact_posterior(mean, deviation, psi):
    assert Beta.of(mean, deviation).exact_posterior() == pytest.approx(psi, abs=1e-5)


def test_extent_of_disease():
    vessels = [("1", 0.557, 0.377, "single"), ("2", 0.730, 0.323, "multi"), ("3", 0.746, 0.331, "multi")]
    groups = [
        group(name, mean, deviation, 40, equal_weights=True, shown_as=shown) for name, mean, deviation, shown in vessels
    ]

    def multivessel(p):
        return estimates(groups, "d", p)[1]

    assert multivessel(0.99).if_present == pytest.approx(0.85, abs=0.005)
    assert brentq(lambda p: multivessel(p).overall - 0.5, 0.5, 0.99) == pytest.approx(0.75, abs=0.015)
    assert brentq(lambda p: multivessel(p).if_present - 0.5, 0.01, 0.9) == pytest.approx(0.25, abs=0.015)
    assert (multivessel(0.9).caution, multivessel(0.91).caution) == (False, True)
    assert multivessel(1.0).if_present == multivessel(0.99).if_present


def test_events_in_a_year_average_to_the_papers_rate():
    rows = [("", 0.547, 0.375, 5250, 907), ("infarction", 0.825, 0.276, 92, 7), ("death", 0.763, 0.294, 76, 8)]
    groups = [
        group(name, mean, deviation, weight, sample=sample, shown_as=name)
        for name, mean, deviation, weight, sample in rows
    ]
    # The probabilities of all the diseased patients, as evenly spaced quantiles of each group's beta.
    rate = 0
    for one in groups:
        shape = Beta.of(one.mean, one.deviation)
        spread = beta.ppf((np.arange(60) + 0.5) / 60, shape.a, shape.b)
        rate += one.patients / 5418 * np.mean([sum(e.if_present for e in estimates(groups, "d", p)) for p in spread])
    assert rate == pytest.approx(0.031, abs=0.004)
    low, high = (estimates(groups, "d", p)[0] for p in (0.5, 0.98))
    assert low.low < low.if_present < low.high
    assert high.high - high.low > 2 * (low.high - low.low)


@pytest.mark.parametrize("method", ["calibrated", "classical"])
@pytest.mark.parametrize("diagnoses", [2, 4])
def test_intervals_cover_the_true_probability_about_95_percent_of_the_time(method, diagnoses):
    vocabulary = Vocabulary(
        tuple(Finding(code=f"f{at}") for at in range(8)), tuple(Diagnosis(code=f"d{at}") for at in range(diagnoses))
    )
    random, covered = np.random.default_rng(0), []
    for _ in range(40):
        prior, rates = random.dirichlet(np.full(diagnoses, 8)), random.beta(2, 3, (diagnoses, 8))
        had = random.choice(diagnoses, 700, p=prior)
        answers = (random.random((700, 8)) < rates[had]).astype(float)
        cases = Cases([str(at) for at in range(500)], answers[:500], np.eye(diagnoses)[had[:500]], np.ones(500, bool))
        asked = np.where(random.random((200, 8)) < 0.6, answers[500:], np.nan)
        true = prior * np.exp((asked == 1) @ np.log(rates.T) + (asked == 0) @ np.log1p(-rates.T))
        true /= true.sum(axis=1, keepdims=True)
        low, high = uncertain(knowledge_of(cases, vocabulary, exclusive=True, method=method), asked).interval
        covered.append(((low <= true) & (true <= high)).mean())
    assert 0.9 <= np.mean(covered) <= 0.985


def test_an_interval_narrows_with_more_cases_and_an_exclusion_has_none():
    child = cases_of([({"age_at_onset": 15.0, "joints": "one"}, {})]).answers
    few, many = (
        uncertain(knowledge_of(cases_of(list(patients(count))), rules=["if age_at_onset < 16 then exclude ra"]), child)
        for count in (50, 2000)
    )
    assert many.log_odds_deviation[0, 0] < few.log_odds_deviation[0, 0]
    assert [end[0, 2] for end in many.interval] == [0, 0]
