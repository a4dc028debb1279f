"""The draft's weights as the pages show them."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from html import escape

import numpy as np
from django.utils.safestring import mark_safe

from evaluation.differences import answer_name
from evaluation.tables import ratio
from inference.edits import Override, PriorOverride, Reported, SwitchOff
from inference.reported import wording
from inference.vocabulary import Diagnosis, Finding
from inference.weights import Weights

WIDEST_RATIO = 30  # at the ends of the forest plot and of the colour scale


def position(value: float) -> float:
    """From 0 to 1, with a ratio of 1 in the middle."""
    return min(max(0.5 + math.log(value) / math.log(WIDEST_RATIO) / 2, 0), 1)


@dataclass(frozen=True)
class WeightRow:
    weights: Weights
    finding: Finding
    answer: str
    diagnosis: Diagnosis

    @cached_property
    def cell(self) -> tuple[int, int]:
        grid = self.weights.counts.grid
        row = grid.rows(self.finding).start + grid.answer_codes(self.finding).index(self.answer)
        return row, grid.vocabulary.diagnosis_by_code[self.diagnosis.code]

    @property
    def answer_name(self) -> str:
        return answer_name(self.finding, self.answer)

    @cached_property
    def figures(self) -> dict[str, float]:
        weights, counts = self.weights, self.weights.counts
        tables = {
            "positive": counts.positive,
            "answered_positive": counts.answered_positive,
            "negative": counts.negative,
            "answered_negative": counts.answered_negative,
            "informed": counts.informed,
            "thin": weights.thin,
            "learned": weights.learned,
            "low": weights.interval[0],
            "high": weights.interval[1],
            "in_force": weights.in_force,
        }
        figures = {name: float(table[self.cell]) for name, table in tables.items()}
        return figures | {"counts": weights.share_that_counts[counts.grid.finding_of[self.cell[0]]]}

    @cached_property
    def literature(self) -> list[Reported]:
        """The figures on this finding, or the priors that depend on it."""
        authored = self.weights.knowledge.authored
        column = authored.vocabulary.finding_by_code[self.finding.code]
        return [e.edit for e in authored.reported_entries if column in (e.edges if e.column is None else [e.column])]

    @property
    def reported(self) -> float:
        return float(self.weights.reported[self.cell])

    @property
    def sources(self) -> str:
        return wording.sources(self.literature)

    @property
    def is_unconfirmed(self) -> bool:
        return any(edit.status != "checked" for edit in self.literature)

    @property
    def replaced_by(self) -> Finding | None:
        return self.weights.replaced_by.get(self.finding.code)

    @property
    def curve_range(self) -> list[float]:
        """The lowest and highest ratio inside a band, where the method follows a finer curve."""
        model = self.weights.knowledge.model()
        ratios = model.ratios[model.grid.rows_for(self.finding, self.answer), self.cell[1]]
        return [ratios.min(), ratios.max()] if ratios.max() > 1.5 * ratios.min() else []

    @property
    def forest(self) -> str:
        marks = ("low", "high", "learned", "in_force")
        return "".join(f"--{name}:{position(self.figures[name]):.1%};" for name in marks)

    @property
    def strength(self) -> float:
        return abs(math.log(self.figures["in_force"]))

    @cached_property
    def override(self) -> Override | None:
        """With two exclusive diagnoses it may have been made from the other's side."""
        authored = self.weights.knowledge.authored
        own = (o for o in authored.overrides if (o.finding, o.answer) == (self.finding.code, self.answer))
        return next((o for o in own if o.diagnosis == self.diagnosis.code or authored.two_sided), None)

    @cached_property
    def switch(self) -> SwitchOff | None:
        authored = self.weights.knowledge.authored
        own = (switch for switch in authored.switches if switch.finding == self.finding.code)
        return next((s for s in own if s.diagnosis in ("", self.diagnosis.code) or authored.two_sided), None)

    @property
    def edit(self) -> Override | SwitchOff | None:
        return self.switch or self.override


def weight_rows(weights: Weights, finding: Finding, diagnosis: Diagnosis) -> list[WeightRow]:
    return [WeightRow(weights, finding, answer, diagnosis) for answer in weights.counts.grid.shown_codes(finding)]


@dataclass(frozen=True)
class PriorRow:
    diagnosis: Diagnosis
    cases: float
    of: int
    learned: float
    in_force: float
    edit: PriorOverride | None
    sources: str  # of its reported priors


def prior_row(weights: Weights, diagnosis: Diagnosis) -> PriorRow:
    knowledge, counts = weights.knowledge, weights.counts
    at, authored = knowledge.vocabulary.diagnosis_by_code[diagnosis.code], knowledge.authored
    edit = authored.prior_override(diagnosis.code)
    learned = counts.prior[at] / (counts.prior.sum() if authored.settings.exclusive else 1)
    priors = (r for r in authored.reported if not r.finding and (r.diagnosis == diagnosis.code or authored.two_sided))
    return PriorRow(
        diagnosis,
        counts.prevalence[at],
        counts.prevalence_cases,
        learned,
        weights.prior[at],
        edit,
        wording.sources(priors),
    )


def heat_rows(weights: Weights, findings: Sequence[Finding]) -> Iterator[dict[str, object]]:
    """Written out here, since a template takes a second over thousands of cells."""
    authored, grid = weights.knowledge.authored, weights.counts.grid
    columns = [(grid.vocabulary.diagnosis_by_code[d.code], d.code) for d in grid.vocabulary.shown_diagnoses]
    edited = {(o.finding, o.answer, o.diagnosis) for o in authored.overrides}
    for finding in findings:
        rows = []
        for answer in weights.counts.grid.shown_codes(finding):
            row = grid.rows(finding).start + grid.answer_codes(finding).index(answer)
            ratios, thin, cells = weights.in_force[row].tolist(), weights.thin[row].tolist(), []
            for at, code in columns:
                marks = "for" if ratios[at] > 1 else "against"
                marks += " edited" if (finding.code, answer, code) in edited else " thin" * thin[at]
                cells.append(
                    f'<td><button class="{marks}" style="--heat:{abs(2 * position(ratios[at]) - 1):.2f}" '
                    f'data-diagnosis="{escape(code)}">{ratio(ratios[at], digits=2)}</button></td>'
                )
            rows.append({"answer": answer, "name": answer_name(finding, answer), "cells": mark_safe("".join(cells))})
        strength = float(np.abs(np.log(weights.in_force[grid.rows(finding)])).max(initial=0))
        is_off = grid.vocabulary.finding_by_code[finding.code] in authored.switched_off
        yield {"finding": finding, "rows": rows, "strength": strength, "is_off": is_off}
