"""What is worth asking next. Each possible answer is scored by the knowledge itself, so overlap and rules count."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import rel_entr

from inference.arrays import Flags, Floats, Indices, share
from inference.derived import Derivations
from inference.grid import Grid
from inference.knowledge import Knowledge
from inference.vocabulary import Burden, Finding

# How many questions' worth of information each must give to be suggested first. A judgement, not a measurement.
BURDENS: dict[Burden, float] = {"question": 1, "examination": 1.5, "test": 3, "major_test": 6}
RAREST_SUPPORT = 0.05  # an answer that fewer of a diagnosis's patients give is not worth looking for


@dataclass(frozen=True)
class Possibilities:
    """Every answer that the knowledge tells apart from the others."""

    knowledge: Knowledge
    grid: Grid
    values: Floats  # cells: an answer in each
    rates: Floats  # cells × states: how often it is given, within its finding
    bands: Indices  # cells: the cell of the counts' grid that each lies in

    @classmethod
    def of(cls, knowledge: Knowledge) -> Possibilities:
        model, counts = knowledge.model("calibrated"), knowledge.learned.counts
        edges = defaultdict[str, list[float]](list)
        for test in (test for rule in knowledge.authored.parsed_rules for test in rule.condition.tests()):
            edges[test.finding.code] += test.edges
        grid, _ = model.grid.refined({code: [*counts.grid.cuts[code], *edges[code]] for code in model.grid.cuts})
        values = grid.positions.astype(float)
        for code, cuts in grid.cuts.items():
            values[grid.rows(grid.vocabulary.finding(code))] = [np.nextafter(cuts[0], -np.inf) if cuts else 0, *cuts]
        learned = knowledge.learned.calibration.grid.refined(grid.cuts)[1]
        frequency = (knowledge.learned.calibration.total[learned] + 0.5) / np.bincount(learned)[learned]
        rates = frequency[:, None] * np.exp(model.weights[model.grid.refined(grid.cuts)[1]])
        return cls(knowledge, grid, values, rates / grid.sum_by_finding(rates), counts.grid.refined(grid.cuts)[1])

    @cached_property
    def _is_asked(self) -> Floats:
        return np.array([finding.is_asked for finding in self.grid.vocabulary.findings], float)

    @cached_property
    def _also_asked(self) -> Derivations:
        return self.knowledge.authored.derivations.needed_for(np.flatnonzero(self._is_asked).tolist())

    @cached_property
    def counts_as_test(self) -> Flags:
        """For each finding. Where none is marked as a test, any could be one."""
        tests = np.array([finding.is_test for finding in self.grid.vocabulary.findings], bool)
        return tests if tests.any() else ~tests

    @cached_property
    def band_codes(self) -> list[str]:
        """For each cell of the counts' grid."""
        grid = self.knowledge.learned.counts.grid
        return [code for finding in grid.vocabulary.findings for code in grid.answer_codes(finding)]

    def outlook(self, patient: Floats, now: Floats) -> Outlook:
        """For a batch of one, whose probabilities are `now`."""
        is_open = np.isnan(self._also_asked.known(patient)[0]) & (self._is_asked > 0)
        for one in self.knowledge.authored.derivations.derived:
            # Whoever entered a derived finding directly has answered for its parts.
            if one.also_asked and one.replaces_parts and not np.isnan(patient[0, one.column]):
                is_open[one.parts] = False
        cells = np.flatnonzero(is_open[self.grid.finding_of])
        columns = self.grid.finding_of[cells]
        tried = np.repeat(patient, len(cells), axis=0)
        tried[np.arange(len(cells)), columns] = self.values[cells]
        belief = np.append(now, max(1 - now.sum(), 0))[: self.rates.shape[1]] + 1e-12
        return Outlook(
            self, cells, columns, self.rates[cells] @ belief / belief.sum(), self.knowledge.predict(tried), now
        )


@dataclass(frozen=True)
class Outlook:
    """One row for each answer that could still be given."""

    possibilities: Possibilities
    cells: Indices
    columns: Indices
    chance: Floats
    after: Floats  # rows × diagnoses
    now: Floats

    @cached_property
    def _starts(self) -> Indices:
        return np.flatnonzero(np.diff(self.columns, prepend=-1))

    @cached_property
    def findings(self) -> list[Finding]:
        return [self.possibilities.grid.vocabulary.findings[column] for column in self.columns[self._starts]]

    @cached_property
    def information(self) -> Floats:
        """For each open finding: the bits that its answer is expected to tell, summed over the diagnoses."""
        mean = np.add.reduceat(self.chance[:, None] * self.after, self._starts).clip(1e-12, 1 - 1e-12)
        mean = np.repeat(mean, np.diff(self._starts, append=len(self.cells)), axis=0)
        told = (rel_entr(self.after, mean) + rel_entr((1 - self.after).clip(0), 1 - mean)).sum(axis=1)
        bits: Floats = np.add.reduceat(self.chance * told, self._starts) / np.log(2)
        return bits

    def best_questions(self) -> list[tuple[Finding, float]]:
        """The most telling for its burden first."""
        pairs = zip(self.findings, self.information.tolist(), strict=True)
        return sorted(pairs, key=lambda pair: -pair[1] / BURDENS[pair[0].burden])

    def ranges(self) -> list[tuple[Finding, Floats, Floats]]:
        """For each open test: every diagnosis's lowest and highest probability."""
        lowest, highest = (extreme.reduceat(self.after, self._starts) for extreme in (np.minimum, np.maximum))
        tests = np.flatnonzero(self.possibilities.counts_as_test[self.columns[self._starts]])
        return [(self.findings[at], lowest[at], highest[at]) for at in tests.tolist()]

    def support(self, diagnosis: int) -> list[tuple[Finding, str, float]]:
        """For each open finding that could raise this diagnosis: the best answer or band, and where it would lead."""
        grid, bands = self.possibilities.knowledge.learned.counts.grid, self.possibilities.bands[self.cells]
        rates = self.possibilities.rates[self.cells, diagnosis]
        common = np.bincount(bands, rates, grid.size).astype(float)
        after = share(np.bincount(bands, rates * self.after[:, diagnosis], grid.size).astype(float), common)
        after[common < RAREST_SUPPORT] = 0
        raising = np.flatnonzero(after > min(1.02 * self.now[diagnosis], self.now[diagnosis] + 0.005))
        raising = raising[np.argsort(-after[raising], kind="stable")]
        best: dict[int, tuple[Finding, str, float]] = {}
        for column, cell in zip(grid.finding_of[raising].tolist(), raising.tolist(), strict=True):
            if column not in best:
                best[column] = grid.vocabulary.findings[column], self.possibilities.band_codes[cell], float(after[cell])
        return list(best.values())
