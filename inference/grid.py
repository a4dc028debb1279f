"""Every answer of every finding as one numbered cell: the rows of a table of weights."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from inference.arrays import Floats, Indices, Real
from inference.bands import Band, bands_between
from inference.vocabulary import Finding, Vocabulary

FEW_TERMS = 10_000  # are added up sooner than a sparse matrix is made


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
        return np.cumsum(self.widths) - self.widths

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
        return np.arange(self.size) - self.starts[self.finding_of]

    @cached_property
    def _bands(self) -> list[tuple[int, Floats, Floats]]:
        """Each number finding's position, edges and cells. NaN sorts last, so as a last edge it sets blanks apart."""
        numbers = ((self.vocabulary.finding_by_code[code], cuts) for code, cuts in self.cuts.items())
        return [
            (at, np.array([*cuts, np.nan]), np.append(np.arange(len(cuts) + 1), np.nan) + self.starts[at])
            for at, cuts in numbers
        ]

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
        cells: Floats = answers + self.starts.astype(float)
        for at, edges, cell_of in self._bands:
            cells[:, at] = cell_of[edges.searchsorted(answers[:, at], side="right")]
        np.fmin(cells, self.size, out=cells)  # which changes only NaN
        return cells.astype(np.intp, order="C")

    def indicator(self, cells: Indices, values: Real | None = None) -> csr_array:
        """Patients × (cells + 1), holding 1 (or the value given for it) at each answer."""
        patients, findings = cells.shape
        data = np.ones(cells.size) if values is None else values.ravel()
        return csr_array((data, cells.ravel(), np.arange(patients + 1) * findings), shape=(patients, self.size + 1))

    def summed(self, table: Floats, cells: Indices, values: Floats | None = None) -> Floats:
        """For each patient, the sum of their cells' rows of `table`, each times the value given for it."""
        if cells.size * table.shape[1] > FEW_TERMS:
            sums: Floats = self.indicator(cells, values) @ table
            return sums
        terms = table.take(cells, axis=0)
        return np.asarray((terms if values is None else terms * values[..., None]).sum(axis=1))

    def totals(self, table: Floats) -> Floats:
        """For each finding, the sum of its rows of `table`."""
        sums = np.zeros((len(self.widths), *table.shape[1:]))
        np.add.at(sums, self.finding_of, table)
        return sums

    def sum_by_finding(self, table: Floats) -> Floats:
        """The same, repeated for each of the finding's cells."""
        return self.totals(table)[self.finding_of]

    def refined(self, more_cuts: Mapping[str, Sequence[float]]) -> tuple["Grid", Indices]:
        """A grid with more band edges, and the cell of this grid that each of its cells lies in."""
        cuts = {code: sorted({*own, *more_cuts.get(code, ())}) for code, own in self.cuts.items()}
        finer = Grid(self.vocabulary, cuts)
        parents = finer.positions.copy()
        for code, own in self.cuts.items():
            rows = finer.rows(self.vocabulary.finding(code))
            parents[rows] = np.searchsorted(own, [-np.inf, *cuts[code]], side="right")
        return finer, parents + self.starts[finer.finding_of]
