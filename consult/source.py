"""A snapshot made ready for consulting, and kept that way."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from django.http import Http404

from evaluation.blanks import SHARES
from evaluation.breakdowns import FEWEST_CASES
from evaluation.measures import BAND_STARTS, band_of
from inference.advice import Possibilities
from inference.knowledge import Knowledge
from kb.models import Evaluation, KnowledgeBase, Snapshot
from kb.models.cases import HELD_OUT
from kb.roles import Actor, may
from kb.snapshots import knowledge_of


@dataclass(frozen=True)
class TrackRecord:
    """How often predictions in one band were right on the held-out cases, over all diagnoses."""

    low: float
    high: float
    predictions: int
    right: float
    percent_answered: int


@dataclass(frozen=True)
class Source:
    number: int
    knowledge: Knowledge
    possibilities: Possibilities
    tested_on: int
    curves: dict[str, Any]  # by the percentage of the answers that were kept
    usual_answers: float

    def track_record(self, probability: float, answered: int) -> TrackRecord | None:
        """From held-out records that were about as complete as this one."""
        if not self.tested_on or not probability:
            return None
        share = min(SHARES, key=lambda kept: abs(kept / 100 * self.usual_answers - answered))
        band, edges = int(band_of(np.array(probability))), [*BAND_STARTS.tolist(), 1.0]
        for point in self.curves[str(share)]["calibration"]:
            if point["band"] == band and point["n"] >= FEWEST_CASES:
                return TrackRecord(edges[band], edges[band + 1], point["n"], point["observed"], share)
        return None


def consultable(kb: KnowledgeBase, number: int | None, user: Actor) -> Snapshot:
    """By default the live one, or else the newest. A clinician gets only what has been published."""
    if kb.live and number in (None, kb.live.number):
        return kb.live
    snapshots = kb.snapshots.all() if may(user, "kb.view_snapshot") else kb.snapshots.filter(publications__isnull=False)
    if snapshot := (snapshots if number is None else snapshots.filter(number=number)).first():
        return snapshot
    raise Http404


def source_of(snapshot: Snapshot) -> Source:
    evaluation = (
        Evaluation.objects.filter(snapshot=snapshot, case_set=HELD_OUT).values_list("pk", "fingerprint").first()
    )
    return _source(snapshot, snapshot.hash, evaluation)


@lru_cache(maxsize=32)
def _source(snapshot: Snapshot, content_hash: str, evaluation: tuple[int, str] | None) -> Source:
    knowledge = knowledge_of(snapshot)
    report: dict[str, Any] = Evaluation.objects.get(pk=evaluation[0]).report if evaluation else {"cases": 0}
    curves = report["methods"][report["method"]] if report["cases"] else {}
    usual = sum(report["answered"][f.code] for f in knowledge.vocabulary.asked_findings) if report["cases"] else 0
    return Source(snapshot.number, knowledge, Possibilities.of(knowledge), report["cases"], curves, usual)
