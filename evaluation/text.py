"""Reports and comparisons as plain text."""

from typing import Any

from evaluation.prevalence_tables import prevalence_tables
from evaluation.report_tables import methods_table, scores_table
from evaluation.tables import Table, paper_tables, percent
from evaluation.verdict import verdict
from inference.vocabulary import Vocabulary


def headline(report: dict[str, Any], case_set: str = "held-out") -> str:
    if not report["cases"]:
        return f"There are no {case_set} cases to score it on."
    cases = f"{report['cases']:,} {'simulated ' * report['simulated']}{case_set} cases"
    return f"On {cases}: log loss {report['log_loss']:.3f}, calibration gap {report['calibration_gap']:.1f} per 100."


def report_text(report: dict[str, Any], case_set: str, vocabulary: Vocabulary) -> str:
    lines = [headline(report, case_set), verdict(report, vocabulary)[0]]
    lines += [f"It fails the check “{c['name']}”: {c['found']}." for c in report["checks"] if not c["passed"]]
    lines += [f"It uses {report['unconfirmed']} unconfirmed figures."] * bool(report["unconfirmed"])
    if others := report.get("other_cases_of_these_patients"):
        lines.append(f"Each patient is scored on one of their cases. That leaves out {others:,}.")
    if report["cases"]:
        five = report["top_five"]
        lines += [
            f"Among the first five: {five['found']:,} of {five['of']:,} diagnoses ({percent(five['share'])}).",
            f"Above 20%: sensitivity {percent(report['sensitivity'])}, specificity {percent(report['specificity'])}.",
            f"Area under the ROC curve: {report['roc']['area']:.3f}." if report["roc"] else "Too few cases for ROC.",
            f"True diagnoses that a rule excluded: {report['true_diagnoses_excluded']:,}.",
            *map(
                _table_text,
                [
                    scores_table(report, vocabulary),
                    methods_table(report),
                    *paper_tables(report, vocabulary, [report["method"]]),
                    *prevalence_tables(report, vocabulary),
                ],
            ),
        ]
    return "\n".join(lines)


def _table_text(table: Table) -> str:
    rows = [table.headers, *table.rows]
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    lines = ("  ".join([label.ljust(first), *map(str.rjust, cells, widths, strict=True)]) for label, *cells in rows)
    return "\n".join(["", table.title, *lines])


def comparison_text(result: dict[str, Any]) -> str:
    lines = [f"{result['verdict']}."]
    if result["cases"]:
        before, after = result["before"], result["after"]
        lines += [
            f"On {result['cases']:,} {'simulated ' * result['simulated']}cases, log loss went from "
            f"{before['log_loss']:.3f} to {after['log_loss']:.3f}: "
            f"{result['change']:+.4f}, with a paired 95% interval of {result['low']:+.4f} to {result['high']:+.4f}.",
            f"The calibration gap went from {before['calibration_gap']:.1f} to {after['calibration_gap']:.1f} per 100.",
            f"{result['better']:,} patients got better probabilities, and {result['worse']:,} worse.",
        ]
    else:
        lines.append("They share no scored cases and diagnoses.")
    if apart := result["only_before"] + result["only_after"]:
        lines.append(f"Left out, since only one of them has it: {', '.join(apart)}.")
    return "\n".join(lines)
