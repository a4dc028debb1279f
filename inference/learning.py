"""From cases to learned weights. Nothing here ever sees an override or a rule."""

from dataclasses import dataclass

from inference.calibrated.parameters import Calibration
from inference.cases import Cases
from inference.counts import Counts, band_grid, count, memberships
from inference.progress import Progress, no_progress
from inference.settings import Settings
from inference.vocabulary import Vocabulary


@dataclass(frozen=True)
class Learned:
    counts: Counts
    calibration: Calibration


def learning_inputs(vocabulary: Vocabulary, settings: Settings) -> list[object]:
    """Everything besides the cases that learned weights follow from."""
    findings = [(f.code, f.kind, f.cuts, [(a.code, a.merged) for a in f.answers]) for f in vocabulary.findings]
    return [findings, list(vocabulary.diagnosis_by_code), settings.exclusive, settings.possible_weight]


def learn(vocabulary: Vocabulary, cases: Cases, settings: Settings, progress: Progress = no_progress) -> Learned:
    # Imported here, since the optimiser takes a quarter of a second to load and only learning needs it.
    from inference.calibrated.fitting import calibrate

    cases = cases.in_order_of_id()
    states = memberships(cases.truth, settings)
    counts = count(band_grid(vocabulary, cases.answers), cases, states)
    return Learned(counts, calibrate(counts, cases, states, progress, exclusive=settings.exclusive))
