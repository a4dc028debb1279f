"""The sections that count as tests, and each patient as if only some of them had been done."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, combinations, islice

import numpy as np

from inference.arrays import Floats, Indices
from inference.derived import blanked
from inference.vocabulary import Vocabulary

# Every combination of five sections, which is as many tests as the paper had.
MOST_COMBINATIONS = 32
UNNAMED = "Tests in no section"


def sections_of_tests(vocabulary: Vocabulary, answers: Floats) -> dict[str, list[int]]:
    """The columns of each test section that any of these patients had, in the order shown."""
    asked = vocabulary.asked_findings
    tests = [finding for finding in asked if finding.is_test]
    if not tests:
        named = [finding for finding in asked if finding.section]
        tests = [finding for finding in named if finding.section != named[0].section]
    sections: dict[str, list[int]] = {}
    for finding in tests:
        sections.setdefault(finding.section or UNNAMED, []).append(vocabulary.finding_by_code[finding.code])
    return {name: columns for name, columns in sections.items() if not np.isnan(answers[:, columns]).all()}


def section_combinations(names: Sequence[str]) -> list[tuple[str, ...]]:
    """Smallest first, starting with no test at all."""
    every = chain.from_iterable(combinations(names, size) for size in range(len(names) + 1))
    return list(islice(every, MOST_COMBINATIONS)) if names else []


def by_combination(
    sections: Mapping[str, list[int]], answers: Floats
) -> Iterator[tuple[tuple[str, ...], Indices, Floats]]:
    """Each combination, the patients who had all of it, and their answers without the other tests."""
    had = {name: ~np.isnan(answers[:, columns]).all(axis=1) for name, columns in sections.items()}
    for kept in section_combinations(list(sections)):
        rows = np.flatnonzero(np.all([np.ones(len(answers), bool), *(had[name] for name in kept)], axis=0))
        hidden = [column for name, columns in sections.items() if name not in kept for column in columns]
        yield kept, rows, blanked(answers[rows], hidden)
