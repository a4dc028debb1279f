"""The tables of a report that go beyond the paper's."""

from collections.abc import Callable, Iterator
from typing import Any

from evaluation.blanks import SHARES
from evaluation.differences import answer_name
from evaluation.resampling import Estimate
from evaluation.scores import SCORES
from evaluation.tables import Table, figure, paper_tables, percent
from inference.knowledge import Knowledge
from inference.vocabulary import Finding, Vocabulary

TOO_FEW = "too few cases"


def with_range(estimate: Estimate, digits: int = 3, worded: Callable[[float | None, int], str] = figure) -> str:
    value, low, high = (worded(estimate[part], digits) for part in ("value", "low", "high"))
    return value if estimate["low"] is None else f"{value} ({low} to {high})"


def scores_table(report: dict[str, Any], vocabulary: Vocabulary) -> Table:
    def row(name: str, detail: dict[str, Any]) -> list[str]:
        if detail["too_few"]:
            return [name, figure(detail["cases"], 0), TOO_FEW, *[""] * (len(SCORES) - 1)]
        return [
            name,
            figure(detail["cases"], 0),
            *(with_range(detail[key], 3 if at < 3 else 2) for at, key in enumerate(SCORES)),
        ]

    return Table(
        "Overall and by diagnosis",
        "With 95% intervals from resampling patients. At best slope and observed / expected are 1, and intercept 0. "
        "A slope below 1 means too extreme, and observed / expected below 1 too high.",
        ["Diagnosis", "Cases", *SCORES.values()],
        [
            row("All diagnoses", report["overall"]),
            *(row(str(d), report["diagnoses"][d.code]) for d in vocabulary.shown_diagnoses),
        ],
    )


def methods_table(report: dict[str, Any]) -> Table:
    return Table(
        "The methods side by side",
        "Log loss, with the calibration gap in brackets. The same answers are left out, at random, for each method.",
        ["Method", *SHARES.values()],
        [
            [
                method + " (in use)" * (method == report["method"]),
                *(f"{figure(by[str(s)]['log_loss'])} ({figure(by[str(s)]['calibration_gap'], 1)})" for s in SHARES),
            ]
            for method, by in sorted(report["methods"].items())
        ],
    )


def confusions_table(report: dict[str, Any], vocabulary: Vocabulary, most: int | None = None) -> Table:
    return Table(
        "What is confused with what",
        "Patients in whom the first diagnosis was not one of theirs.",
        ["Had → was ranked first", "Patients", "Share of those who had it"],
        [
            [
                f"{vocabulary.diagnosis(r['had'])} → {vocabulary.diagnosis(r['first'])}",
                str(r["cases"]),
                percent(r["cases"] / r["of"]),
            ]
            for r in report["confusions"][:most]
        ],
    )


def subgroup_table(report: dict[str, Any], knowledge: Knowledge, finding: Finding) -> Table:
    groups, rows = report["subgroups"][finding.code], []
    for answer in knowledge.learned.counts.grid.shown_codes(finding):
        group = groups[answer]
        measures = (
            [with_range(group["log_loss"]), percent(group["first_right"])] if "log_loss" in group else [TOO_FEW, ""]
        )
        rows.append([answer_name(finding, answer), figure(group["cases"], 0), *measures])
    return Table(f"Subgroups by {finding}", "", [str(finding), "Patients", "Log loss", "First diagnosis right"], rows)


def blanks_table(report: dict[str, Any], knowledge: Knowledge) -> Table:
    counts, vocabulary = knowledge.learned.counts, knowledge.vocabulary
    answered = dict(zip(vocabulary.finding_by_code, counts.grid.totals(counts.total).tolist(), strict=True))
    return Table(
        "Blank answers",
        "A blank is not imputed: it adds nothing.",
        ["Finding", "Learning cases", "These cases"],
        [
            [
                str(f),
                percent(1 - answered[f.code] / counts.cases if counts.cases else None),
                percent(1 - report["answered"][f.code]),
            ]
            for f in vocabulary.shown_findings
            if f.has_weights
        ],
    )


def every_table(report: dict[str, Any], knowledge: Knowledge) -> Iterator[Table]:
    vocabulary = knowledge.vocabulary
    yield from (scores_table(report, vocabulary), methods_table(report), confusions_table(report, vocabulary))
    yield from paper_tables(report, vocabulary)
    yield blanks_table(report, knowledge)
    yield from (subgroup_table(report, knowledge, finding) for finding in vocabulary.shown_findings)
