"""From taking a snapshot to its report, and the intervals beside a bootstrap loop over scikit-learn."""

import warnings

import numpy as np
from sklearn import metrics

from benchmarks.case_sets import PAPER_CASES
from benchmarks.installation import PAPER_HELD_OUT, heading, knowledge_base, report, request, seconds, work
from evaluation.predictions import Predictions
from evaluation.resampling import resamples
from evaluation.scores import scores
from kb.evaluations import evaluated, predictions_of
from kb.models import KnowledgeBase
from kb.snapshots import find_snapshot

LOOPED = 50  # of the 1,000 resamples; the loop's time is scaled up from these


def snapshot_to_report(kb: KnowledgeBase, repeats: int) -> None:
    def take(turn: int) -> None:
        request(f"/kb/{kb.code}/snapshots/take/", {})
        work()
        request(f"/kb/{kb.code}/snapshots/{turn + 1}/", expect="Calibration gap")

    report("From a snapshot to its report", take, repeats)
    for name, page in (("Report page", "2/"), ("Comparison", "compare/1/2/"), ("Report as a file", "2/report.html")):
        report(name, lambda turn: request(f"/kb/{kb.code}/snapshots/{page}"), 10)  # noqa: B023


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
                y, p = truth[rows].ravel(), predicted[rows].ravel()
                metrics.log_loss(y, p, labels=[0, 1]), metrics.brier_score_loss(y, p), metrics.roc_auc_score(y, p)

    warnings.simplefilter("ignore")
    own, theirs = seconds(ours), seconds(loop) * 1000 / LOOPED
    print(f"\nSix measures: {own:.2f} s. Three in a scikit-learn loop: {theirs:.0f} s ({theirs / own:.0f}×).")


def main() -> None:
    for times, repeats in ((1, 10), (100, 2)):
        kb = knowledge_base(times * PAPER_CASES, held_out=times * PAPER_HELD_OUT)
        heading(f"{times * PAPER_HELD_OUT:,} held-out cases")
        snapshot_to_report(kb, repeats)
        if times == 1:
            intervals(predictions_of(evaluated(find_snapshot(kb))))


if __name__ == "__main__":
    main()
