"""The cells on which reported and local rates meet."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from inference.arrays import Floats, Indices
from inference.counts import Counts
from inference.grid import Grid
from inference.reported.entries import DENSITIES, Entry, conditions_of

DENSITY_STEPS = 20


def band_widths(cuts: Sequence[float]) -> Floats:
    """The two open bands are taken to be as wide as their neighbours."""
    return np.pad(np.diff(cuts), 1, "edge") if len(cuts) > 1 else np.ones(len(cuts) + 1)


def band_middles(cuts: Sequence[float]) -> Floats:
    if not cuts:
        return np.zeros(1)
    widths = band_widths(cuts)
    middles = np.array([cuts[0] - widths[0], *cuts]) + widths / 2
    # A band that holds one value alone has no middle.
    inside: Floats = np.minimum(middles, np.nextafter([*cuts, np.inf], -np.inf))
    return inside


def cell_values(grid: Grid) -> Floats:
    """An answer in each cell."""
    values = grid.positions.astype(float)
    for code, cuts in grid.cuts.items():
        values[grid.rows(grid.vocabulary.finding(code))] = band_middles(cuts)
    return values


@dataclass(frozen=True)
class Cells:
    """The bands of the counts, cut again wherever a reported figure changes."""

    counts: Counts
    grid: Grid
    parents: Indices  # the cell of the counts that each lies in

    @classmethod
    def of(cls, counts: Counts, entries: Sequence[Entry]) -> Cells:
        findings, edges = counts.grid.vocabulary.findings, defaultdict[str, list[float]](list)
        for column, own in conditions_of(entries).items():
            edges[findings[column].code] += own
        for entry in entries:
            edges[entry.edit.finding] += [edge for span in entry.spans for edge in span.edges]
            if entry.edit.form in DENSITIES:
                edges[entry.edit.finding] += np.linspace(*entry.range, DENSITY_STEPS + 1).round(9).tolist()
            elif entry.edit.form == "risk" and not entry.spans:
                edges[entry.edit.finding].append(entry.edit.mean or 0)
        return cls(counts, *counts.grid.refined(edges))

    @cached_property
    def values(self) -> Floats:
        return cell_values(self.grid)

    @cached_property
    def part(self) -> Floats:
        """A band's cases are taken to be spread evenly over its cells."""
        parts: Floats = 1 / np.bincount(self.parents)[self.parents]
        return parts

    @cached_property
    def cases(self) -> Floats:
        return self.counts.total[self.parents] * self.part

    @cached_property
    def frequency(self) -> Floats:
        return (self.cases + 0.5) / self.grid.sum_by_finding(self.cases + 0.5)

    def rows(self, column: int) -> slice:
        return self.grid.rows(self.grid.vocabulary.findings[column])

    def cell(self, column: int, given: Floats) -> Indices:
        finding = self.grid.vocabulary.findings[column]
        within = np.searchsorted(self.grid.cuts[finding.code], given, "right") if finding.is_number else given
        cells: Indices = within.astype(np.intp) + self.grid.starts[column]
        return cells

    def spread(self, column: int, edges: Sequence[float]) -> tuple[Floats, Floats]:
        """A value for each answer or band, and its share of the local cases. With none, the shares are equal."""
        values, cases = self.values[self.rows(column)], self.cases[self.rows(column)]
        if self.grid.vocabulary.findings[column].is_number:
            cases = np.bincount(np.searchsorted(edges, values, "right"), cases, len(edges) + 1).astype(float)
            values = band_middles(edges)
        return values, (cases + 0.5) / (cases + 0.5).sum()
