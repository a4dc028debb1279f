import json
from typing import Any

from django.db import models

from inference.cases import stable_hash
from kb.models.knowledge_base import KnowledgeBase

LEARNING, HELD_OUT = "learning", "held-out"
HELD_OUT_ONE_IN = 3


def default_case_set(case_id: str) -> str:
    """From the id alone, so that a case keeps its side as more arrive."""
    return HELD_OUT if stable_hash("split", case_id) % HELD_OUT_ONE_IN == 0 else LEARNING


class Case(models.Model):
    """One patient, with raw answers under their codes. Editing the vocabulary never rewrites it."""

    kb = models.ForeignKey(KnowledgeBase, models.CASCADE, related_name="cases")
    case_id = models.CharField(max_length=200)
    patient = models.BigIntegerField(null=True, editable=False)  # a hash of their id, if they can have several cases
    case_set = models.CharField(max_length=100)
    answers = models.JSONField(default=dict)
    diagnoses = models.JSONField(null=True)  # code: 1 for definite, 0.5 for possible; null when not yet known
    for_prevalence = models.BooleanField(
        default=True, help_text="Untick for a case that was sought out: it informs weights, but not priors."
    )
    outcomes = models.JSONField(default=dict)
    # 40 bits, so that the database can add up millions of them into a set's fingerprint.
    digest = models.BigIntegerField(editable=False)

    class Meta:
        ordering = ["case_id"]
        constraints = [models.UniqueConstraint(fields=["kb", "case_id"], name="one_case_per_id")]
        indexes = [models.Index(fields=["kb", "case_set", "digest"], name="case_set_fingerprint")]
        permissions = [("open_held_out", "Can open held-out and outside cases")]

    def __str__(self) -> str:
        return self.case_id

    def save(self, **kwargs: Any) -> None:
        self.digest = self.current_digest()
        super().save(**kwargs)

    def current_digest(self) -> int:
        content = [self.case_id, self.answers, self.diagnoses, self.for_prevalence, self.outcomes]
        content += [] if self.patient is None else [self.patient]
        return stable_hash(json.dumps(content, sort_keys=True)) >> 23
