"""Conditions on raw answers, which are true, false or, because of a blank, unknown."""

import math
import operator
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, reduce

import numpy as np

from inference.arrays import Flags, Floats, Indices, blocks
from inference.vocabulary import Finding, number_text

# With these three values, "not" is a subtraction from 1.
FALSE, UNKNOWN, TRUE = 0.0, 0.5, 1.0
ITEMS_AT_A_TIME = 100_000  # of a points table, over all patients
KEYWORDS = frozenset({"if", "then", "and", "or", "not", "in", "at", "least", "of", "by", "exclude", "otherwise"})
COMPARISONS: dict[str, tuple[Callable[[Floats, float], Flags], str]] = {
    "<": (operator.lt, "is under {}"),
    "<=": (operator.le, "is {} or less"),
    ">": (operator.gt, "is over {}"),
    ">=": (operator.ge, "is {} or more"),
    "=": (operator.eq, "is {}"),
    "!=": (operator.ne, "is not {}"),
}
OPPOSITES = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "=": "!=", "!=": "="}


def word(text: str) -> str:
    """A code as a rule spells it: in quotes, unless it can only be read as a name."""
    if re.fullmatch(r"[A-Za-z_]\w*", text, re.ASCII) and text.lower() not in KEYWORDS:
        return text
    return in_quotes(text)


def in_quotes(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


@dataclass(frozen=True)
class Test:
    """One finding compared with a value or, for `=`, with any of several."""

    finding: Finding
    column: int
    comparison: str
    values: tuple[float, ...]

    @property
    def edges(self) -> list[float]:
        """Each number from which on the test comes out differently."""
        on = self.values if self.comparison not in (">", "<=") else ()
        above = self.values if self.comparison not in ("<", ">=") else ()
        return [*on, *(math.nextafter(value, math.inf) for value in above)]

    def truth(self, answers: Floats) -> Floats:
        given = answers[:, self.column]
        compare, _ = COMPARISONS[self.comparison]
        holds = reduce(operator.or_, [compare(given, value) for value in self.values])
        return np.where(np.isnan(given), UNKNOWN, holds)

    def tests(self) -> Iterator[Test]:
        yield self

    def text(self) -> str:
        finding = self.finding
        values = [number_text(v) if finding.is_number else word(finding.answers[int(v)].code) for v in self.values]
        if len(values) > 1:
            return f"{word(finding.code)} in ({', '.join(values)})"
        return f"{word(finding.code)} {self.comparison} {values[0]}"

    def sentence(self) -> str:
        values = [self.finding.describe(value) for value in self.values]
        if self.finding.kind == "yes_no":
            values = [value.lower() for value in values]
        return f"{self.finding} {COMPARISONS[self.comparison][1].format(' or '.join(values))}"


@dataclass(frozen=True)
class Not:
    part: Condition

    def truth(self, answers: Floats) -> Floats:
        return TRUE - self.part.truth(answers)

    def tests(self) -> Iterator[Test]:
        return self.part.tests()

    def text(self) -> str:
        return f"not ({self.part.text()})"

    def sentence(self) -> str:
        part = self.part
        if isinstance(part, Test) and len(part.values) == 1:
            if part.finding.kind == "yes_no":
                return replace(part, values=(1 - part.values[0],)).sentence()
            return replace(part, comparison=OPPOSITES[part.comparison]).sentence()
        return f"it is not so that ({part.sentence()})"


@dataclass(frozen=True)
class AtLeast:
    """`needed` of the parts hold. "And" needs them all, and "or" needs one."""

    needed: int
    parts: tuple[Condition, ...]

    def truth(self, answers: Floats) -> Floats:
        each = [part.truth(answers) for part in self.parts]
        if self.needed in (1, len(each)):
            return reduce(np.maximum if self.needed == 1 else np.minimum, each)
        truths: Floats = np.sort(each, axis=0)[-self.needed]
        return truths

    def tests(self) -> Iterator[Test]:
        for part in self.parts:
            yield from part.tests()

    def text(self) -> str:
        return self._joined([part.text() for part in self.parts], "at least {} of ({})", ", ")

    def sentence(self) -> str:
        return self._joined([part.sentence() for part in self.parts], "at least {} of these hold ({})", "; ")

    def _joined(self, worded: list[str], counted: str, separator: str) -> str:
        if 1 < self.needed < len(worded):
            return counted.format(self.needed, separator.join(worded))
        nested = (f"({w})" if isinstance(p, AtLeast) else w for p, w in zip(self.parts, worded, strict=True))
        return (" or " if self.needed == 1 else " and ").join(nested)


@dataclass(frozen=True)
class Points:
    """A points table with a threshold. In each group, only the highest item that holds scores."""

    needed: float
    groups: tuple[tuple[tuple[float, Condition], ...], ...]

    def bounds(self, answers: Floats) -> tuple[Floats, Floats]:
        """The fewest and the most points that the blanks still allow."""
        found = np.empty((2, len(answers)))
        for block in blocks(len(answers), ITEMS_AT_A_TIME // self._table[0].size):
            found[:, block] = self._bounds(answers[block])
        return found[0], found[1]

    def _bounds(self, answers: Floats) -> tuple[Floats, Floats]:
        truths = np.array([part.truth(answers) for group in self.groups for _, part in group])
        items, points = self._table
        scored, is_open = np.where((truths == TRUE)[items], points, -np.inf).max(axis=0), (truths == UNKNOWN)[items]
        none_holds = scored == -np.inf
        fewest = np.where(none_holds, (is_open * points).min(axis=0, initial=0), scored)
        most = np.maximum(np.where(is_open, points, -np.inf).max(axis=0), np.where(none_holds, 0, scored))
        return fewest.sum(axis=0).round(9), most.sum(axis=0).round(9)

    @cached_property
    def _table(self) -> tuple[Indices, Floats]:
        """A column for each group: its items' positions, and their points. A short group repeats its last."""
        sizes = np.array([len(group) for group in self.groups])
        items = sizes.cumsum() - sizes + np.minimum.outer(np.arange(sizes.max()), sizes - 1)
        return items, np.array([points for group in self.groups for points, _ in group], float)[items, None]

    def truth(self, answers: Floats) -> Floats:
        fewest, most = self.bounds(answers)
        return np.where(fewest >= self.needed, TRUE, np.where(most < self.needed, FALSE, UNKNOWN))

    def tests(self) -> Iterator[Test]:
        return (test for group in self.groups for _, part in group for test in part.tests())

    def text(self) -> str:
        return self._worded(lambda part: part.text(), "at least {} points of ({})", "highest of ({})", ", ")

    def sentence(self) -> str:
        return self._worded(
            lambda part: part.sentence(), "at least {} points are scored ({})", "the highest of ({})", "; "
        )

    def _worded(self, worded: Callable[[Condition], str], whole: str, highest: str, separator: str) -> str:
        groups = ([f"{number_text(points)} for {worded(part)}" for points, part in group] for group in self.groups)
        items = (highest.format(separator.join(group)) if len(group) > 1 else group[0] for group in groups)
        return whole.format(number_text(self.needed), separator.join(items))


Condition = Test | Not | AtLeast | Points
