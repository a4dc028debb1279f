import numpy as np
import pytest
import statsmodels.api as sm
from scipy.special import expit, logit
from scipy.stats import ttest_rel
from sklearn import metrics

from evaluation.breakdowns import THRESHOLDS, confusions, decision_curve
from evaluation.comparison import paired_difference
from evaluation.measures import log_loss, pair_losses
from evaluation.report import evaluate
from evaluation.resampling import resamples
from evaluation.scores import SCORES, scores
from evaluation.verdict import verdict
from inference.edits import Override
from tests.made_up import cases_of, knowledge_of, patients


def sample(random, count, columns=1):
    """Predictions that are somewhat too extreme and too high."""
    score = random.normal(-1, 1.5, (count, columns))
    return (random.random(score.shape) < expit(score)).astype(float), expit(1.3 * score + 0.5)


def by_the_libraries(truth, predicted):
    y, p = truth.ravel(), predicted.ravel()
    binomial = sm.families.Binomial()
    return {
        "log_loss": metrics.log_loss(y, p) * truth.shape[1],
        "brier": metrics.brier_score_loss(y, p) * truth.shape[1],
        "auroc": metrics.roc_auc_score(y, p),
        "slope": sm.GLM(y, sm.add_constant(logit(p)), binomial).fit().params[1],
        "intercept": sm.GLM(y, np.ones(len(y)), binomial, offset=logit(p)).fit().params[0],
        "observed_over_expected": y.sum() / p.sum(),
    }


@pytest.mark.parametrize("columns", [1, 4])
def test_values_and_intervals_agree_with_scikit_learn_and_statsmodels(columns):
    truth, predicted = sample(np.random.default_rng(0), 200, columns)
    predicted, drawn = predicted.round(2).clip(0.01, 0.99), resamples(200)[:, :40]
    ours, theirs = scores(truth, predicted, drawn), by_the_libraries(truth, predicted)
    looped = [
        by_the_libraries(*(np.repeat(a, times.astype(int), axis=0) for a in (truth, predicted))) for times in drawn.T
    ]
    for name in SCORES:
        assert ours[name]["value"] == pytest.approx(theirs[name], abs=1e-6), name
        expected = np.quantile([one[name] for one in looped], [0.025, 0.975])
        assert [ours[name]["low"], ours[name]["high"]] == pytest.approx(expected, abs=2e-3), name


def test_the_slope_of_far_too_extreme_predictions_is_found():
    truth, predicted = sample(np.random.default_rng(0), 500)
    predicted = expit(4 * logit(predicted)).clip(1e-6, 1 - 1e-6)
    assert scores(truth, predicted, resamples(500))["slope"]["value"] == pytest.approx(
        by_the_libraries(truth, predicted)["slope"]
    )


def test_a_slope_that_does_not_exist_is_not_reported():
    truth = np.repeat([[0.0], [1.0]], 20, axis=0)
    for predicted in (0.1 + 0.8 * truth, np.full_like(truth, 0.3)):
        assert scores(truth, predicted, resamples(40))["slope"]["value"] is None


def test_intervals_cover_about_95_percent_of_the_time():
    random = np.random.default_rng(1)
    true = {name: found["value"] for name, found in scores(*sample(random, 400_000), np.ones((400_000, 1))).items()}
    found = [scores(*sample(random, 300), resamples(300, seed)[:, :400]) for seed in range(200)]
    for name in SCORES:
        assert 0.9 <= np.mean([one[name]["low"] <= true[name] <= one[name]["high"] for one in found]) <= 0.99, name


def noisy_twins(random):
    score = random.normal(-1, 1.5, (300, 3))
    return (random.random(score.shape) < expit(score)).astype(float), *(
        expit(score + random.normal(0, 0.4, score.shape)) for _ in "ab"
    )


def an_exclusion_that_breaks_even(random):
    """It helps every patient a little, unless one of them has the diagnosis after all."""
    before, after = np.full((200, 1), 0.03), np.zeros((200, 1))
    if_made, if_not = (pair_losses(np.array(y), after[0]) - pair_losses(np.array(y), before[0]) for y in (1, 0))
    return (random.random((200, 1)) < if_not / (if_not - if_made)).astype(float), before, after


