"""From cases to learned weights. Nothing here ever sees an override or a rule."""

from dataclasses import replace

from inference.cases import Cases
from inference.counts import band_grid, count, memberships
from inference.derived import derivations
from inference.learned import Learned
from inference.learned_document import learned_from_part, learned_to_part
from inference.progress import Progress, no_progress
from inference.settings import Settings
from inference.vocabulary import Vocabulary


def _learned_from(vocabulary: Vocabulary) -> list[int]:
    """The findings that have weights, and their parts. So adding a criteria set changes no weight."""
    parts = derivations(vocabulary).replaced_parts
    return [at for at, finding in enumerate(vocabulary.findings) if finding.has_weights or at in parts]


def learning_inputs(vocabulary: Vocabulary, settings: Settings) -> list[object]:
    """Everything besides the cases that learned weights follow from."""
    findings = [
        (f.code, f.kind, f.cuts, f.formula, f.has_weights, f.is_asked, [(a.code, a.merged) for a in f.answers])
        for f in map(vocabulary.findings.__getitem__, _learned_from(vocabulary))
    ]
    return [findings, list(vocabulary.diagnosis_by_code), settings.exclusive, settings.possible_weight]


def learn(vocabulary: Vocabulary, cases: Cases, settings: Settings, progress: Progress = no_progress) -> Learned:
    # Imported here, since the optimiser takes a quarter of a second to load and only learning needs it.
    from inference.calibrated.fitting import calibrate

    if len(columns := _learned_from(vocabulary)) < len(vocabulary.findings):
        fewer = Vocabulary(tuple(vocabulary.findings[at] for at in columns), vocabulary.diagnoses)
        learned = learn(fewer, replace(cases, answers=cases.answers[:, columns]), settings, progress)
        return learned_from_part(learned_to_part(learned), vocabulary)
    cases, derived = cases.in_order_of_id(), derivations(vocabulary)
    cases = replace(cases, answers=derived.weighed(derived.known(cases.answers)))
    states = memberships(cases.truth, settings)
    counts = count(band_grid(vocabulary, cases.answers), cases, states)
    return Learned(counts, calibrate(counts, cases, states, progress, exclusive=settings.exclusive))
