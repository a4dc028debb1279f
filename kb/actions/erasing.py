"""Erasing a patient's case for good, with every copy that the installation keeps of it."""

import re
from collections.abc import Collection, Mapping, Sequence

import numpy as np
from django.db import transaction

from inference.errors import quoted, refuse_any
from kb.actions.backups import backups_holding
from kb.actions.cases import delete_cases
from kb.actions.writing import record, writing
from kb.case_sets import case_keys, visible_cases
from kb.databases import forget_deleted_rows
from kb.draft import authored_of
from kb.evaluations import scored_sets
from kb.models import Case, Evaluation, Feedback, KnowledgeBase
from kb.roles import Actor

FEWEST_SHARED_ANSWERS = 3


def is_about(case: Case, answers: Mapping[str, object], text: str = "") -> bool:
    """Feedback and checks name no case, so they are known by their answers, or by its id in their text."""
    shared = answers.keys() & case.answers.keys()
    agrees = all(answers[code] == case.answers[code] for code in shared)
    # A short number in a sentence is likelier an age than an id.
    is_named = not re.fullmatch(r"\d{1,3}", case.case_id) and re.search(rf"\b{re.escape(case.case_id)}\b", text)
    return bool(is_named) or (agrees and len(shared) >= max(FEWEST_SHARED_ANSWERS, len(answers) / 2))


def feedback_about(kb: KnowledgeBase, cases: Sequence[Case]) -> list[Feedback]:
    sent = Feedback.objects.filter(snapshot__kb=kb)
    return [one for one in sent if any(is_about(case, one.answers, one.comment) for case in cases)]


def erase_cases(
    kb: KnowledgeBase, ids: Sequence[str], *, user: Actor, feedback: Collection[int] | None = None
) -> list[str]:
    """`feedback` holds the keys of what goes with them; by default, what seems to be about them.

    Gives what went, and what is left for a person to deal with.
    """
    with writing(kb, user, "kb.delete_case"):
        cases = list(rows := visible_cases(user).filter(kb=kb, case_id__in=ids))
        found = {case.case_id for case in cases}
        refuse_any([f"There is no case {quoted(case_id)}." for case_id in ids if case_id not in found])
        if feedback is None:
            feedback = [one.pk for one in feedback_about(kb, cases)]
        sent, _ = Feedback.objects.filter(snapshot__kb=kb, pk__in=feedback).delete()
        files, _ = kb.uploads.exclude(data=b"").only("pk").delete()
        # With their history, the undo record and the cross-validation.
        delete_cases(kb, rows, user=user)
        _forget_predictions(kb)
        _forget_who_was_learned_from(kb, ids)
        record(kb, user, "erasure", "Cases", after=f"{len(cases):,} erased for good")
        transaction.on_commit(forget_deleted_rows)
    done = f"Erased for good. Cases: {len(cases):,}. Feedback: {sent:,}. Files waiting to be imported: {files:,}."
    return [done, *_what_is_left(kb, cases)]


def _forget_predictions(kb: KnowledgeBase) -> None:
    """A report names nobody, and serves the consult page until it is made again."""
    stale = Evaluation.objects.filter(snapshot__kb=kb)
    for case_set, fingerprint in scored_sets(kb).items():
        stale = stale.exclude(case_set=case_set, fingerprint=fingerprint)
    stale.update(fingerprint="", predictions=b"")


def _forget_who_was_learned_from(kb: KnowledgeBase, ids: Sequence[str]) -> None:
    for pk, stored in list(kb.learnings.values_list("pk", "case_keys")):
        keys = np.frombuffer(stored, "<i8")
        if (gone := np.isin(keys, case_keys(ids))).any():
            kb.learnings.filter(pk=pk).update(case_keys=keys[~gone].tobytes())
            kb.learnings.filter(pk=pk, snapshots=None).only("pk").delete()


def _what_is_left(kb: KnowledgeBase, cases: Sequence[Case]) -> list[str]:
    others = kb.cases.filter(patient__in={case.patient for case in cases} - {None}).values_list("case_id", flat=True)
    checks = [check for check in authored_of(kb).checks if any(is_about(c, check.answers, check.name) for c in cases)]
    return [
        *(f"The same patient also has the case {quoted(case_id)}." for case_id in others),
        *(f"The check {quoted(check.name)} has the same answers, and snapshots keep their checks." for check in checks),
        *(f"This backup still holds it: {path}" for path in backups_holding(kb, [case.case_id for case in cases])),
    ]
