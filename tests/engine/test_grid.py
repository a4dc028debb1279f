import numpy as np
import pytest

from inference.given import Given
from inference.grid import Grid
from inference.model import with_blank_row
from inference.vocabulary import Finding, Vocabulary
from tests.engine.test_frames import BLANK, VOCABULARY


@pytest.mark.parametrize(("cuts", "bands"), [([16, 40], [0, 0, 1, 2, 2]), ([], [0] * 5)])
def test_every_number_has_a_band_and_only_a_blank_has_none(cuts, bands):
    grid, answers = Grid(VOCABULARY, {"age": cuts}), np.full((6, 3), BLANK)
    answers[:5, 0] = -np.inf, 15.9, 16, 40, np.inf
    assert grid.cells(answers).tolist() == [[band, grid.size, grid.size] for band in [*bands, grid.size]]


@pytest.mark.parametrize("edges", [1, 30, 300])
def test_bands_are_those_that_a_search_finds(edges):
    random = np.random.default_rng(edges)
    vocabulary = Vocabulary(tuple(Finding(code=code, kind="number") for code in "abc"), ())
    cuts = {"c": np.arange(edges).tolist(), "a": [-0.5, 1e300], "b": []}
    grid, answers = Grid(vocabulary, cuts), random.integers(-5, 2 * edges + 5, (5000, 3)) / 2
    answers[:2] = [[1e308], [-1e308]]
    found = [np.searchsorted(cuts[code], column, "right") for code, column in zip("abc", answers.T, strict=True)]
    np.testing.assert_array_equal(grid.cells(answers) - grid.starts, np.transpose(found))


@pytest.mark.parametrize("cuts", [[], [40], [10, 20, 30, 40, 50]])
@pytest.mark.parametrize("patients", [0, 1, 9000])
def test_sums_over_a_batch_are_each_patients_own(cuts, patients):
    vocabulary = Vocabulary((*VOCABULARY.findings, Finding(code="no_answers_yet", kind="choice")), ())
    random, grid = np.random.default_rng(0), Grid(vocabulary, {"age": cuts})
    answers = random.integers(0, [90, 2, 3, 1], (patients, 4)).astype(float)
    answers[random.random(answers.shape) < [0.3, 0.3, 0.3, 1]] = BLANK
    given, values = Given.on(grid, answers), random.random(answers.shape)
    table = with_blank_row(random.normal(size=(grid.size, 20)))
    np.testing.assert_allclose(given.summed(table), table[given.cells].sum(axis=1), atol=1e-14)
    weighted = (table[given.cells] * values[..., None]).sum(axis=1)
    np.testing.assert_allclose(given.summed(table, values), weighted, atol=1e-14)
