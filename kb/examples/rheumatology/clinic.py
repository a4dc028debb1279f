"""The simulator's data files, as objects."""

import csv
import tomllib
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

FOLDER = Path(__file__).parent
ANYONE = "anyone"


@dataclass(frozen=True)
class Size:
    patients: int
    held_out: int
    several_diagnoses: int
    women: int
    youngest: int
    oldest: int
    mean_age: int
    sought_out: int


@dataclass(frozen=True)
class Difficulty:
    possible_strength: float
    mimics: float
    mimic_strength: float
    overlap: float
    unanswered: float


@dataclass(frozen=True)
class Profile:
    definite: int
    possible: int
    age: list[int]
    women: float
    added: float
    arthritis: bool = False


@dataclass(frozen=True)
class Order:
    tests: list[str]
    prompts: list[str]
    prompted: float
    otherwise: float


@dataclass(frozen=True)
class Ladder:
    """A finding's answers from lowest to highest, or for a number the starts of its ranges."""

    steps: list[str]
    rates: dict[str, list[float]]  # by diagnosis: the chance of reaching each step above the lowest


@dataclass(frozen=True)
class Clinic:
    size: Size
    difficulty: Difficulty
    diagnoses: dict[str, Profile]
    factor_of: dict[str, str]
    implies: dict[str, list[str]]
    numbers: dict[str, tuple[float, float, int]]
    orders: list[Order]
    ladders: dict[str, Ladder]


def read_clinic() -> Clinic:
    data = tomllib.loads((FOLDER / "clinic.toml").read_text(encoding="utf-8"))
    numbers = {code: tuple(limits) for code, limits in data["numbers"].items()}
    return Clinic(
        size=Size(**data["size"]),
        difficulty=Difficulty(**data["difficulty"]),
        diagnoses={code: Profile(**profile) for code, profile in data["diagnoses"].items()},
        factor_of={code: factor for factor, codes in data["factors"].items() for code in codes},
        implies=data["implies"],
        numbers=numbers,
        orders=[Order(**order) for order in data["orders"]],
        ladders=_ladders({code: str(limits[0]) for code, limits in numbers.items()}),
    )


def rows_of(file: str) -> list[dict[str, str]]:
    return list(csv.DictReader((FOLDER / file).read_text(encoding="utf-8").splitlines()))


def _ladders(lowest_numbers: dict[str, str]) -> dict[str, Ladder]:
    lowest = {row["code"]: row["answers"].split(";")[0] or "no" for row in rows_of("findings.csv")} | lowest_numbers
    ladders: dict[str, Ladder] = {}
    for row in rows_of("rates.csv"):
        ladder = ladders.setdefault(row["finding"], Ladder([lowest[row["finding"]]], defaultdict(list)))
        ladder.rates[row["diagnosis"]].append(float(row["rate"]))
        if row["diagnosis"] == ANYONE:
            ladder.steps.append(row["at_least"])
    return ladders
