"""Numbers and choices that are computed from other findings. A blank part makes the result blank."""

import operator
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from inference.arrays import Floats
from inference.conditions import FALSE, TRUE, UNKNOWN, Condition, Test
from inference.vocabulary import Finding, number_text

OPERATIONS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv, "^": operator.pow}


@dataclass(frozen=True)
class Constant:
    number: float

    def values(self, answers: Floats) -> Floats:
        return np.full(len(answers), self.number)

    def tests(self) -> Iterator[Test]:
        yield from ()

    def sentence(self) -> str:
        return number_text(self.number)


@dataclass(frozen=True)
class Measured:
    finding: Finding
    column: int

    def values(self, answers: Floats) -> Floats:
        return answers[:, self.column]

    def tests(self) -> Iterator[Test]:
        """It reads the number as a test of it would."""
        yield Test(self.finding, self.column, "=", ())

    def sentence(self) -> str:
        return str(self.finding)


@dataclass(frozen=True)
class Operation:
    left: Arithmetic
    sign: str
    right: Arithmetic

    def values(self, answers: Floats) -> Floats:
        left, right = self.left.values(answers), self.right.values(answers)
        with np.errstate(all="ignore"):
            # Rounded, so that 16.4 - 0.4 falls on the same side of a threshold as 16 does.
            result: Floats = OPERATIONS[self.sign](left, right).round(10)
        return np.where(np.isfinite(result) & ~np.isnan(left + right), result, np.nan)

    def tests(self) -> Iterator[Test]:
        yield from self.left.tests()
        yield from self.right.tests()

    def sentence(self) -> str:
        left, right = (
            f"({p.sentence()})" if isinstance(p, Operation) else p.sentence() for p in (self.left, self.right)
        )
        return f"{left} {self.sign.replace('*', '×').replace('-', '−')} {right}"


Arithmetic = Constant | Measured | Operation


@dataclass(frozen=True)
class Choice:
    """The answer of the first branch that holds. Blank while an earlier one is unknown."""

    finding: Finding
    branches: tuple[tuple[int, Condition], ...]
    otherwise: int

    def values(self, answers: Floats) -> Floats:
        result = np.full(len(answers), float(self.otherwise))
        for answer, condition in reversed(self.branches):
            truth = condition.truth(answers)
            result = np.where(truth == TRUE, answer, np.where(truth == FALSE, result, np.nan))
        return result

    def tests(self) -> Iterator[Test]:
        return (test for _, condition in self.branches for test in condition.tests())

    def sentence(self) -> str:
        branches = (f"{self.finding.describe(answer)} if {condition.sentence()}" for answer, condition in self.branches)
        return f"{'; '.join(branches)}; otherwise {self.finding.describe(self.otherwise)}"


@dataclass(frozen=True)
class YesNo:
    condition: Condition

    def values(self, answers: Floats) -> Floats:
        # "No" and "yes" are a yes/no finding's answers 0 and 1, as false and true are.
        truth = self.condition.truth(answers)
        return np.where(truth == UNKNOWN, np.nan, truth)

    def tests(self) -> Iterator[Test]:
        return self.condition.tests()

    def sentence(self) -> str:
        return f"yes if {self.condition.sentence()}"


Formula = Arithmetic | Choice | YesNo
