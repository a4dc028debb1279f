"""The draft's rows, as the frozen objects that the engine works on."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import fields
from typing import Any

from django.db.models import Model

from inference import vocabulary
from inference.authored import About, Authored
from inference.edits import EDIT_KINDS
from inference.errors import Refusal
from inference.settings import Settings
from kb.models import Answer, Diagnosis, Edit, Finding, KnowledgeBase
from kb.models.vocabulary import Term, band_edges, listed


def frozen[Frozen](kind: type[Frozen], row: Model, **given: Any) -> Frozen:
    """Fields that are not given are copied from the row's fields of the same name."""
    if isinstance(row, Term):
        given["synonyms"] = listed(row.synonyms)
    names = [field.name for field in fields(kind) if field.name not in given]  # type: ignore[arg-type]
    return kind(**{name: getattr(row, name) for name in names}, **given)


def grouped[Row](rows: Iterable[Row], key: str = "kb_id") -> defaultdict[int, list[Row]]:
    groups = defaultdict(list)
    for row in rows:
        groups[getattr(row, key)].append(row)
    return groups


def vocabulary_of(kb: KnowledgeBase) -> vocabulary.Vocabulary:
    return next(_vocabularies([kb]))


def _vocabularies(kbs: Sequence[KnowledgeBase]) -> Iterator[vocabulary.Vocabulary]:
    answers = grouped(Answer.objects.filter(finding__kb__in=kbs), "finding_id")
    findings, diagnoses = grouped(Finding.objects.filter(kb__in=kbs)), grouped(Diagnosis.objects.filter(kb__in=kbs))
    for kb in kbs:
        asked = (
            frozen(vocabulary.Finding, row, answers=_answers(answers[row.pk]), cuts=band_edges(row.bands))
            for row in findings[kb.pk]
        )
        yield vocabulary.Vocabulary(tuple(asked), tuple(frozen(vocabulary.Diagnosis, row) for row in diagnoses[kb.pk]))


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
    return next(drafts_of([kb]))


def drafts_of(kbs: Sequence[KnowledgeBase]) -> Iterator[Authored]:
    """In the same few queries, however many they are."""
    edits = grouped(Edit.objects.filter(kb__in=kbs))
    for kb, words in zip(kbs, _vocabularies(kbs), strict=True):
        empty = Authored(vocabulary=words, settings=frozen(Settings, kb), about=frozen(About, kb))
        yield empty.with_edits(EDIT_KINDS[row.kind](**json.loads(row.content)) for row in edits[kb.pk])
