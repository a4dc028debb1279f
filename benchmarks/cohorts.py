"""Both snapshots of the coronary example, on hospitals that it never saw.

    python -m benchmarks.cohorts CASE_FILE

The file has the example's codes, and each case id starts with its hospital and a hyphen.
"""

import argparse
import csv
from pathlib import Path

import numpy as np
from django.core.management import call_command

from evaluation.measures import calibration_gap, log_loss
from inference.cases import truth_array
from inference.document import from_document
from inference.entered import read_patient
from kb.examples import load_example
from kb.models import Snapshot

LOCAL = "cleveland"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("case_file", type=Path)
    rows = list(csv.DictReader(parser.parse_args().case_file.read_text(encoding="utf-8-sig").splitlines()))
    call_command("migrate", verbosity=0)
    load_example("coronary")
    print("| Cohort | Patients | Snapshot | Right at 0.5 | Predicted minus observed | Log loss | Calibration gap |")
    for hospital in sorted({row["case_id"].split("-")[0] for row in rows} - {LOCAL}):
        own = [row for row in rows if row["case_id"].split("-")[0] == hospital]
        for snapshot in Snapshot.objects.order_by("number"):
            knowledge, _ = from_document(snapshot.document)
            vocabulary = knowledge.vocabulary
            # As a consultation would refuse them, implausible answers are left blank.
            given = ({code: row[code] for code in vocabulary.finding_by_code if row.get(code)} for row in own)
            predicted = knowledge.predict(np.vstack([read_patient(vocabulary, answers)[0] for answers in given]))
            truth, at = (
                truth_array(vocabulary, [{row["diagnoses"]: 1.0} for row in own]),
                vocabulary.diagnosis_by_code["cad"],
            )
            right, excess = ((predicted[:, at] > 0.5) == truth[:, at]).mean(), (predicted - truth)[:, at].mean()
            print(
                f"| {hospital} | {len(own)} | {snapshot.number} | {right:.1%} | {100 * excess:+.1f} "
                f"| {log_loss(truth, predicted):.3f} | {calibration_gap(truth, predicted):.1f} |"
            )


if __name__ == "__main__":
    main()
