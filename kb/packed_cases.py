"""Cases and their folds as bytes that are quick to open."""

import io

import numpy as np

from inference.arrays import Indices
from inference.cases import Cases

LAYOUT = 4  # raise it when the stored arrays change, so that they are prepared again
# Most columns hold only small whole numbers and blanks, and take a byte for each case.
BYTE_VALUES = np.append(np.arange(255), np.nan)


def packed(cases: Cases, fold: Indices) -> bytes:
    columns, file = cases.answers.T, io.BytesIO()
    codes = np.asarray(np.fmin(np.abs(columns), 255), np.uint8, order="C")
    fits = [np.array_equal(BYTE_VALUES[own], one, equal_nan=True) for own, one in zip(codes, columns, strict=True)]
    np.savez_compressed(
        file,
        allow_pickle=False,
        codes=codes,
        fits=np.array(fits, bool),
        others=np.ascontiguousarray(columns[np.logical_not(fits)]),
        ids=np.array(cases.ids, str),
        truth=cases.truth.astype(np.float32),
        for_prevalence=cases.for_prevalence,
        patients=cases.patients,
        fold=fold,
    )
    return file.getvalue()


def unpacked(data: bytes) -> tuple[Cases, Indices]:
    with np.load(io.BytesIO(data)) as saved:
        codes = saved["codes"]
        columns = np.empty(codes.shape)
        for own, column in zip(codes, columns, strict=True):
            BYTE_VALUES.take(own, out=column, mode="clip")
        columns[~saved["fits"]] = saved["others"]
        ids, truth = saved["ids"].tolist(), saved["truth"].astype(float)
        return Cases(ids, columns.T, truth, saved["for_prevalence"], saved["patients"]), saved["fold"]
