"""One version against another on the learning cases. That predicts every case, so the worker does it and no page."""

from dataclasses import asdict, dataclass
from typing import Any

from django.db import transaction

from evaluation.comparison import Difference
from evaluation.impact import Impact
from inference.document import authored_content, digest
from inference.progress import Progress
from kb.case_sets import lock_if_unchanged
from kb.models import KnowledgeBase, Snapshot
from kb.models.cases import LEARNING
from kb.validations import Version, version_of
from kb.version_changes import contribution, version_changes


def kept_impact(kb: KnowledgeBase, live: Snapshot) -> Impact | None:
    """The draft in place of the live snapshot, if the worker has worked that out since either changed."""
    found = _kept(kb, _pair(version_of(kb), live))
    return Impact(**found | {"difference": Difference(**found["difference"])}) if found else None


def keep_impact(draft: Version) -> None:
    if (live := draft.kb.live) is None or _kept(draft.kb, pair := _pair(draft, live)):
        return
    if (now := draft.baseline()) and (then := draft.with_snapshot(live).baseline()):
        kept = {"fingerprint": pair, "figures": asdict(now.against(then))}
        with transaction.atomic():
            if lock_if_unchanged(draft.kb, LEARNING, draft.cases):
                draft.kb.contrasts.update_or_create(number=0, against=0, defaults=kept)


def _pair(draft: Version, live: Snapshot) -> str:
    return digest([draft.fingerprint, authored_content(draft.authored), live.pk])


@dataclass(frozen=True)
class Parts:
    cases: int
    each: list[Difference | None]  # the contribution of each edit that differs between two snapshots


def want_parts(before: Snapshot, after: Snapshot) -> None:
    """They are worked out when `after` is next cross-validated."""
    after.kb.contrasts.get_or_create(number=after.number, against=before.number)


def kept_parts(before: Snapshot, after: Snapshot) -> Parts | None:
    """If the worker has worked them out since the cases changed."""
    found = _kept(after.kb, version_of(after.kb, after).fingerprint, after.number, before.number)
    return Parts(found["cases"], [part and Difference(**part) for part in found["each"]]) if found else None


def keep_parts(after: Snapshot, version: Version, progress: Progress) -> None:
    kb = after.kb
    for wanted in kb.contrasts.filter(number=after.number).exclude(fingerprint=version.fingerprint):
        if baseline := version.baseline():
            changes = version_changes(kb.snapshots.get(number=wanted.against), after).edits
            parts = Parts(len(baseline.scored), [])
            for change in changes:
                progress(len(parts.each) / len(changes))
                parts.each.append(contribution(change, baseline))
            kb.contrasts.filter(pk=wanted.pk).update(fingerprint=version.fingerprint, figures=asdict(parts))


def _kept(kb: KnowledgeBase, fingerprint: str, number: int = 0, against: int = 0) -> Any:
    found = kb.contrasts.filter(number=number, against=against, fingerprint=fingerprint)
    return found.values_list("figures", flat=True).first()
