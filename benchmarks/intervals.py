"""A report's intervals, beside a bootstrap loop over scikit-learn."""

import warnings

import numpy as np
from sklearn import metrics

from benchmarks.installation import clinic, seconds
from evaluation.predictions import Predictions
from evaluation.resampling import resamples
from evaluation.scores import scores
from kb.evaluations import evaluated
from kb.snapshots import find_snapshot

LOOPED = 50  # of the 1,000 resamples; the loop's time is scaled up from these


def intervals(made: Predictions) -> None:
    groups = [
        (made.truth, made.predicted),
        *((made.truth[:, [at]], made.predicted[:, [at]]) for at in range(len(made.diagnoses))),
    ]

    def ours() -> None:
        drawn = resamples(len(made.ids))
        for truth, predicted in groups:
            scores(truth, predicted, drawn)

    def loop() -> None:
        for rows in np.random.default_rng(0).integers(len(made.ids), size=(LOOPED, len(made.ids))):
            for truth, predicted in groups:
                y, p = truth[rows].ravel() > 0, predicted[rows].ravel()
                metrics.log_loss(y, p, labels=[0, 1]), metrics.brier_score_loss(y, p), metrics.roc_auc_score(y, p)

    warnings.simplefilter("ignore")
    own, theirs = seconds(ours), seconds(loop) * 1000 / LOOPED
    print(f"Six measures: {own:.2f} s. Three in a scikit-learn loop: {theirs:.0f} s ({theirs / own:.0f}×).")


def main(seed: int) -> None:
    intervals(evaluated(find_snapshot(clinic(1, seed))).opened_predictions)
