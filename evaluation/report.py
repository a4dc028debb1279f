"""Everything that is measured about one snapshot on one set of cases."""

from dataclasses import asdict
from typing import Any

from evaluation import paper
from evaluation.blanks import by_method_and_share
from evaluation.calibration import headline_measures
from evaluation.checks import run_checks
from evaluation.predictions import Predictions
from inference.cases import Cases
from inference.knowledge import Knowledge


def evaluate(knowledge: Knowledge, cases: Cases) -> tuple[dict[str, Any], Predictions]:
    """The report, which names no case, and the predictions behind it."""
    truth, predicted = cases.truth, knowledge.predict(cases.answers)
    diagnoses = list(knowledge.vocabulary.diagnosis_by_code)
    predictions = Predictions(list(cases.ids), diagnoses, truth, predicted)
    report: dict[str, Any] = {"cases": len(cases), "method": knowledge.authored.settings.method}
    report["checks"] = [asdict(outcome) for outcome in run_checks(knowledge)]
    if not len(cases):
        return report | {"log_loss": None, "calibration_gap": None}, predictions
    return report | {
        **headline_measures(truth, predicted),
        "true_diagnoses_excluded": int((knowledge.excluded(cases.answers) & (truth > 0)).sum()),
        "methods": by_method_and_share(knowledge, cases),
        "top_five": paper.top_five(truth, predicted),
        **paper.sensitivity_and_specificity(truth, predicted),
        "roc": paper.roc(truth, predicted),
        "by_diagnosis": paper.mean_probabilities(truth, predicted, diagnoses),
        "by_rank": paper.by_rank(truth, predicted),
        "by_band": paper.by_band(truth, predicted),
        "accuracy_coefficients": paper.accuracy_coefficients(truth, predicted),
    }, predictions
