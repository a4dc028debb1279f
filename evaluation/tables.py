"""A report's figures laid out as tables, once for pages and text alike."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from inference.settings import METHODS
from inference.vocabulary import Vocabulary

NOTHING = "–"
Cells = Callable[[dict[str, Any]], list[str]]


@dataclass(frozen=True)
class Table:
    title: str
    note: str
    headers: list[str]
    rows: list[list[str]]
    groups: Sequence[tuple[str, int]] = ()  # headings above the headers, each with the columns that it spans

    @property
    def full_headers(self) -> list[str]:
        above = [name for name, span in self.groups for _ in range(span)] or [""] * len(self.headers)
        return [f"{name}: {header}" if name else header for name, header in zip(above, self.headers, strict=True)]


def figure(value: float | None, digits: int = 3) -> str:
    return NOTHING if value is None else f"{value:z,.{digits}f}"


def percent(value: float | None, digits: int = 0) -> str:
    if value is None:
        return NOTHING
    # Nearly all is not all.
    return f"{value:z.{digits + (0.995 <= value < 1 and not digits)}%}"


def count(value: float) -> str:
    """Possible diagnoses, and a patient's several cases, make fractions."""
    return f"{value:,.1f}".removesuffix(".0")


def ratio(value: float, digits: int = 3) -> str:
    if value >= 10**digits - 0.5:
        return f"{value:,.0f}"
    return f"{value:.{digits}g}" if value >= 0.001 else f"{value:.6f}".rstrip("0")


def paper_tables(report: dict[str, Any], vocabulary: Vocabulary, methods: Sequence[str] = METHODS) -> list[Table]:
    """As the paper prints them, with the methods side by side."""

    def table(key: str, title: str, note: str, left: list[str], label: Cells, right: list[str], cells: Cells) -> Table:
        rows = zip(*(report["paper"][method][key] for method in methods), strict=True)
        lines = [[*label(each[0]), *(cell for row in each for cell in cells(row))] for each in rows]
        groups = [("", len(left)), *((method.capitalize(), len(right)) for method in methods)]
        return Table(title, note, left + right * len(methods), lines, groups)

    def diagnosis(row: dict[str, Any]) -> list[str]:
        return [
            str(vocabulary.diagnosis(row["diagnosis"])) if row["diagnosis"] else "All diagnoses",
            figure(row["cases"], 0),
        ]

    counted = ["P", "Exp", "Obs", "SE", "Z"]
    return [
        table(
            "by_diagnosis",
            "Table 2. Average probability by diagnosis",
            "Among the patients in whom it was definite, possible or absent.",
            ["Diagnosis", "Cases"],
            diagnosis,
            ["Definite", "Possible", "Absent"],
            lambda row: [figure(row["definite"], 2), figure(row["possible"], 2), figure(row["absent"])],
        ),
        table(
            "by_rank",
            "Table 3. Performance by ranking of diagnoses",
            "P is the average probability; Exp and Obs are the expected and observed correct diagnoses. "
            "Z between −2 and 2 is about right. Below that, the probabilities were too high.",
            ["Rank"],
            lambda row: [str(row["rank"])],
            counted,
            _counted,
        ),
        table(
            "by_band",
            "Table 4. Performance by probability of the prediction",
            "Over each patient's first five diagnoses.",
            ["Prediction"],
            lambda row: [f"{row['low']:.2f}–{row['high']:.2f}"],
            ["n", *counted],
            lambda row: [figure(row["n"], 0), *_counted(row)],
        ),
        table(
            "accuracy_coefficients",
            "Table 5. Modified accuracy coefficient",
            "It rewards overconfidence, so do not judge by it.",
            ["Diagnosis", "n"],
            lambda row: [row["group"].capitalize(), figure(row["n"], 0)],
            ["Q″"],
            lambda row: [figure(row["q"])],
        ),
    ]


def _counted(row: dict[str, Any]) -> list[str]:
    digits = {"probability": 2, "expected": 0, "observed": 0, "se": 1, "z": 1}
    return [figure(row[name], places) for name, places in digits.items()]
