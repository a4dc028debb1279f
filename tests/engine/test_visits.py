"""Several cases of one patient say less than as many patients do."""

from dataclasses import replace

import numpy as np
import pytest

from evaluation.impact import Baseline
from evaluation.measures import log_loss
from evaluation.report import evaluate
from inference.cases import Cases
from inference.cross_validation import CrossValidation
from inference.edits import Reported
from inference.knowledge import Knowledge
from inference.settings import METHODS
from inference.uncertainty import uncertain
from inference.vocabulary import Diagnosis, Finding, Vocabulary
from tests.made_up import VOCABULARY, cases_of, knowledge_of, patients


def visiting(cases, times):
    rows = np.repeat(np.arange(len(cases)), times)
    return replace(cases.take(rows), ids=[f"v{at:05}" for at in range(len(rows))], patient_keys=rows)


STUDY = [
    Reported(source="A study", diagnosis="gout", count=20, patients=100.0),
    Reported(source="A study", diagnosis="gout", finding="fever", answer="yes", count=12, patients=20.0),
    Reported(source="A study", diagnosis="", finding="fever", answer="yes", count=8, patients=80.0),
]


@pytest.mark.parametrize("literature", [[], STUDY])
@pytest.mark.parametrize("method", METHODS)
def test_seeing_every_patient_four_times_teaches_nothing_more(method, literature):
    def knowing(seen):
        local = knowledge_of(seen, words, method=method)
        return Knowledge(local.authored.with_edits(literature), local.learned)

    cases, others = cases_of(list(patients(120))), cases_of(list(patients(100, seed=1))).answers
    # An expert's bands, since a quantile of repeated values can fall one value further on.
    age, *rest = VOCABULARY.findings
    words = replace(VOCABULARY, findings=(replace(age, cuts=(16.0, 30.0, 50.0)), *rest))
    once, again = (uncertain(knowing(seen), others) for seen in (cases, visiting(cases, 4)))
    assert again.probability == pytest.approx(once.probability, abs=1e-5)
    assert again.log_odds_deviation == pytest.approx(once.log_odds_deviation, rel=1e-4)


def test_a_patient_who_keeps_coming_counts_once():
    cases = cases_of(list(patients(120)))
    once, again = (knowledge_of(seen).learned.counts for seen in (cases, visiting(cases, [90] + [1] * 119)))
    fever = [counts.positive[counts.grid.rows(counts.grid.vocabulary.finding("fever"))] for counts in (once, again)]
    assert fever[1] == pytest.approx(fever[0])
    assert again.prevalence == pytest.approx(cases.truth.sum(axis=0))


@pytest.mark.parametrize("visits", [5, [30] * 6 + [1] * 54])
def test_recognising_a_patient_is_not_taken_for_diagnosing(visits):
    """The answers are noise, so nothing can beat the prior's log loss of 2 ln 2."""
    random = np.random.default_rng(0)
    words = Vocabulary(tuple(Finding(code=f"f{at}") for at in range(40)), (Diagnosis(code="a"), Diagnosis(code="b")))

    def noise(count):
        answers, truth = random.integers(2, size=(count, 40)).astype(float), np.eye(2)[np.arange(count) % 2]
        return Cases([str(at) for at in range(count)], answers, truth, np.ones(count, bool))

    seen, fresh = visiting(noise(60), visits), noise(1000)
    knowledge = knowledge_of(seen, words, exclusive=True)
    previewed = Baseline(CrossValidation.of(knowledge.authored, seen), knowledge.authored).tally
    assert log_loss(fresh.truth, knowledge.predict(fresh.answers)) < 1.1 * 2 * np.log(2)
    assert previewed.measures()["log_loss"] > 0.9 * 2 * np.log(2)


def test_repeated_visits_change_no_figure_of_a_report():
    knowledge, cases = knowledge_of(cases_of(list(patients()))), cases_of(list(patients(100, seed=1)))
    once, again = (evaluate(knowledge, seen)[0] for seen in (cases, visiting(cases, [40, 3] + [1] * 98)))
    assert (again["cases"], again["other_cases_of_these_patients"]) == (100, 41)
    for name in ("overall", "diagnoses", "paper", "calibration"):
        assert again[name] == once[name]


def test_the_visit_for_prevalence_is_scored_but_a_rule_is_checked_on_all():
    knowledge = knowledge_of(cases_of(list(patients())), rules=["if fever then exclude gout"])
    visits = [({"fever": "no" if at == 7 else "yes"}, {"gout": 1.0}) for at in range(20)]
    cases = replace(cases_of(visits, for_prevalence=np.arange(20) == 7), patient_keys=np.zeros(20, int))
    report, predictions = evaluate(knowledge, cases)
    assert predictions.ids == [cases.ids[7]]
    assert report["true_diagnoses_excluded"] == 19
