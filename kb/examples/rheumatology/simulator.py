"""A case file of simulated patients. The same seed gives the same bytes."""

import csv
import io
from random import Random

from kb.examples.rheumatology.answers import recorded_answers
from kb.examples.rheumatology.clinic import Clinic, read_clinic
from kb.examples.rheumatology.patients import consecutive_patients, sought_out_patients

SEED = 1992


def case_file(seed: int = SEED, clinic: Clinic | None = None) -> bytes:
    clinic, random = clinic or read_clinic(), Random(seed)
    size = clinic.size
    patients = consecutive_patients(clinic, random) + sought_out_patients(clinic, random)
    text = io.StringIO()
    columns = ["case_id", "split", "for_prevalence", "diagnoses", "age", "sex", "age_at_onset", *clinic.ladders]
    writer = csv.DictWriter(text, columns, lineterminator="\n")
    writer.writeheader()
    for number, patient in enumerate(patients, 1):
        case = {
            "case_id": f"simulated-{number:04}",
            "split": "held-out" if size.patients - size.held_out < number <= size.patients else "learning",
            "for_prevalence": "yes" if number <= size.patients else "no",
            "diagnoses": "; ".join(code if definite else f"{code}?" for code, definite in patient.diagnoses.items()),
        }
        writer.writerow(case | recorded_answers(clinic, patient, random))
    return text.getvalue().encode()
