"""Answers that come from a form, a program or a data frame."""

import math
from collections.abc import Mapping
from numbers import Real

import numpy as np

from inference.arrays import Floats
from inference.errors import Refusal
from inference.reading import plausible, read_answer
from inference.vocabulary import Finding, Vocabulary, number_text


def read_value(finding: Finding, value: object) -> float:
    """Text is read as in a case file. None and NaN are blank."""
    if isinstance(value, str):
        return read_answer(finding, value)
    if isinstance(value, Real) and not isinstance(value, bool):
        if math.isinf(number := float(value)):
            raise Refusal("Infinity is not an answer.")
        if math.isnan(number) or finding.is_number:
            return plausible(finding, number)
        value = number_text(number)
    return math.nan if value is None else read_answer(finding, str(value))


def read_patient(vocabulary: Vocabulary, given: Mapping[str, object]) -> tuple[Floats, dict[str, str]]:
    """A batch of one, and what is wrong with each answer that could not be read."""
    patient, problems = np.full((1, len(vocabulary.findings)), np.nan), {}
    names: dict[int, str] = {}
    for name, value in given.items():
        try:
            at = vocabulary.position(name)
            if names.setdefault(at, name) != name:
                raise Refusal(f"This is the same finding as {names[at]}.")
            patient[0, at] = read_value(vocabulary.findings[at], value)
        except Refusal as refusal:
            problems[name] = str(refusal)
    return patient, problems
