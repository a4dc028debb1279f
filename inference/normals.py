"""Records in which people entered what is present, and skipped what is normal.

Scored as they stand, such records make diagnoses look too likely. No method can tell them from a
consultation that has only begun, so both readings are shown until the clinician says which holds.
"""

import math

import numpy as np

from inference.arrays import Flags, Floats
from inference.errors import Refusal
from inference.reading import read_answer
from inference.vocabulary import Finding, Vocabulary, number_text

UNDER_WAY = 3  # answers, when none of them is abnormal


def normal_answer(finding: Finding) -> float:
    """NaN for a finding that has none, such as age, or that follows from others."""
    if finding.formula:
        return math.nan
    if not finding.normal:
        return finding.answer_by_code["no"] if finding.kind == "yes_no" else math.nan
    try:
        return read_answer(finding, finding.normal)
    except Refusal as refusal:
        raise Refusal(f"The normal answer of {finding.code} cannot be used. {refusal}") from None


def normal_text(finding: Finding) -> str:
    """As a form would post it."""
    if math.isnan(normal := normal_answer(finding)):
        return ""
    return number_text(normal) if finding.is_number else str(finding.stored(normal))


def normal_answers(vocabulary: Vocabulary) -> Floats:
    """What may have been skipped as normal. A blank test is far likelier not to have been done."""
    normals = np.array([normal_answer(finding) for finding in vocabulary.findings], float)
    return np.where([finding.is_test for finding in vocabulary.findings], np.nan, normals)


def with_rest_normal(normals: Floats, answers: Floats) -> Floats:
    return np.where(np.isnan(answers), normals, answers)


def looks_present_only(normals: Floats, answers: Floats) -> Flags:
    """For each patient: nothing normal was entered and something was skipped, in a record that has got under way."""
    given, normals = answers[:, ~np.isnan(normals)], normals[~np.isnan(normals)]
    blank = np.isnan(given)
    under_way = ~blank.all(axis=1) | ((~np.isnan(answers)).sum(axis=1) >= UNDER_WAY)
    looks: Flags = blank.any(axis=1) & under_way & ~(given == normals).any(axis=1)
    return looks
