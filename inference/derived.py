"""Findings that are computed from others, and keeping their evidence from being counted twice."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from graphlib import CycleError, TopologicalSorter
from itertools import combinations

import numpy as np

from inference.arrays import Floats
from inference.errors import Refusal, refuse_any
from inference.expressions import Formula
from inference.grammar import parse_formula
from inference.vocabulary import Vocabulary


@dataclass(frozen=True)
class Derived:
    column: int
    formula: Formula
    parts: list[int]  # every finding that it rests on, however indirectly
    replaces_parts: bool
    also_asked: bool


@dataclass(frozen=True)
class Derivations:
    derived: list[Derived]  # each comes after those that it uses

    @property
    def replaced_parts(self) -> set[int]:
        """The findings that a derived one counts in place of."""
        return {part for one in self.derived if one.replaces_parts for part in one.parts}

    def needed_for(self, columns: Iterable[int]) -> Derivations:
        """Only those among these findings, and those that they rest on."""
        wanted = set(columns)
        wanted.update(*(one.parts for one in self.derived if one.column in wanted))
        return Derivations([one for one in self.derived if one.column in wanted])

    def known(self, answers: Floats) -> Floats:
        """The answers with every derived one filled in. One that was entered stands until its parts decide it."""
        if not self.derived:
            return answers
        known = answers.copy("F")  # formulas read whole columns
        for one in self.derived:
            computed = one.formula.values(known)
            known[:, one.column] = np.where(np.isnan(computed) & one.also_asked, known[:, one.column], computed)
        return known

    def weighed(self, known: Floats) -> Floats:
        """The answers that have weights: not those that only serve rules and criteria."""
        unweighed = [one.column for one in self.derived if not one.replaces_parts]
        return blanked(known, unweighed)

    def evidence(self, weighed: Floats) -> Floats:
        """The answers that count: a known derived finding, or else its parts, but never both."""
        replacing = [one for one in self.derived if one.replaces_parts]
        counted = weighed.copy("K") if replacing else weighed
        for one in replacing:
            counted[np.ix_(~np.isnan(weighed[:, one.column]), np.array(one.parts, int))] = np.nan
        return counted


def blanked(answers: Floats, columns: list[int]) -> Floats:
    if columns:
        answers = answers.copy("K")
        answers[:, columns] = np.nan
    return answers


@lru_cache(maxsize=32)
def derivations(vocabulary: Vocabulary) -> Derivations:
    findings, formulas, problems = vocabulary.findings, {}, []
    for at, finding in enumerate(findings):
        try:
            if finding.formula:
                formulas[at] = parse_formula(finding, vocabulary)
            if finding.criteria_for:
                vocabulary.diagnosis(finding.criteria_for)
        except Refusal as refusal:
            problems.append(f"The derived finding {finding.code} would not work. {refusal}")
    refuse_any(problems)
    uses = {at: {test.column for test in formula.tests()} for at, formula in formulas.items()}
    try:
        order = [at for at in TopologicalSorter(uses).static_order() if at in formulas]
    except CycleError as error:
        circle = " → ".join(findings[at].code for at in reversed(error.args[1]))
        raise Refusal(f"A finding cannot be computed from itself: {circle}.") from None
    for at in order:
        uses[at] = uses[at].union(*(uses.get(part, ()) for part in uses[at]))
    replacing = [at for at in order if findings[at].replaces_parts]
    refuse_any(
        [
            f"{findings[one].code} and {findings[other].code} cannot both count in place of "
            f"{findings[min(uses[one] & uses[other])].code}: its evidence would be counted twice."
            for one, other in combinations(replacing, 2)
            if uses[one] & uses[other] and one not in uses[other]
        ]
    )
    return Derivations(
        [Derived(at, formulas[at], sorted(uses[at]), at in replacing, findings[at].also_asked) for at in order]
    )
