"""Every answer of every finding as one numbered cell: the rows of a table of weights."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import zip_longest

import numpy as np
from scipy.sparse import csr_array

from inference.arrays import Floats, Indices, Real, blocks
from inference.bands import Band, bands_between
from inference.vocabulary import Finding, Vocabulary

FEW_ANSWERS = 4  # of a finding, up to which a matrix product is quicker than looking each up
COMPARISONS_AT_A_TIME = 1_000_000


@dataclass(frozen=True)
class Grid:
    vocabulary: Vocabulary
    cuts: Mapping[str, Sequence[float]]  # by the code of each number finding

    @cached_property
    def widths(self) -> Indices:
        findings = self.vocabulary.findings
        return np.array([len(self.cuts[f.code]) + 1 if f.is_number else len(f.answers) for f in findings], np.intp)

    @cached_property
    def starts(self) -> Indices:
        starts: Indices = np.cumsum(self.widths) - self.widths
        return starts

    @cached_property
    def size(self) -> int:
        return int(self.widths.sum())

    @cached_property
    def finding_of(self) -> Indices:
        """The position of each cell's finding."""
        return np.repeat(np.arange(len(self.widths)), self.widths)

    @cached_property
    def positions(self) -> Indices:
        """The position of each cell among its finding's."""
        positions: Indices = np.arange(self.size) - self.starts[self.finding_of]
        return positions

    @cached_property
    def _offsets(self) -> tuple[Indices, Floats]:
        """As columns: each finding's first cell, and how far from it the blank's cell is."""
        starts = self.starts[:, None]
        return starts.astype(np.int32), (self.size - starts).astype(float)

    @cached_property
    def _edges(self) -> tuple[Indices, Floats]:
        """The number findings' positions, and a column of edges for each. No number reaches the NaN that pads one."""
        numbers = np.array([self.vocabulary.finding_by_code[code] for code in self.cuts], np.intp)
        edges = np.array(list(zip_longest(*self.cuts.values(), fillvalue=np.nan)), float)
        return numbers, edges.reshape(len(edges), len(numbers), 1)

    @cached_property
    def by_width(self) -> tuple[Indices, Indices, Indices]:
        """The cells of the findings with few answers, each one's finding, and the other findings."""
        narrow = np.flatnonzero(self.widths[self.finding_of] <= FEW_ANSWERS)
        return narrow, self.finding_of[narrow], np.flatnonzero(self.widths > FEW_ANSWERS)

    def rows(self, finding: Finding) -> slice:
        at = self.vocabulary.finding_by_code[finding.code]
        return slice(int(self.starts[at]), int(self.starts[at] + self.widths[at]))

    def bands(self, finding: Finding) -> list[Band]:
        return bands_between(self.cuts[finding.code])

    def answer_codes(self, finding: Finding) -> list[str]:
        return [cell.code for cell in (self.bands(finding) if finding.is_number else finding.answers)]

    def shown_codes(self, finding: Finding) -> list[str]:
        return self.answer_codes(finding) if finding.is_number else [answer.code for answer in finding.shown_answers]

    def rows_for(self, finding: Finding, answer: str) -> Indices:
        """The cells of a choice, or those that a band overlaps. None for a choice that is gone."""
        if finding.is_number:
            wanted = Band.parse(answer)
            inside = [band.overlaps(wanted) for band in self.bands(finding)]
        else:
            inside = [choice.code == answer for choice in finding.answers]
        return np.flatnonzero(inside) + int(self.rows(finding).start)

    def cells(self, answers: Floats) -> Indices:
        """Patients × findings: the cell of each answer. A blank is the cell after the last."""
        (starts, blanks), (numbers, edges) = self._offsets, self._edges
        positions = np.fmin(answers.T, blanks, order="C")  # which changes no choice but a blank
        for block in blocks(len(answers), COMPARISONS_AT_A_TIME // (edges.size or 1)):
            # Counting the edges that a number has reached is several times quicker than searching among them.
            given = answers.T[numbers, block]
            bands = np.add.reduce(given >= edges, dtype=np.min_scalar_type(len(edges)))
            positions[numbers, block] = np.where(np.isnan(given), blanks.take(numbers, axis=0), bands)
        cells: Indices = positions.astype(np.int32)
        cells += starts
        return cells.T

    def indicator(self, cells: Indices, values: Real | None = None) -> csr_array:
        """Patients × (cells + 1), holding 1 (or the value given for it) at each answer."""
        patients, findings = cells.shape
        data = np.ones(cells.size) if values is None else values.ravel()
        return csr_array((data, cells.ravel(), np.arange(patients + 1) * findings), shape=(patients, self.size + 1))

    def totals(self, table: Floats) -> Floats:
        """For each finding, the sum of its rows of `table`."""
        sums = np.zeros((len(self.widths), *table.shape[1:]))
        np.add.at(sums, self.finding_of, table)
        return sums

    def sum_by_finding(self, table: Floats) -> Floats:
        """The same, repeated for each of the finding's cells."""
        return self.totals(table)[self.finding_of]

    def refined(self, more_cuts: Mapping[str, Sequence[float]]) -> tuple[Grid, Indices]:
        """A grid with more band edges, and the cell of this grid that each of its cells lies in."""
        cuts = {code: sorted({*own, *more_cuts.get(code, ())}) for code, own in self.cuts.items()}
        finer = Grid(self.vocabulary, cuts)
        parents = finer.positions.copy()
        for code, own in self.cuts.items():
            rows = finer.rows(self.vocabulary.finding(code))
            parents[rows] = np.searchsorted(own, [-np.inf, *cuts[code]], side="right")
        return finer, parents + self.starts[finer.finding_of]
