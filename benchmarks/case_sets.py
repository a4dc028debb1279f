"""Cases to measure on: from a folder of case files, or simulated at any size."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from inference.arrays import Floats, logistic
from inference.authored import Authored
from inference.cases import Cases, answer_array, stable_hash, truth_array
from inference.knowledge import Knowledge
from inference.learning import learn
from inference.settings import Settings
from inference.vocabulary import Answer, Diagnosis, Finding, Vocabulary
from kb.files.case_file import read_case_file
from kb.files.choices import Choices
from kb.files.columns import read_case_table

FOLDS = 3
PAPER_CASES = 1052


@dataclass(frozen=True)
class CaseSet:
    name: str
    vocabulary: Vocabulary
    cases: Cases

    def folds(self) -> Iterator[tuple[Cases, Cases]]:
        """Learning and unseen cases, three times over."""
        fold = np.array([stable_hash("benchmark", case_id) % FOLDS for case_id in self.cases.ids])
        for at in range(FOLDS):
            yield self.cases.take(np.flatnonzero(fold != at)), self.cases.take(np.flatnonzero(fold == at))

    def learned(self, cases: Cases) -> Knowledge:
        exclusive = bool(((cases.truth == 1).sum(axis=1) == 1).all() and (cases.truth.sum(axis=1) == 1).all())
        authored = Authored(vocabulary=self.vocabulary, settings=Settings(exclusive=exclusive))
        return Knowledge(authored, learn(self.vocabulary, cases, authored.settings))


def from_folder(folder: Path) -> Iterator[CaseSet]:
    for path in sorted(folder.glob("*.csv")):
        empty = Authored(vocabulary=Vocabulary((), ()))
        file = read_case_file(
            read_case_table(path.read_bytes(), path.name, empty.vocabulary), empty, Choices(create=True)
        )
        vocabulary = file.vocabulary
        truth = truth_array(vocabulary, [made or {} for made in file.diagnoses])
        counted = np.array([flag is not False for flag in file.for_prevalence])
        yield CaseSet(path.stem, vocabulary, Cases(file.ids, answer_array(vocabulary, file.answers), truth, counted))


def simulated(cases: int = PAPER_CASES, findings: int = 74, diagnoses: int = 15, seed: int = 0) -> CaseSet:
    """Overlapping findings of all three kinds, a tenth blank, and a third of patients with a second diagnosis."""
    random = np.random.default_rng(seed)
    prevalence = 1 / np.arange(1, diagnoses + 1)
    effects = random.normal(0, 1.6, (diagnoses, findings)) * (random.random((diagnoses, findings)) < 0.25)
    groups = np.eye(8)[random.integers(8, size=findings)].T
    truth = np.zeros((cases, diagnoses))
    for share in (1, 1 / 3):
        rows = np.flatnonzero(random.random(cases) < share)
        truth[rows, random.choice(diagnoses, len(rows), p=prevalence / prevalence.sum())] = 1
    scores = truth @ effects + random.normal(size=(cases, 8)) @ groups + random.logistic(size=(cases, findings))
    listed, answers = [], np.empty((cases, findings))
    for at in range(findings):
        code, section = f"finding_{at:03}", f"Section {1 + 4 * at // findings}"
        if at % 8 == 0:
            listed.append(Finding(code=code, section=section, kind="number"))
            answers[:, at] = (100 * logistic(scores[:, at] / 3)).round(1)
        elif at % 8 == 1:
            listed.append(
                Finding(code=code, section=section, kind="choice", answers=tuple(Answer(code=c) for c in "abcd"))
            )
            answers[:, at] = np.digitize(scores[:, at], [0, 1, 2.5])
        else:
            listed.append(Finding(code=code, section=section))
            answers[:, at] = scores[:, at] > 1.5
    answers[random.random(answers.shape) < 0.1] = np.nan
    vocabulary = Vocabulary(tuple(listed), tuple(Diagnosis(code=f"diagnosis_{at:03}") for at in range(diagnoses)))
    ids = [f"simulated-{at:07}" for at in range(cases)]
    return CaseSet("simulated", vocabulary, Cases(ids, answers, truth, np.ones(cases, bool)))


def as_case_file(case_set: CaseSet, learning: int) -> bytes:
    """The first `learning` cases are for learning, and the rest held out."""
    vocabulary, cases = case_set.vocabulary, case_set.cases
    codes = np.array(list(vocabulary.diagnosis_by_code))
    frame = as_frame(vocabulary, cases.answers)
    frame.insert(0, "case_id", list(cases.ids))
    frame.insert(1, "diagnoses", ["; ".join(codes[row > 0]) for row in cases.truth])
    frame.insert(2, "split", np.where(np.arange(len(cases)) < learning, "learning", "held-out"))
    return frame.to_csv(index=False).encode()


def as_frame(vocabulary: Vocabulary, answers: Floats) -> pd.DataFrame:
    columns = {}
    for finding, column in zip(vocabulary.findings, answers.T, strict=True):
        codes = np.array([*(answer.code for answer in finding.answers), None])
        columns[finding.code] = column if finding.is_number else codes[np.nan_to_num(column, nan=-1).astype(int)]
    return pd.DataFrame(columns)
