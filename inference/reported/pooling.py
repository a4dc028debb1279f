"""All that is reported on one finding, or one prior, for one diagnosis: pooled, and averaged over blanks."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from inference.arrays import Floats, Indices, share
from inference.conditions import TRUE
from inference.reported.cells import Cells, band_widths
from inference.reported.entries import DENSITIES, Entry, conditions_of, studies_of


@dataclass(frozen=True)
class Estimate:
    """One figure for each patient."""

    value: Floats  # a rate, a prior, or a risk term's log factor
    patients: Floats  # the effective number behind it, which is 0 where no entry applies
    detail: Floats  # for a rate, that of the whole answer as reported; for a risk term, its variance
    alike: Floats  # the share of local cases expected to have this patient's conditions


@dataclass(frozen=True)
class Pool:
    entries: Sequence[Entry]
    cells: Cells

    @cached_property
    def conditions(self) -> dict[int, list[float]]:
        return conditions_of(self.entries)

    @cached_property
    def _spreads(self) -> dict[int, tuple[Floats, Floats]]:
        return {column: self.cells.spread(column, edges) for column, edges in self.conditions.items()}

    @cached_property
    def _studies(self) -> list[list[Entry]]:
        return studies_of(self.entries)

    def estimate(self, answers: Floats) -> Estimate:
        """The finding itself must be answered. A blank condition is averaged over the answers that have a figure."""
        own = self.entries[0].column
        read = np.nan_to_num(answers[:, [*self.conditions, *([] if own is None else [own])]], nan=np.inf)
        _, first, same = np.unique(read, axis=0, return_index=True, return_inverse=True)
        rows, origin, weight, alike = self._filled(answers[first])
        patients, value, detail = self._pooled(rows)
        weight = weight * (patients > 0)
        weight = share(weight, np.bincount(origin, weight).astype(float)[origin])

        def summed(figures: Floats) -> Floats:
            return np.bincount(origin, weight * figures).astype(float)[same.ravel()]

        effective = share(np.ones(len(answers)), summed(share(weight, patients)))
        return Estimate(summed(value), effective, summed(detail), alike[same.ravel()])

    def _filled(self, rows: Floats) -> tuple[Floats, Indices, Floats, Floats]:
        """A row for each way to fill the blank conditions, whose it is and how likely; and each patient's `alike`."""
        origin, weight, alike = np.arange(len(rows)), np.ones(len(rows)), np.ones(len(rows))
        for column, (_, shares) in self._spreads.items():
            given, edges = rows[:, column], self.conditions[column]
            is_number = self.cells.grid.vocabulary.findings[column].is_number
            at = np.searchsorted(edges, given, "right") if is_number else np.nan_to_num(given).astype(np.intp)
            alike *= np.where(np.isnan(given), 1, shares[at])
        for column, (values, shares) in self._spreads.items():
            blank = np.isnan(rows[:, column])
            copies = np.where(blank, len(values), 1)
            copied = np.repeat(np.arange(len(rows)), copies)
            rows, origin, weight, filled = rows[copied], origin[copied], weight[copied], blank[copied]
            rows[filled, column] = np.tile(values, blank.sum())
            weight[filled] *= np.tile(shares, blank.sum())
        return rows, origin, weight, alike

    def _pooled(self, rows: Floats) -> tuple[Floats, Floats, Floats]:
        """Studies count by their effective numbers of patients, which for counts is to add them up."""
        sums = np.zeros((3, len(rows)))
        for study in self._studies:
            condition = study[0].condition
            applies = np.flatnonzero(condition.truth(rows) == TRUE) if condition else np.arange(len(rows))
            if len(applies):
                patients, value, detail = self._figures(study, rows[applies])
                sums[:, applies] += patients, patients * value, patients * detail
        return sums[0], share(sums[1], sums[0]), share(sums[2], sums[0])

    def _figures(self, study: list[Entry], rows: Floats) -> tuple[Floats, Floats, Floats]:
        first, column = study[0], study[0].column
        patients = np.full(len(rows), min(entry.patients for entry in study))
        if column is None:
            return patients, first.rates(rows), first.rates(rows)
        if first.edit.form == "risk":
            factor, variance = np.sum([entry.risk(rows) for entry in study], axis=0)
            return patients, factor, variance
        own = self.cells.rows(column)
        at = self.cells.cell(column, rows[:, column]) - own.start
        if first.edit.form in DENSITIES:
            density, variance = first.density(rows)
            return patients, density * band_widths(self.cells.grid.cuts[first.edit.finding])[at], 1 / (1 + variance)
        # The answers that a study leaves out share what is left of its patients.
        rates = np.array([entry.rates(rows) for entry in study])
        rates = np.vstack([rates, np.maximum(1 - rates.sum(axis=0), np.minimum(0.5 / (patients + 1), 1e-3))])
        members = np.array([entry.covers(self.cells.values[own]) for entry in study])
        members = np.vstack([members, 1 - members.sum(axis=0)])
        group, frequency = members.argmax(axis=0)[at], self.cells.frequency[own]
        rate = rates[group, np.arange(len(rows))]
        sizes = np.array([*(entry.patients for entry in study), patients[0]])
        return sizes[group], rate * frequency[at] / (members @ frequency)[group], rate
