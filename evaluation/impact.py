"""What an edit would do to the cross-validated predictions for the learning cases."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from evaluation.calibration import Tally
from evaluation.comparison import UNMOVED, Difference, paired_difference
from inference.arrays import Flags, Floats, Indices
from inference.authored import Authored
from inference.cross_validation import CrossValidation
from inference.edits import Edit, Override, PriorOverride, Reported, SwitchOff, WrittenRule

VERDICTS = {
    "better": "This makes the probabilities better.",
    "worse": "This makes the probabilities worse.",
    "inconclusive": "There are too few cases to tell whether this is better or worse.",
    "same": "This changes no learning case's probabilities.",
}


@dataclass(frozen=True)
class Impact:
    cases: int
    touched: int
    difference: Difference
    groups: dict[str, dict[str, Any]]  # for those touched and for all: the measures before and after

    @property
    def sentence(self) -> str:
        return VERDICTS[self.difference.verdict] if self.cases else "There is nothing to compare it on."


def impact_between(truth: Floats, before: Floats, after: Floats, everyone: Tally) -> Impact:
    """The arrays hold the patients who were touched, and `everyone` is the tally of all before."""
    old, new = everyone if len(truth) == everyone.patients else Tally.of(truth, before), Tally.of(truth, after)
    groups = {"Patients it touches": (old, new)} if 0 < len(truth) < everyone.patients else {}
    groups |= {"All patients": (everyone, everyone.replacing(old, new))} if len(truth) else {}
    difference = paired_difference(truth, before, after, everyone.patients)
    measures = {name: {"before": was.measures(), "after": now.measures()} for name, (was, now) in groups.items()}
    return Impact(everyone.patients, len(truth), difference, measures)


@dataclass(frozen=True)
class Baseline:
    """A version's own predictions, kept so that trying an edit costs only the patients it touches."""

    validation: CrossValidation
    authored: Authored

    @cached_property
    def known(self) -> Floats:
        return self.authored.derivations.known(self.validation.cases.answers)

    @cached_property
    def scored(self) -> Indices:
        """The rows that are measured: one for each patient. `truth` and `predicted` hold only these."""
        return self.validation.cases.one_each()

    @cached_property
    def truth(self) -> Floats:
        return self.validation.cases.truth[self.scored]

    @cached_property
    def predicted(self) -> Floats:
        return self.validation.predict(self.authored, self.scored)

    @cached_property
    def tally(self) -> Tally:
        return Tally.of(self.truth, self.predicted)

    def impact(self, edited: Authored) -> Impact:
        """`edited` differs from this version only in its edits."""
        touched = np.zeros(len(self.validation.cases), bool)
        for one, other in ((self.authored, edited), (edited, self.authored)):
            for key, edit in one.edits.items():
                if other.edits.get(key) != edit:
                    touched |= self._touched_by(edit, one)
        rows = np.flatnonzero(touched[self.scored])
        after = self.validation.predict(edited, self.scored[rows])
        return impact_between(self.truth[rows], self.predicted[rows], after, self.tally)

    def _touched_by(self, edit: Edit, authored: Authored) -> Flags | bool:
        if isinstance(edit, WrittenRule):
            return authored.parsed_rules[authored.rules.index(edit)].fires(self.known)
        if not isinstance(edit, Override | SwitchOff):
            return isinstance(edit, PriorOverride | Reported)
        column = authored.vocabulary.finding_by_code[edit.finding]
        finding, given = authored.vocabulary.findings[column], self.known[:, column]
        touched: Flags = ~np.isnan(given) if isinstance(edit, SwitchOff) else edit.covers(finding, given)
        return touched

    def against(self, earlier: Baseline) -> Impact:
        """This version in place of one that may differ in anything, on the diagnoses that they share."""
        now, then = self.authored.vocabulary.diagnosis_by_code, earlier.authored.vocabulary.diagnosis_by_code
        truth, before, after = self.truth, earlier.predicted, self.predicted
        if now != then:
            if not (shared := [code for code in now if code in then]):
                return Impact(0, 0, Difference(), {})
            truth, after = (array[:, [now[code] for code in shared]] for array in (truth, after))
            before = before[:, [then[code] for code in shared]]
        rows = (np.abs(after - before) > UNMOVED).any(axis=1)
        everyone = earlier.tally if now == then else Tally.of(truth, before)
        return impact_between(truth[rows], before[rows], after[rows], everyone)
