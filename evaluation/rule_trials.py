"""Trying rules on made-up answers: on their thresholds, with blanks, and together."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import product

import numpy as np

from inference.arrays import Floats
from inference.conditions import Test
from inference.rules import Rule
from inference.vocabulary import Vocabulary, number_text

MOST_TRIALS = 20_000


def _around(test: Test) -> list[float]:
    """Every answer of a choice; or each threshold, with a value just under and just over it."""
    if not test.finding.is_number:
        return [float(test.finding.answer_by_code[answer.code]) for answer in test.finding.shown_answers]
    exact = [Decimal(number_text(value)) for value in test.values]
    return sorted(
        {
            float(v + side * Decimal(1).scaleb(min(int(v.as_tuple().exponent), 0) - 1))
            for v in exact
            for side in (-1, 0, 1)
        }
    )


@dataclass(frozen=True)
class Trials:
    answers: Floats
    exhaustive: bool


def trials(rules: Sequence[Rule], vocabulary: Vocabulary) -> Trials:
    """Patients with every combination of the plausible answers that these rules tell apart, or a sample of them."""
    values: dict[int, set[float]] = {}
    for test in (test for rule in rules for test in rule.condition.tests()):
        finding = test.finding
        ends = [end for end in (finding.minimum, finding.maximum) if end is not None and finding.is_number]
        values.setdefault(test.column, set()).update(_around(test), ends)
    choices = []
    for column, tried in values.items():
        finding = vocabulary.findings[column]
        low, high = (finding.minimum, finding.maximum) if finding.is_number else (None, None)
        choices.append([v for v in sorted(tried) if (low is None or v >= low) and (high is None or v <= high)])
    if exhaustive := math.prod(map(len, choices)) <= MOST_TRIALS:
        tried_values = np.array(list(product(*choices)), float)
    else:
        random = np.random.default_rng(0)
        tried_values = np.column_stack([random.choice(options, MOST_TRIALS) for options in choices])
    answers = np.full((len(tried_values), len(vocabulary.findings)), np.nan, order="F")
    answers[:, list(values)] = tried_values
    return Trials(answers, exhaustive)


def behaviour(rule: Rule, vocabulary: Vocabulary) -> dict[str, list[tuple[str, str]]]:
    """For each finding in the rule: whether it fires for each telling answer, and for a blank."""
    tried, table = trials([rule], vocabulary).answers, {}
    tests = list(rule.condition.tests())
    for column, finding in {test.column: test.finding for test in tests}.items():
        values = list(dict.fromkeys(value for test in tests if test.column == column for value in _around(test)))
        own, rows = tried[:, column].copy(), []
        for value in [*(sorted(values) if finding.is_number else values), math.nan]:
            tried[:, column] = value
            fires = rule.fires(tried)
            outcome = "fires" if fires.all() else "can fire" if fires.any() else "does not fire"
            rows.append(("not asked" if math.isnan(value) else finding.describe(value), outcome))
        tried[:, column], table[str(finding)] = own, rows
    return table
