"""Everything that is measured about one snapshot on one set of cases."""

from dataclasses import asdict
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from evaluation import breakdowns, paper
from evaluation.blanks import by_method_and_share
from evaluation.calibration import Tally, headline_measures
from evaluation.checks import run_checks
from evaluation.predictions import Predictions
from evaluation.prevalence import prevalence_report
from evaluation.resampling import resamples
from evaluation.scores import scores
from inference.arrays import Floats
from inference.cases import Cases
from inference.knowledge import Knowledge
from inference.settings import METHODS


def evaluate(knowledge: Knowledge, cases: Cases) -> tuple[dict[str, Any], Predictions]:
    """The report, which names no case, and the predictions behind it.

    Every measure and interval takes its cases for different patients, so only one of each patient's is scored.
    """
    scored = cases.take(cases.one_each())
    # On a busy machine, hundreds of small products would each wait for a second thread.
    with threadpool_limits(1):
        report, predictions = _evaluate(knowledge, scored)
    report["other_cases_of_these_patients"] = len(cases) - len(scored)
    return report | (_exclusions(knowledge, cases) if len(cases) else {}), predictions


def _exclusions(knowledge: Knowledge, cases: Cases) -> dict[str, Any]:
    """In every case, since even one is worth knowing of."""
    made, rules = cases.truth > 0, [rule for rule in knowledge.authored.parsed_rules if rule.excludes]
    known = knowledge.known(cases.answers)
    counts = {rule.sentence(): int((rule.fires(known) & made[:, rule.column]).sum()) for rule in rules}
    return {
        "true_diagnoses_excluded": int((knowledge.excluded(cases.answers) & made).sum()),
        "excluded_by_rule": [{"rule": rule, "cases": count} for rule, count in counts.items() if count],
    }


def _evaluate(knowledge: Knowledge, cases: Cases) -> tuple[dict[str, Any], Predictions]:
    truth, predicted, authored = cases.truth, knowledge.predict(cases.answers), knowledge.authored
    diagnoses = list(knowledge.vocabulary.diagnosis_by_code)
    predictions = Predictions(list(cases.ids), diagnoses, truth, predicted)
    report: dict[str, Any] = {
        "cases": len(cases),
        "method": authored.settings.method,
        "simulated": authored.about.simulated,
        "unconfirmed": authored.unconfirmed,
        "checks": [asdict(outcome) for outcome in run_checks(knowledge)],
    }
    if not len(cases):
        return report | {"log_loss": None, "calibration_gap": None}, predictions
    drawn, known = resamples(len(cases)), authored.derivations.known(cases.answers)
    whole = {m: predicted if m == authored.settings.method else knowledge.predict(cases.answers, m) for m in METHODS}
    overall = _detail(truth, predicted, drawn)
    return report | {
        **headline_measures(truth, predicted),
        "first_right": float(breakdowns.first_is_right(truth, predicted).mean()),
        "overall": overall,
        "diagnoses": {code: _detail(truth[:, [at]], predicted[:, [at]], drawn) for at, code in enumerate(diagnoses)},
        "confusions": breakdowns.confusions(truth, predicted, diagnoses),
        "subgroups": breakdowns.subgroups(knowledge.learned.counts.grid, known, truth, predicted, drawn),
        "answered": dict(
            zip(knowledge.vocabulary.finding_by_code, (~np.isnan(known)).mean(axis=0).tolist(), strict=True)
        ),
        "methods": by_method_and_share(knowledge, cases, whole),
        "top_five": paper.top_five(truth, predicted),
        **paper.sensitivity_and_specificity(truth, predicted),
        "roc": overall.get("roc") or paper.roc(truth, predicted),
        "paper": {method: paper.tables(truth, own, diagnoses) for method, own in whole.items()},
        "prevalence": prevalence_report(knowledge, cases, predicted, drawn),
    }, predictions


def _detail(truth: Floats, predicted: Floats, drawn: Floats) -> dict[str, Any]:
    made = int((truth > 0).sum())
    if min(made, truth.size - made) < breakdowns.FEWEST_CASES:
        return {"cases": made, "too_few": True}
    return {
        "cases": made,
        "too_few": False,
        **scores(truth, predicted, drawn),
        "calibration": Tally.of(truth, predicted).curve(),
        "spread": breakdowns.spread(predicted),
        "roc": paper.roc(truth, predicted),
        "decision_curve": breakdowns.decision_curve(truth, predicted),
    }