@pytest.mark.parametrize("versions", [noisy_twins, an_exclusion_that_breaks_even])
def test_equally_good_versions_are_rarely_called_better(versions):
    random = np.random.default_rng(2)
    verdicts = [paired_difference(*versions(random)).verdict for _ in range(1000)]
    assert verdicts.count("better") <= 40
    assert verdicts.count("inconclusive") >= 930


def test_the_paired_interval_is_the_t_tests_or_slightly_wider():
    truth, before, after = noisy_twins(np.random.default_rng(3))
    ours = paired_difference(truth, before, after)
    low, high = ttest_rel(*(pair_losses(truth, p).sum(axis=1) for p in (after, before))).confidence_interval()
    assert ours.change == pytest.approx((low + high) / 2)
    assert 0.999 < (ours.high - ours.low) / (high - low) < 1.25
    assert vars(paired_difference(truth, after, before)) == pytest.approx(vars(ours.reversed()))


def test_net_benefit_agrees_with_a_confusion_matrix():
    truth, predicted = sample(np.random.default_rng(0), 300)
    for threshold, benefit in zip(THRESHOLDS, decision_curve(truth, predicted)["model"], strict=True):
        _, false, _, true = metrics.confusion_matrix(truth, predicted >= threshold).ravel()
        assert benefit == pytest.approx((true - false * threshold / (1 - threshold)) / 300)


def test_confusions_agree_with_scikit_learn():
    random = np.random.default_rng(0)
    had, predicted = random.integers(3, size=200), random.dirichlet(np.ones(3), 200)
    theirs = metrics.confusion_matrix(had, predicted.argmax(axis=1))
    ours = {(row["had"], row["first"]): row["cases"] for row in confusions(np.eye(3)[had], predicted, range(3))}
    assert ours == {(i, j): theirs[i, j] for i in range(3) for j in range(3) if i != j}


@pytest.mark.parametrize("method", ["classical", "modified"])
def test_an_answer_that_says_nothing_ties_exactly_with_a_blank(method):
    """Or the area under the curve would rank these patients by rounding errors."""
    codes = ("gout", "juvenile", "ra")
    overrides = [Override(finding="stiffness", answer="yes", diagnosis=code, ratio=1) for code in codes]
    knowledge = knowledge_of(cases_of(list(patients(600))), overrides=overrides)
    answered, blank = (
        knowledge.predict(
            cases_of([(given | {"stiffness": answer}, made) for given, made in patients(2000)]).answers, method
        )
        for answer in ("yes", None)
    )
    np.testing.assert_array_equal(answered, blank)


def test_a_report_has_subgroups_and_says_where_cases_are_too_few():
    knowledge = knowledge_of(cases_of(list(patients())), exclusive=True, rules=["if fever then exclude gout"])
    rows = list(patients(200, seed=1))
    cases = cases_of(
        [row for row in rows if "juvenile" not in row[1]] + [row for row in rows if "juvenile" in row[1]][:3]
    )
    report, made = evaluate(knowledge, cases)
    assert report["diagnoses"]["juvenile"] == {"cases": 3, "too_few": True}
    assert report["diagnoses"]["ra"]["auroc"]["value"] == pytest.approx(
        metrics.roc_auc_score(made.truth[:, 2], made.predicted[:, 2])
    )
    febrile = cases.answers[:, 1] == 1
    assert report["subgroups"]["fever"]["yes"]["log_loss"]["value"] == pytest.approx(
        log_loss(made.truth[febrile], made.predicted[febrile])
    )
    assert report["excluded_by_rule"][0]["cases"] == cases.truth[febrile, 0].sum()
    assert verdict(report, knowledge.vocabulary)[0].startswith(
        "Its probabilities are too extreme, and too low for gout"
    )
    assert report == evaluate(knowledge, cases)[0]
