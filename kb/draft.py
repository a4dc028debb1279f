"""The draft's rows, as the frozen objects that the engine works on."""

import json
from collections import defaultdict
from dataclasses import fields
from typing import Any, TypeVar

from django.db.models import Model

from inference import vocabulary
from inference.authored import About, Authored
from inference.edits import EDIT_KINDS
from inference.errors import Refusal
from inference.settings import Settings
from kb.models import Answer, KnowledgeBase
from kb.models.vocabulary import Term, band_edges, listed

Frozen = TypeVar("Frozen")


def frozen(kind: type[Frozen], row: Model, **given: Any) -> Frozen:
    """Fields that are not given are copied from the row's fields of the same name."""
    if isinstance(row, Term):
        given["synonyms"] = listed(row.synonyms)
    names = [field.name for field in fields(kind) if field.name not in given]  # type: ignore[arg-type]
    return kind(**{name: getattr(row, name) for name in names}, **given)


def vocabulary_of(kb: KnowledgeBase) -> vocabulary.Vocabulary:
    answers = defaultdict(list)
    for answer in Answer.objects.filter(finding__kb=kb):
        answers[answer.finding_id].append(answer)
    findings = (
        frozen(vocabulary.Finding, row, answers=_answers(answers[row.pk]), cuts=band_edges(row.bands))
        for row in kb.findings.all()
    )
    diagnoses = (frozen(vocabulary.Diagnosis, row) for row in kb.diagnoses.all())
    return vocabulary.Vocabulary(tuple(findings), tuple(diagnoses))


def _answers(rows: list[Answer]) -> tuple[vocabulary.Answer, ...]:
    merged: dict[int, list[str]] = {row.pk: [] for row in rows if row.merged_into_id is None}
    for row in rows:
        if row.merged_into_id is not None:
            if row.merged_into_id not in merged:
                raise Refusal(f"“{row}” can only count as an answer of the same finding that is not itself merged.")
            merged[row.merged_into_id].append(row.code)
    return tuple(
        frozen(vocabulary.Answer, row, merged=tuple(sorted(merged[row.pk]))) for row in rows if row.pk in merged
    )


def authored_of(kb: KnowledgeBase) -> Authored:
    edits = (EDIT_KINDS[kind](**json.loads(content)) for kind, content in kb.edits.values_list("kind", "content"))
    return Authored(vocabulary=vocabulary_of(kb), settings=frozen(Settings, kb), about=frozen(About, kb)).with_edits(
        edits
    )
