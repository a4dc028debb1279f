"""Keeping every snapshot's evaluation up to date with the cases."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from django.db import transaction
from django.db.models import F

from evaluation.comparison import compare
from evaluation.report import evaluate
from inference.arrays import blocks
from inference.errors import Refusal, quoted, suggestion
from inference.progress import Progress, no_progress
from kb.case_sets import case_keys, case_sets, load_cases, lock_if_unchanged
from kb.models import Evaluation, KnowledgeBase, Snapshot
from kb.models.cases import HELD_OUT, LEARNING
from kb.snapshots import knowledge_of

# Snapshots that share one reading of the cases. More would only cost memory.
BATCH = 4


def scored_sets(kb: KnowledgeBase) -> dict[str, str]:
    """The fingerprint of each set that snapshots are scored on."""
    return {name: cases.fingerprint for name, cases in case_sets(kb).items() if name != LEARNING}


def current_evaluations(
    kb: KnowledgeBase, case_set: str = HELD_OUT, sets: dict[str, str] | None = None
) -> dict[int, Evaluation]:
    """By snapshot number, without those that are out of date. Giving `scored_sets` saves a pass over the cases."""
    fingerprint = (sets or scored_sets(kb)).get(case_set, "")
    rows = Evaluation.objects.filter(snapshot__kb=kb, case_set=case_set, fingerprint=fingerprint)
    return {row.number: row for row in rows.annotate(number=F("snapshot__number"))}


def bring_up_to_date(
    kb: KnowledgeBase, snapshots: Sequence[Snapshot] | None = None, progress: Progress = no_progress
) -> None:
    """Evaluate these snapshots (by default all, newest first) wherever that is missing or out of date."""
    sets = scored_sets(kb)
    Evaluation.objects.filter(snapshot__kb=kb).exclude(case_set__in=sets).delete()
    done = set(Evaluation.objects.filter(snapshot__kb=kb).values_list("snapshot", "case_set", "fingerprint"))
    batches = []
    for name, fingerprint in sets.items():
        due = [s for s in snapshots or kb.snapshots.all() if (s.pk, name, fingerprint) not in done]
        batches += [(name, due[block]) for block in blocks(len(due), BATCH)]
    for at, (name, batch) in enumerate(batches):
        _evaluate(kb, name, batch)
        progress((at + 1) / len(batches))


def _evaluate(kb: KnowledgeBase, case_set: str, snapshots: list[Snapshot]) -> None:
    opened = [knowledge_of(snapshot) for snapshot in snapshots]
    readings, read = load_cases(kb, case_set, [knowledge.vocabulary for knowledge in opened])
    keys = case_keys(readings[0].ids)
    for snapshot, knowledge, cases in zip(snapshots, opened, readings, strict=True):
        seen = np.isin(keys, np.frombuffer(snapshot.learning.case_keys, "<i8"))
        seen = np.isin(cases.patients, cases.patients[seen])
        report, predictions = evaluate(knowledge, cases.take(np.flatnonzero(~seen)))
        report |= {"left_out_as_learned_from": int(seen.sum())}
        summary = {name: report[name] for name in ("cases", "log_loss", "calibration_gap", "simulated")}
        summary["checks_failed"] = sum(not check["passed"] for check in report["checks"])
        result: dict[str, Any] = {"fingerprint": read.fingerprint, "summary": summary, "report": report}
        result["predictions"] = predictions.to_bytes()
        with transaction.atomic():
            if not (lock_if_unchanged(kb, case_set, read) and kb.snapshots.filter(pk=snapshot.pk, hash=snapshot.hash)):
                return
            is_new = not snapshot.evaluations.filter(case_set=case_set, fingerprint=read.fingerprint).exists()
            snapshot.evaluations.update_or_create(case_set=case_set, defaults=result)
            if is_new and case_set == HELD_OUT and report["cases"]:
                KnowledgeBase.objects.filter(pk=kb.pk).update(held_out_looks=F("held_out_looks") + 1)


def evaluated(snapshot: Snapshot, case_set: str = HELD_OUT) -> Evaluation:
    """The current evaluation, made now if the worker has not got to it."""
    sets = scored_sets(snapshot.kb)
    if case_set not in sets:
        raise Refusal(f"{snapshot.kb.code} is not scored on a set {quoted(case_set)}.{suggestion(case_set, sets)}")
    bring_up_to_date(snapshot.kb, [snapshot])
    if current := current_evaluations(snapshot.kb, case_set).get(snapshot.number):
        return current
    raise Refusal("The cases changed while it was being evaluated. Ask again.")


def compare_evaluations(before: Evaluation, after: Evaluation, *, by_diagnosis: bool = False) -> dict[str, Any]:
    result = compare(before.opened_predictions, after.opened_predictions, by_diagnosis=by_diagnosis)
    if before.snapshot.hash == after.snapshot.hash:
        result["verdict"] = "same"
    return result | {"simulated": before.summary["simulated"] or after.summary["simulated"]}
