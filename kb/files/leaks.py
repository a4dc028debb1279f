"""Columns that all but give a diagnosis away, which usually means they were filled in after it was known."""

import numpy as np

from inference.arrays import Floats, share
from inference.vocabulary import Vocabulary

CORRELATION = 0.9
FEWEST_EACH_WAY = 10
MOST_ROWS = 5000
THRESHOLDS = np.linspace(0, 1, 41)


def leak_warnings(vocabulary: Vocabulary, answers: Floats, truth: Floats) -> list[str]:
    every = 1 + len(answers) // MOST_ROWS
    answers, made = answers[::every], (truth[::every] > 0).astype(float)
    usable = np.minimum(made.sum(axis=0), (1 - made).sum(axis=0)) >= FEWEST_EACH_WAY
    made, warnings = (made - made.mean(axis=0)) * usable, []
    for finding, column in zip(vocabulary.findings, answers.T, strict=True):
        if (blank := np.isnan(column)).all():
            continue
        given = column[:, None]
        splits = (
            given >= np.quantile(column[~blank], THRESHOLDS)
            if finding.is_number
            else given == np.unique(column[~blank])
        )
        signs = np.column_stack([blank, splits]).astype(float)
        signs -= signs.mean(axis=0)
        alike = share(np.abs(signs.T @ made), np.outer(np.linalg.norm(signs, axis=0), np.linalg.norm(made, axis=0)))
        if alike.max(initial=0) >= CORRELATION:
            sign, at = np.argwhere(alike == alike.max())[0]
            what = f"whether {finding.code} is blank" if sign == 0 else finding.code
            warnings.append(
                f"Warning: {what} all but equals {vocabulary.diagnoses[at].code}. The diagnosis may have leaked in."
            )
    return warnings
