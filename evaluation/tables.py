"""A report's figures laid out as tables, once for pages and text alike."""

from dataclasses import dataclass
from typing import Any

from inference.vocabulary import Vocabulary

NOTHING = "–"


@dataclass(frozen=True)
class Table:
    title: str
    note: str
    headers: list[str]
    rows: list[list[str]]


def figure(value: float | None, digits: int = 3) -> str:
    return NOTHING if value is None else f"{value:z,.{digits}f}"


def percent(value: float | None, digits: int = 0) -> str:
    return NOTHING if value is None else f"{value:z.{digits}%}"


def ratio(value: float, digits: int = 3) -> str:
    if value >= 10**digits - 0.5:
        return f"{value:,.0f}"
    return f"{value:.{digits}g}" if value >= 0.001 else f"{value:.6f}".rstrip("0")


def paper_tables(report: dict[str, Any], vocabulary: Vocabulary) -> list[Table]:
    counted = ["n", "Mean probability", "Expected", "Observed", "SE", "Z"]
    return [
        Table(
            "Table 2. Mean probability by diagnosis",
            "Among the patients in whom it was definite, possible or absent.",
            ["Diagnosis", "Cases", "Definite", "Possible", "Absent"],
            [
                [
                    str(vocabulary.diagnosis(row["diagnosis"])) if row["diagnosis"] else "All diagnoses",
                    figure(row["cases"], 0) if row["cases"] else "too few cases",
                    *(figure(row["definite"], 2), figure(row["possible"], 2), figure(row["absent"])),
                ]
                for row in report["by_diagnosis"]
            ],
        ),
        Table(
            "Table 3. Performance by rank",
            "Z between −2 and 2 means that the probabilities were about right. Below that, they were too high.",
            ["Rank", *counted],
            [[str(row["rank"]), *_counted(row)] for row in report["by_rank"]],
        ),
        Table(
            "Table 4. Performance by probability",
            "Over each patient's first five diagnoses.",
            ["Prediction", *counted],
            [[f"{row['low']:.2f}–{row['high']:.2f}", *_counted(row)] for row in report["by_band"]],
        ),
        Table(
            "Table 5. Accuracy coefficient Q″",
            "It rewards overconfidence, so do not judge by it.",
            ["Diagnosis", "n", "Q″"],
            [[r["group"].capitalize(), figure(r["n"], 0), figure(r["q"])] for r in report["accuracy_coefficients"]],
        ),
    ]


def _counted(row: dict[str, Any]) -> list[str]:
    digits = {"n": 0, "probability": 3, "expected": 1, "observed": 0, "se": 2, "z": 1}
    return [figure(row[name], places) for name, places in digits.items()]
