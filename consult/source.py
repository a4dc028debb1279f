"""A snapshot made ready for consulting, and kept that way."""

from dataclasses import dataclass, field
from datetime import datetime
from functools import lru_cache
from typing import Any

import numpy as np
from django.http import Http404

from evaluation.blanks import SHARES
from evaluation.breakdowns import FEWEST_CASES
from evaluation.measures import BAND_STARTS, band_of
from inference.advice import Possibilities
from inference.knowledge import Knowledge
from kb.databases import select_rows
from kb.models import Evaluation
from kb.models.cases import HELD_OUT
from kb.roles import Actor, may
from kb.snapshots import opened

_CONSULTABLE = """
SELECT s.id, s.hash, s.number, e.id, e.time, k.code, k.name, k.live_id
FROM kb_snapshot s JOIN kb_knowledgebase k ON k.id = s.kb_id
LEFT JOIN kb_evaluation e ON e.snapshot_id = s.id AND e.case_set = %(held_out)s
WHERE k.code = %(code)s AND s.number = COALESCE(%(number)s, s.number)
AND (%(sees_all)s OR s.id = k.live_id OR EXISTS (SELECT 1 FROM kb_publication p WHERE p.snapshot_id = s.id))
ORDER BY s.id = k.live_id DESC, s.number DESC LIMIT 1
"""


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


@dataclass(frozen=True)
class Consultable:
    """A snapshot, with what can change about it from one answer to the next."""

    pk: int
    hash: str
    number: int
    evaluation: int | None  # its key, on the held-out cases
    evaluated: datetime | None
    # A change in these needs no new source.
    kb_code: str = field(compare=False)
    kb_name: str = field(compare=False)
    live: int | None = field(compare=False)  # the live snapshot's key

    @property
    def is_superseded(self) -> bool:
        return self.live not in (None, self.pk)

    @property
    def knowledge(self) -> Knowledge:
        return opened(self.hash, self.pk)


def consultable(code: str, number: int | None, user: Actor) -> Consultable:
    """By default the live one, or else the newest. A clinician gets only what has been published."""
    if abs(number or 0) < 2**31:  # SQLite cannot even look for much larger ones
        sees_all = may(user, "kb.view_snapshot")
        if rows := select_rows(_CONSULTABLE, code=code, number=number, held_out=HELD_OUT, sees_all=sees_all):
            return Consultable(*rows[0])
    raise Http404


@lru_cache(maxsize=32)
def source_of(snapshot: Consultable) -> Source:
    knowledge, evaluation = snapshot.knowledge, snapshot.evaluation
    report: dict[str, Any] = Evaluation.objects.get(pk=evaluation).report if evaluation else {"cases": 0}
    curves = report["methods"][report["method"]] if report["cases"] else {}
    usual = sum(report["answered"][f.code] for f in knowledge.vocabulary.asked_findings) if report["cases"] else 0
    return Source(snapshot.number, knowledge, Possibilities.of(knowledge), report["cases"], curves, usual)
