"""Likelihood ratios as experts review them: one for each answer or band, with how sure it is."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from inference.arrays import Flags, Floats, share
from inference.calibrated.parameters import discounts
from inference.counts import Counts
from inference.edits import Override
from inference.knowledge import Knowledge
from inference.learned import Learned
from inference.overrides import priors_in_force
from inference.reported.entries import conditions_of
from inference.vocabulary import Finding

Z_95 = 1.959964
FEWEST_CASES = 10


@dataclass(frozen=True)
class Weights:
    """Tables are cells × states, on the grid of the counts."""

    knowledge: Knowledge

    @property
    def counts(self) -> Counts:
        return self.knowledge.learned.counts

    @cached_property
    def stranded(self) -> list[Override]:
        """Overrides whose answer or band is no longer one of their finding's."""
        vocabulary, overrides = self.knowledge.vocabulary, self.knowledge.authored.overrides
        return [o for o in overrides if o.answer not in self.counts.grid.answer_codes(vocabulary.finding(o.finding))]

    @cached_property
    def replaced_by(self) -> dict[str, Finding]:
        """By code, the findings that count only while a derived one is blank."""
        findings, derived = self.knowledge.vocabulary.findings, self.knowledge.authored.derivations.derived
        return {
            findings[part].code: findings[one.column] for one in derived if one.replaces_parts for part in one.parts
        }

    @cached_property
    def _by_band(self) -> Learned:
        return replace(
            self.knowledge.learned, calibration=self.knowledge.learned.calibration.averaged(self.counts.grid)
        )

    @cached_property
    def learned(self) -> Floats:
        unedited = replace(self.knowledge.authored, overrides=(), switches=(), reported=())
        return Knowledge(unedited, self._by_band).model().ratios

    @cached_property
    def reported(self) -> Floats:
        """What the literature alone makes of each answer, averaged over any findings that it depends on."""
        authored = replace(self.knowledge.authored, overrides=(), switches=(), priors=())
        counts, calibration = self.counts, self._by_band.calibration
        nothing, none = np.zeros_like(counts.positive), np.zeros_like(counts.total)
        no_cases = Learned(
            replace(
                counts, cases=0, prevalence_cases=0, prevalence=0 * counts.prevalence, total=none, positive=nothing
            ),
            replace(calibration, total=none, weights=nothing, corrections=nothing),
        )
        return self._ratios_by_band(Knowledge(authored, no_cases))

    def _ratios_by_band(self, knowledge: Knowledge) -> Floats:
        """Reported figures may cut a band again. It then shows the geometric mean of its parts."""
        model = knowledge.model()
        if model.grid.size == self.counts.grid.size:
            return model.ratios
        bands, logs = self.counts.grid.refined(model.grid.cuts)[1], np.zeros_like(self.counts.positive)
        np.add.at(logs, bands, np.log(model.ratios))
        means: Floats = np.exp(logs / np.bincount(bands)[:, None])
        return means

    @cached_property
    def in_force(self) -> Floats:
        authored = self.knowledge.authored.with_edits(drop=[override.key for override in self.stranded])
        is_off = np.isin(self.counts.grid.finding_of, authored.switched_off)
        return np.where(is_off[:, None], 1.0, self._ratios_by_band(Knowledge(authored, self._by_band)))

    @cached_property
    def prior(self) -> Floats:
        authored = self.knowledge.authored
        if authored.reported:
            return self.knowledge.model("calibrated").prior
        exclusive = authored.settings.exclusive
        prior = priors_in_force(self.counts.prior, authored.priors, authored.vocabulary, exclusive=exclusive)
        return prior / prior.sum() if exclusive else prior

    @cached_property
    def counted(self) -> tuple[Floats, Floats]:
        """The log ratio from the counts alone, and its variance (Katz's, with half a case added)."""
        counts = self.counts
        sides = ((counts.positive, counts.answered_positive), (counts.negative, counts.answered_negative))
        with_it, without = (np.log((r + 0.5) / (n + 1)) for r, n in sides)
        return with_it - without, np.sum([1 / (r + 0.5) - 1 / (n + 1) for r, n in sides], axis=0)

    @cached_property
    def interval(self) -> tuple[Floats, Floats]:
        """95%, around the learned ratio."""
        is_calibrated = self.knowledge.authored.settings.method == "calibrated"
        factor = np.exp(Z_95 * np.sqrt(self._by_band.calibration.variances if is_calibrated else self.counted[1]))
        return self.learned / factor, self.learned * factor

    @cached_property
    def thin(self) -> Flags:
        """Few cases gave the answer, or few answered the finding on one side."""
        counts = self.counts
        sides = np.minimum(counts.answered_positive, counts.answered_negative)
        return np.minimum(sides, counts.total[:, None]) < FEWEST_CASES

    @cached_property
    def share_that_counts(self) -> Floats:
        """For each finding, in a record as full as the usual learning case's."""
        authored, grid = self.knowledge.authored, self.counts.grid
        if authored.settings.method != "calibrated":
            return np.full(
                len(grid.widths), authored.settings.modified_discount if authored.settings.method == "modified" else 1
            )
        usual = share(grid.totals(self.counts.total), np.array(float(self.counts.cases)))
        usual[authored.switched_off] = 0
        each_answered = np.maximum(usual, np.eye(len(usual)))
        shares = np.diag(discounts(each_answered, self.knowledge.learned.calibration.load)).astype(float)
        # A finding that sets a reported prior is not discounted.
        shares[list(conditions_of(entry for entry in authored.reported_entries if entry.column is None))] = 1
        return shares
