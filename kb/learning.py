"""The draft's learned weights, which are redone whenever their fingerprint changes."""

import json
from functools import lru_cache

from django.db import transaction

from inference.authored import Authored
from inference.document import digest
from inference.knowledge import Knowledge
from inference.learned_document import LearnedPart, learned_from_part, learned_to_part
from inference.learning import learn, learning_inputs
from inference.progress import Progress, no_progress
from kb.case_sets import CaseSet, case_keys, case_sets, load_cases
from kb.draft import authored_of
from kb.models import KnowledgeBase, Learning
from kb.models.cases import LEARNING

# Raise this when a release learns differently, so that drafts are learned again.
RECIPE = 1


def fingerprint_of(authored: Authored, cases: CaseSet) -> str:
    return digest([RECIPE, learning_inputs(authored.vocabulary, authored.settings), cases.fingerprint])


def lives_on_inherited_weights(kb: KnowledgeBase) -> bool:
    return bool(kb.inherited_id) and not kb.cases.filter(case_set=LEARNING, diagnoses__isnull=False).exists()


def current_learning(kb: KnowledgeBase, authored: Authored) -> Learning | None:
    """What is already learned for this draft, if anything."""
    cases, stored = case_sets(kb)[LEARNING], kb.learnings.only("kb", "fingerprint")
    if kb.inherited_id and lives_on_inherited_weights(kb):
        return stored.get(pk=kb.inherited_id)
    return stored.filter(fingerprint=fingerprint_of(authored, cases)).first()


def ensure_learning(kb: KnowledgeBase, authored: Authored, progress: Progress = no_progress) -> Learning:
    while (learning := current_learning(kb, authored)) is None:
        _learn(kb, authored, progress)
    return learning


def _learn(kb: KnowledgeBase, authored: Authored, progress: Progress) -> None:
    [cases], read = load_cases(kb, LEARNING, [authored.vocabulary])
    learned = learn(authored.vocabulary, cases, authored.settings, progress)
    stored = {"weights": json.dumps(learned_to_part(learned)), "case_keys": case_keys(cases.ids).tobytes()}
    stored["cases_fingerprint"] = read.fingerprint
    with transaction.atomic():
        KnowledgeBase.objects.locked().get(pk=kb.pk)
        if read != case_sets(kb)[LEARNING]:
            return  # it is out of date already, and may name a case that has been erased
        learning, _ = kb.learnings.get_or_create(fingerprint=fingerprint_of(authored, read), defaults=stored)
        # The one before stays too: a page may be reading it, and undoing an edit then costs nothing.
        unused = kb.learnings.filter(snapshots=None, pk__lt=learning.pk).order_by("-pk").values_list("pk", flat=True)
        kb.learnings.filter(pk__in=list(unused[1:])).delete()


@lru_cache(maxsize=8)
def _stored_part(fingerprint: str, pk: int) -> LearnedPart:
    part: LearnedPart = json.loads(Learning.objects.values_list("weights", flat=True).get(pk=pk))
    return part


def knowledge_from(authored: Authored, learning: Learning) -> Knowledge:
    return Knowledge(authored, learned_from_part(_stored_part(learning.fingerprint, learning.pk), authored.vocabulary))


def draft_knowledge(kb: KnowledgeBase, progress: Progress = no_progress) -> Knowledge:
    """The draft as it stands, learning it first if need be."""
    authored = authored_of(kb)
    return knowledge_from(authored, ensure_learning(kb, authored, progress))
