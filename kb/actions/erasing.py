"""Erasing a patient's case for good, with every copy that the installation keeps of it."""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import compress

import numpy as np
from django.db import transaction
from django.db.models import Q

from inference.cases import StoredAnswers
from inference.errors import Refusal, quoted
from kb.actions.backups import backups_holding
from kb.actions.cases import delete_cases
from kb.actions.writing import record, writing
from kb.case_sets import case_keys
from kb.databases import forget_deleted_rows
from kb.draft import authored_of
from kb.evaluations import scored_sets
from kb.models import Case, Evaluation, Feedback, KnowledgeBase, Learning, Upload
from kb.roles import Actor

FEWEST_SHARED_ANSWERS = 3
STILL_ON_DISK = "The database was too busy or full to rewrite its files, so their free space may hold it. Run VACUUM."


def _is_named(case: Case, text: str) -> bool:
    # A short number in a sentence is likelier an age than an id.
    return not re.fullmatch(r"\d{1,3}", case.case_id) and bool(re.search(rf"\b{re.escape(case.case_id)}\b", text))


def _agree(stored: StoredAnswers, answers: StoredAnswers) -> bool:
    shared = answers.keys() & stored.keys()
    return len(shared) >= max(FEWEST_SHARED_ANSWERS, len(answers) / 2) and all(answers[c] == stored[c] for c in shared)


def feedback_about(kb: KnowledgeBase, cases: Sequence[Case]) -> tuple[list[Feedback], list[Feedback]]:
    """Feedback names no case. Gives what can only be about these, and what fits other patients as well."""
    sure, unsure = list[Feedback](), list[Feedback]()
    others = kb.cases.exclude(pk__in=[case.pk for case in cases]).order_by().values_list("answers", flat=True)
    for one in Feedback.objects.filter(snapshot__kb=kb):
        if any(_is_named(case, one.comment) for case in cases):
            sure.append(one)
        elif any(_agree(case.answers, one.answers) for case in cases):
            (unsure if any(_agree(other, one.answers) for other in others.iterator()) else sure).append(one)
    return sure, unsure


def erase_cases(
    kb: KnowledgeBase, ids: Sequence[str], *, user: Actor, feedback: Collection[int] | None = None
) -> list[str]:
    """`feedback` holds the keys of what goes with them; by default, what can only be about them.

    Gives what went, and what is left for a person to deal with.
    """
    with writing(kb, user, "kb.delete_case"):
        cases = list(rows := kb.cases.filter(case_id__in=ids))
        # A case that was merely deleted can still be known as one that was learned from.
        known = {case.case_id for case in cases} | _forget_who_was_learned_from(kb, ids)
        if unknown := [case_id for case_id in ids if case_id not in known]:
            raise Refusal(*(f"There is no case {quoted(case_id)}." for case_id in unknown), *_in_backups(kb, unknown))
        sure, unsure = feedback_about(kb, cases) if feedback is None else ([], [])
        sent, _ = Feedback.objects.filter(snapshot__kb=kb, pk__in=feedback or [one.pk for one in sure]).delete()
        files, _ = kb.uploads.exclude(state=Upload.State.DONE).only("kb").delete()
        # With their history, the undo record and the cross-validation.
        delete_cases(kb, rows, user=user)
        _forget_predictions(kb)
        record(kb, user, "erasure", "Cases", after=f"{len(known):,} erased for good")
        notes = [
            f"Erased for good. Cases: {len(known):,}. Feedback: {sent:,}. Files waiting to be imported: {files:,}.",
            *(f"This feedback fits other patients too, and was kept: {quoted(one.comment)}" for one in unsure),
            *_related(kb, cases),
        ]
        transaction.on_commit(lambda: None if forget_deleted_rows() else notes.append(STILL_ON_DISK))
    return [*notes, *_in_backups(kb, ids)]


def _forget_predictions(kb: KnowledgeBase) -> None:
    """A report names nobody, and serves the consult page until it is made again."""
    stale = Evaluation.objects.filter(snapshot__kb=kb)
    for case_set, fingerprint in scored_sets(kb).items():
        stale = stale.exclude(case_set=case_set, fingerprint=fingerprint)
    stale.update(fingerprint="", predictions=b"")


def _forget_who_was_learned_from(kb: KnowledgeBase, ids: Sequence[str]) -> set[str]:
    """Also where one of its snapshots was imported as another knowledge base. Gives the ids that were known."""
    copies = KnowledgeBase.objects.filter(snapshots__hash__in=kb.snapshots.values("hash")).values("inherited")
    learnings, erased, known = Learning.objects.filter(Q(kb=kb) | Q(pk__in=copies)), case_keys(ids), set[str]()
    for pk, stored in list(learnings.values_list("pk", "case_keys")):
        keys = np.frombuffer(stored, "<i8")
        if found := set(compress(ids, np.isin(erased, keys))):
            learnings.filter(pk=pk).update(case_keys=keys[~np.isin(keys, erased)].tobytes())
            learnings.filter(pk=pk, snapshots=None).only("pk").delete()
            known |= found
    return known


def _related(kb: KnowledgeBase, cases: Sequence[Case]) -> Iterator[str]:
    for other in kb.cases.filter(patient__in={case.patient for case in cases} - {None}):
        yield f"The same patient also has the case {quoted(other.case_id)}."
    for check in authored_of(kb).checks:
        if any(_is_named(case, check.name) or _agree(case.answers, check.answers) for case in cases):
            yield f"The check {quoted(check.name)} has the same answers, and snapshots keep their checks."


def _in_backups(kb: KnowledgeBase, ids: Sequence[str]) -> list[str]:
    return [f"A backup still holds it: {path}" for path in backups_holding(kb, ids)]
