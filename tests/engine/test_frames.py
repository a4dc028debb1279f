import io

import numpy as np
import pandas as pd
import pytest

from inference.errors import Refusal
from inference.frames import answers_in, predict
from inference.vocabulary import Answer, Diagnosis, Finding, Vocabulary
from tests.made_up import cases_of, knowledge_of, patients

VOCABULARY = Vocabulary(
    (
        Finding(code="age", kind="number", minimum=0, maximum=120),
        Finding(code="fever"),
        Finding(code="grade", kind="choice", answers=tuple(Answer(code=code) for code in ("1", "3", "10"))),
    ),
    (Diagnosis(code="gout"),),
)
BLANK = np.nan
TEXT_TYPES = [pd.StringDtype(storage, blank) for storage in ("python", "pyarrow") for blank in (BLANK, pd.NA)]


def read(code, column):
    return answers_in(pd.DataFrame({code: column}), VOCABULARY)[:, VOCABULARY.position(code)]


@pytest.mark.parametrize("dtype", [object, "category", "large_string[pyarrow]", *TEXT_TYPES])
@pytest.mark.parametrize("times", [0, 1, 50])
def test_text_is_read_alike_however_the_column_holds_it(dtype, times):
    column = pd.Series(["yes", None, "No", "?", "yes"] * times, dtype=dtype)
    for rows in (slice(None), slice(2, None), slice(None, None, -2)):
        np.testing.assert_array_equal(read("fever", column[rows]), ([1, BLANK, 0, BLANK, 1] * times)[rows])


@pytest.mark.parametrize("repeated", [0, 100])
def test_equal_texts_need_not_be_one_object(repeated):
    column = pd.Series(["no"] * repeated + ["YES".lower() for _ in range(100)] + [pd.NA, pd.NaT, BLANK], dtype=object)
    np.testing.assert_array_equal(read("fever", column), [0] * repeated + [1] * 100 + [BLANK] * 3)


@pytest.mark.parametrize("dtype", ["int8", "uint8", "int64", "Int64", "float32", object, "category"])
def test_a_whole_number_is_an_answers_code_and_not_its_position(dtype):
    np.testing.assert_array_equal(read("grade", pd.Series([3, 1, 3], dtype=dtype)), [2, 0, 2])
    np.testing.assert_array_equal(read("grade", pd.Series([10, 1], dtype=dtype)), [1, 0])


def test_numbers_and_text_may_share_a_column_as_they_do_in_a_spreadsheet():
    np.testing.assert_array_equal(read("age", [*range(50), "?", "7,5", None]), [*range(50), BLANK, 7.5, BLANK])


def test_a_category_that_nobody_has_is_not_refused():
    np.testing.assert_array_equal(read("fever", pd.Categorical(["yes", None], ["perhaps", "yes"])), [1, BLANK])


@pytest.mark.parametrize(
    ("code", "column", "message"),
    [
        ("fever", pd.Categorical(["yes", "perhaps"]), "perhaps"),
        *[("fever", pd.Series([pd.NA, *["yes"] * 100, "perhaps"], dtype=dtype), "perhaps") for dtype in TEXT_TYPES],
        ("grade", [1, 2, 3], "“2” is not an answer"),
        ("grade", [1, -1], "“-1” is not an answer"),
        ("age", pd.Series([1, True], dtype=object), "“True” is not a number"),
        ("age", pd.Series([*range(50), True], dtype=object), "“True” is not a number"),
        ("age", [False, True], "“False” is not a number"),
        ("grade", pd.Series([1, True], dtype=object), "“True” is not an answer"),
        ("fever", ["yes", ["yes", "no"]], "is not an answer"),
        ("age", [[at, at] for at in range(50)], "is not a number"),
        ("age", pd.to_timedelta([5], unit="ns"), "not a number"),
        ("age", pd.Categorical([1, 200]), "above the highest"),
    ],
)
def test_one_bad_cell_is_refused(code, column, message):
    with pytest.raises(Refusal, match=message):
        read(code, column)


def test_a_finding_with_no_column_is_blank_and_one_with_two_is_refused():
    frame = pd.read_csv(io.StringIO("case_id,Fever\na,yes\nb,\n"))
    np.testing.assert_array_equal(answers_in(frame, VOCABULARY), [[BLANK, 1, BLANK], [BLANK] * 3])
    with pytest.raises(Refusal, match="Another column is fever too"):
        answers_in(frame.assign(fever="no"), VOCABULARY)


@pytest.mark.parametrize("dtype", TEXT_TYPES)
def test_a_long_column_is_read_to_its_end(dtype):
    def ending_in(last):
        return pd.concat([pd.Series(part, dtype=dtype) for part in (["yes", None, "no"] * 7000, [None], [last])])

    np.testing.assert_array_equal(read("fever", ending_in("Y")), [1, BLANK, 0] * 7000 + [BLANK, 1])
    with pytest.raises(Refusal, match="perhaps"):
        read("fever", ending_in("perhaps"))


def test_a_long_column_may_begin_with_few_values_and_go_on_with_many():
    np.testing.assert_array_equal(read("age", ["?"] * 9000 + [*range(100)]), [BLANK] * 9000 + [*range(100)])


def test_renaming_one_results_columns_changes_no_other():
    knowledge, frame = knowledge_of(cases_of(list(patients(60)))), pd.DataFrame({"fever": ["yes"]})
    np.asarray(predict(knowledge, frame).columns)[0] = "renamed"
    assert list(predict(knowledge, frame)) == list(knowledge.vocabulary.diagnosis_by_code)


def test_scoring_leaves_the_callers_numpy_as_it_was():
    knowledge = knowledge_of(cases_of(list(patients(60))))
    with np.errstate():
        np.setbufsize(4096)
        predict(knowledge, pd.DataFrame({"fever": ["yes", "no"]}))
        assert np.getbufsize() == 4096
