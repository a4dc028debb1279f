"""Prevalence against probability, laid out."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from evaluation.prevalence_curve import MEASURES
from evaluation.report_tables import TOO_FEW, with_range
from evaluation.sections import MOST_COMBINATIONS
from evaluation.tables import Table, figure, percent
from inference.vocabulary import Diagnosis, Vocabulary

TITLE = "Prevalence against probability"
NO_SPREAD = "probabilities do not vary"
COVERS = "A combination covers the patients who had all its tests, with their other tests left out."
Named = list[tuple[str, dict[str, Any]]]


@dataclass(frozen=True)
class Part:
    """All diagnoses together, or one of them."""

    main: Named  # the curves of the paper's Figure 3
    rest: Named  # the other combinations
    title: str
    listed: Named  # the rows of its table, if it has one

    @cached_property
    def table(self) -> Table | None:
        return _table(self.title, COVERS, "Tests", self.listed) if self.listed else None


@dataclass(frozen=True)
class Layout:
    summary: Table
    overall: Part
    diagnoses: dict[Diagnosis, Part]


def prevalence_layout(report: dict[str, Any], vocabulary: Vocabulary) -> Layout | None:
    """None for a report without cases, or one that was stored without these figures."""
    if not (figures := report.get("prevalence")):
        return None
    named = [("All diagnoses", figures["overall"])]
    named += [(str(diagnosis), figures["diagnoses"][diagnosis.code]) for diagnosis in vocabulary.shown_diagnoses]
    summary = _table(
        TITLE,
        "The straight line through the fitted curve, and the curve's mean distance from the diagonal, with 95% "
        "intervals from resampling patients. The paper's fit makes even right probabilities look off, so the "
        "distance is also given for betas with matched moments. ψ is the probability that those with and without "
        "the diagnosis differ in their mean probability.",
        "Diagnosis",
        [(name, one["all_answers"]) for name, one in named],
    )
    parts = {
        diagnosis: part for diagnosis in vocabulary.shown_diagnoses if (part := prevalence_part(report, diagnosis))
    }
    return Layout(summary, _part(*named[0], figures["every_combination"]), parts)


def prevalence_part(report: dict[str, Any], diagnosis: Diagnosis) -> Part | None:
    """None if it has no curve to show."""
    if not (figures := report.get("prevalence")):
        return None
    part = _part(str(diagnosis), figures["diagnoses"][diagnosis.code], figures["every_combination"])
    return part if part.main else None


def prevalence_tables(report: dict[str, Any], vocabulary: Vocabulary) -> Iterator[Table]:
    if layout := prevalence_layout(report, vocabulary):
        yield layout.summary
        yield from (part.table for part in (layout.overall, *layout.diagnoses.values()) if part.table)


def _part(name: str, figures: dict[str, Any], has_every_combination: bool) -> Part:
    by = "tests" if has_every_combination else f"the {MOST_COMBINATIONS} smallest combinations of tests"
    combinations = [(" + ".join(fit["sections"]) or "Before testing", fit) for fit in figures["combinations"]]
    last = [("All answers", figures["all_answers"])]
    if figures["pooled"]:
        last.append(("All estimates pooled", figures["pooled"]))
    main, rest = ([pair for pair in fits if pair[1]["fitted"]] for fits in (combinations[:1] + last, combinations[1:]))
    return Part(main, rest, f"{TITLE}, by {by}: {name}", combinations + last if combinations and main else [])


def _table(title: str, note: str, first: str, fits: Named) -> Table:
    headers = [first, "Patients", "With it", *MEASURES.values(), "ψ"]
    rows = [[name, figure(fit["patients"], 0), figure(fit["cases"], 0), *_cells(fit)] for name, fit in fits]
    return Table(title, note, headers, rows)


def _cells(fit: dict[str, Any]) -> list[str]:
    if not fit["fitted"]:
        return [TOO_FEW if fit["too_few"] else NO_SPREAD, *[""] * len(MEASURES)]
    return [
        with_range(fit["slope"], 2),
        with_range(fit["intercept"], 2),
        with_range(fit["mean_difference"], 1, percent),
        with_range(fit["matched_difference"], 1, percent),
        ">0.999" if (fit["psi"] or 0) > 0.999 else figure(fit["psi"]),
    ]
