"""The answers that a batch of patients gave, and sums of terms over them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from inference.arrays import Floats, Indices, blocks
from inference.grid import Grid

FEW_TERMS = 10_000  # are looked up sooner than a matrix is made
TERMS_AT_A_TIME = 100_000


@dataclass(frozen=True)
class Given:
    grid: Grid
    cells: Indices  # patients × findings

    @classmethod
    def on(cls, grid: Grid, answers: Floats) -> Given:
        return cls(grid, grid.cells(answers))

    @cached_property
    def answered(self) -> Floats:
        """Patients × findings: 1, or 0 for a blank."""
        return (self.cells < self.grid.size).astype(float)

    def summed(self, table: Floats, values: Floats | None = None) -> Floats:
        """For each patient, the sum of their cells' rows of `table`, each times the value given for its finding."""
        cells, values = self.cells.T, None if values is None else values.T
        if cells.size * table.shape[1] <= FEW_TERMS:
            return _looked_up(table, cells, values)
        narrow, findings, wide = self.grid.by_width
        marks = self._marks
        if values is not None:
            marks = values[findings]
            marks *= self._marks
        sums: Floats = (table[narrow].T @ marks).T
        for block in blocks(len(sums), TERMS_AT_A_TIME // max(len(wide) * table.shape[1], 1)):
            sums[block] += _looked_up(table, cells[wide, block], None if values is None else values[wide, block])
        return sums

    @cached_property
    def _marks(self) -> Floats:
        """Narrow cells × patients: 1 at the patient's answers, and 0 elsewhere."""
        narrow, findings, _ = self.grid.by_width
        marks: Floats = (self.cells.T[findings] == narrow[:, None].astype(np.int32)).astype(float)
        return marks


def _looked_up(table: Floats, cells: Indices, values: Floats | None) -> Floats:
    """`cells` and `values` are findings × patients."""
    terms = table.take(cells, axis=0)
    sums: Floats = terms.sum(axis=0) if values is None else np.einsum("fp,fps->ps", values, terms)
    return sums
