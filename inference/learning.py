"""From cases to learned weights. Nothing here ever sees an override or a rule."""

from collections.abc import Callable
from dataclasses import dataclass

from inference.cases import Cases
from inference.counts import Counts, band_grid, count, memberships
from inference.settings import Settings
from inference.vocabulary import Vocabulary

Progress = Callable[[float], None]  # told the share of the work that is done


def no_progress(done: float) -> None:
    """For callers with nobody to tell."""


@dataclass(frozen=True)
class Learned:
    counts: Counts


def learning_inputs(vocabulary: Vocabulary, settings: Settings) -> list[object]:
    """Everything besides the cases that learned weights follow from."""
    findings = [(f.code, f.kind, f.cuts, [(a.code, a.merged) for a in f.answers]) for f in vocabulary.findings]
    return [findings, list(vocabulary.diagnosis_by_code), settings.exclusive, settings.possible_weight]


def learn(vocabulary: Vocabulary, cases: Cases, settings: Settings, progress: Progress = no_progress) -> Learned:
    cases = cases.in_order_of_id()
    states = memberships(cases.truth, settings)
    return Learned(count(band_grid(vocabulary, cases.answers), cases, states))
