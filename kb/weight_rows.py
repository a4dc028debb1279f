"""The draft's weights, one row for each answer and diagnosis, as the pages show them."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from evaluation.differences import answer_name
from inference.arrays import Floats
from inference.knowledge import Knowledge
from inference.model import Model
from inference.overrides import Override
from inference.vocabulary import Diagnosis, Finding


@dataclass(frozen=True, kw_only=True)
class WeightRow:
    finding: Finding
    answer: str
    answer_name: str
    diagnosis: Diagnosis
    positive: float
    answered_positive: float
    negative: float
    answered_negative: float
    learned: float
    in_force: float
    override: Override | None


def ratio_of(knowledge: Knowledge, model: Model, finding: Finding, answer: str) -> Floats:
    ratios: Floats = np.exp(np.log(model.ratios[model.grid.rows_for(finding, answer)]).mean(axis=0))
    return ratios


def weight_rows(knowledge: Knowledge, findings: Iterable[Finding], diagnosis: Diagnosis) -> list[WeightRow]:
    vocabulary, counts = knowledge.vocabulary, knowledge.learned.counts
    model = knowledge.model()
    unedited = Knowledge(replace(knowledge.authored, overrides=()), knowledge.learned).model()
    overrides = {(o.finding, o.answer): o for o in knowledge.authored.overrides if o.diagnosis == diagnosis.code}
    column, rows = vocabulary.diagnosis_by_code[diagnosis.code], []
    for finding in findings:
        for answer in counts.grid.bands(finding) if finding.is_number else finding.shown_answers:
            [cell] = counts.grid.rows_for(finding, answer.code)
            rows.append(
                WeightRow(
                    finding=finding,
                    answer=answer.code,
                    answer_name=answer_name(finding, answer.code),
                    diagnosis=diagnosis,
                    positive=counts.positive[cell, column],
                    answered_positive=counts.answered_positive[cell, column],
                    negative=counts.negative[cell, column],
                    answered_negative=counts.answered_negative[cell, column],
                    learned=ratio_of(knowledge, unedited, finding, answer.code)[column],
                    in_force=ratio_of(knowledge, model, finding, answer.code)[column],
                    override=overrides.get((finding.code, answer.code)),
                )
            )
    return rows


def stranded_overrides(knowledge: Knowledge) -> list[Override]:
    """Those whose answer or band is no longer one of their finding's."""
    grid, vocabulary = knowledge.learned.counts.grid, knowledge.vocabulary
    return [o for o in knowledge.authored.overrides if o.answer not in grid.answer_codes(vocabulary.finding(o.finding))]
