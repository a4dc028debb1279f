"""Figures are from Bernelot Moens and van der Korst, Ann Rheum Dis 1992;51:266."""

import numpy as np
import pytest
from scipy.stats import binomtest
from sklearn import metrics

from evaluation import paper
from evaluation.calibration import Tally
from evaluation.measures import calibration_gap, log_loss

RNG = np.random.default_rng(1)
PREDICTED = RNG.beta(0.5, 2, (300, 8)).round(2).clip(0.01, 0.99)
TRUTH = (RNG.random(PREDICTED.shape) < PREDICTED).astype(float)


def the_papers_pairs():
    """570 patients by 15 diagnoses, with 694 definite and 145 possible."""
    return np.repeat([1, 0.5, 0], [694, 145, 7711]).reshape(570, 15)


@pytest.mark.parametrize(
    ("n", "expected", "observed", "se", "z", "digits"),
    [(570, 435, 427, 10.2, -0.8, 1), (570, 84, 172, 8.5, 10.4, 1), (148, 73, 82, 6.08, 1.48, 2)],
)
def test_standard_errors_and_z_of_tables_3_and_4(n, expected, observed, se, z, digits):
    row = paper.expected_and_observed(n, expected, observed)
    assert (round(row["se"], digits), round(row["z"], digits)) == (se, z)


def test_table_3_from_predictions():
    predicted = np.tile([84 / 570, 435 / 570], (570, 1))
    truth = np.column_stack([np.arange(570) < 172, 0.5 * (np.arange(570) < 427)])
    assert [round(row["z"], 1) for row in paper.by_rank(truth, predicted)] == [-0.8, 10.4]


def test_table_4_covers_each_patients_first_five_only():
    rows = paper.by_band(the_papers_pairs(), RNG.dirichlet(np.ones(15), 570))
    assert sum(row["n"] for row in rows) == 2850
    assert [row["low"] for row in rows] == [0.95, 0.8, 0.6, 0.4, 0.2, 0.1, 0.05, 0.02, 0]


def test_tables_2_and_5():
    truth = the_papers_pairs()
    predicted = np.select([truth == 1, truth == 0.5], [0.489, 0.116], 0.023)
    assert [round(row["q"], 3) for row in paper.accuracy_coefficients(truth, predicted)] == [0.489, 0.616, 0.977, 0.931]
    assert round(paper.accuracy_coefficients(truth, 0 * predicted)[-1]["q"], 3) == 0.910
    overall = paper.mean_probabilities(truth, predicted, list("abcdefghijklmno"))[-1]
    assert overall == pytest.approx(
        {"diagnosis": None, "cases": 839, "definite": 0.489, "possible": 0.116, "absent": 0.023}
    )


def test_top_five_counts_possible_diagnoses_and_never_an_excluded_one():
    predicted = np.array([[0.3, 0.2, 0.2, 0.1, 0.1, 0.05], [1, 0, 0, 0, 0, 0]])
    truth = np.array([[1, 0, 0, 0, 0.5, 1], [0, 1, 0, 0, 0, 0]])
    assert paper.top_five(truth, predicted) == {"found": 2, "of": 4, "share": 0.5}


def test_measures_agree_with_scikit_learn():
    y, p = TRUTH.ravel(), PREDICTED.ravel()
    assert log_loss(TRUTH, PREDICTED) == pytest.approx(8 * metrics.log_loss(y, p))
    assert paper.roc(TRUTH, PREDICTED)["area"] == pytest.approx(metrics.roc_auc_score(y, p))
    assert paper.sensitivity_and_specificity(TRUTH, PREDICTED) == pytest.approx(
        {"sensitivity": metrics.recall_score(y, p > 0.2), "specificity": metrics.recall_score(y, p > 0.2, pos_label=0)}
    )


def test_a_certain_mistake_costs_a_finite_loss():
    assert log_loss(np.array([[1.0]]), np.array([[0.0]])) == pytest.approx(-np.log(1e-6))


def test_calibration_gap_by_hand():
    # Bands: 0.02 and 0.04 together, 0.5 and 0.4 together.
    predicted, truth = np.array([[0.02, 0.5], [0.04, 0.4]]), np.array([[0, 1], [0.5, 0]])
    assert calibration_gap(truth, predicted) == pytest.approx(100 * (0.44 + 0.1) / 2)


def test_the_calibration_curves_intervals_are_wilsons():
    for point in Tally.of(TRUTH, PREDICTED).curve():
        interval = binomtest(round(point["observed"] * point["n"]), point["n"]).proportion_ci(method="wilson")
        assert (point["low"], point["high"]) == pytest.approx(interval, abs=1e-6)
