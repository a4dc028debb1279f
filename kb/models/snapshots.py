from functools import cached_property
from typing import Any

from django.db import models
from django.urls import reverse
from django.utils import timezone

from evaluation.predictions import Predictions
from kb.models.fields import JSONText
from kb.models.knowledge_base import KnowledgeBase


class Learning(models.Model):
    """Learned weights, kept under a fingerprint of everything that they follow from."""

    kb = models.ForeignKey(KnowledgeBase, models.CASCADE, related_name="learnings")
    fingerprint = models.CharField(max_length=64)
    weights = models.TextField()
    cases_fingerprint = models.CharField(max_length=64, blank=True)
    case_keys = models.BinaryField()  # a hash of each id, to keep these cases out of every evaluation

    class Meta:
        constraints = [models.UniqueConstraint(fields=["kb", "fingerprint"], name="one_learning_per_fingerprint")]

    def __str__(self) -> str:
        return self.fingerprint


class Validation(models.Model):
    """The learning cases as arrays, with the weights learned for each fold. It goes when the cases change."""

    kb = models.ForeignKey(KnowledgeBase, models.CASCADE, related_name="validations")
    fingerprint = models.CharField(max_length=64)
    cases = models.BinaryField()
    folds = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["kb", "fingerprint"], name="one_validation_per_fingerprint")]

    def __str__(self) -> str:
        return self.fingerprint


class Contrast(models.Model):
    """Cross-validated figures for one version against another. They hold while the fingerprint does."""

    kb = models.ForeignKey(KnowledgeBase, models.CASCADE, related_name="contrasts")
    number = models.PositiveIntegerField()  # of a snapshot; 0 for the draft
    against = models.PositiveIntegerField()  # another's number; 0 for the live snapshot
    fingerprint = models.CharField(max_length=64, blank=True)
    figures = JSONText(default=dict)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["kb", "number", "against"], name="one_contrast_per_pair")]

    def __str__(self) -> str:
        return f"{self.number} against {self.against}"


class SnapshotManager(models.Manager["Snapshot"]):
    def get_queryset(self) -> models.QuerySet[Snapshot]:
        return super().get_queryset().defer("document")


class Snapshot(models.Model):
    kb = models.ForeignKey(KnowledgeBase, models.CASCADE, related_name="snapshots")
    number = models.PositiveIntegerField()
    # Text, since a database's JSON type may respell numbers.
    document = models.TextField()
    hash = models.CharField(max_length=64)
    learning = models.ForeignKey(Learning, models.RESTRICT, related_name="snapshots")
    note = models.TextField(blank=True)
    author = models.CharField(max_length=150)
    time = models.DateTimeField(default=timezone.now)

    objects = SnapshotManager()

    class Meta:
        ordering = ["-number"]
        base_manager_name = "objects"
        constraints = [models.UniqueConstraint(fields=["kb", "number"], name="one_snapshot_per_number")]

    def __str__(self) -> str:
        return f"Snapshot {self.number}"

    def save(self, **kwargs: Any) -> None:
        if not self._state.adding:
            raise TypeError("A snapshot never changes.")
        super().save(**kwargs)

    def get_absolute_url(self) -> str:
        return reverse("kb:snapshot", args=[self.kb.code, self.number])


class EvaluationManager(models.Manager["Evaluation"]):
    def get_queryset(self) -> models.QuerySet[Evaluation]:
        return super().get_queryset().defer("report", "predictions")


class Evaluation(models.Model):
    """A snapshot's score on one set of cases. It is out of date once the set has another fingerprint."""

    snapshot = models.ForeignKey(Snapshot, models.CASCADE, related_name="evaluations")
    case_set = models.CharField(max_length=100)
    fingerprint = models.CharField(max_length=64)
    summary = models.JSONField()  # the few figures that lists show
    report = JSONText()
    predictions = models.BinaryField()
    time = models.DateTimeField(auto_now=True)

    objects = EvaluationManager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["snapshot", "case_set"], name="one_evaluation_per_set")]

    def __str__(self) -> str:
        return f"{self.snapshot} on the {self.case_set} cases"

    @cached_property
    def opened_predictions(self) -> Predictions:
        return Predictions.from_bytes(bytes(self.predictions))


class Publication(models.Model):
    """From this time until the next publication, this snapshot was live."""

    snapshot = models.ForeignKey(Snapshot, models.CASCADE, related_name="publications")
    author = models.CharField(max_length=150)
    time = models.DateTimeField(default=timezone.now)
    waiver = models.TextField(blank=True)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"Publication of {self.snapshot}"


class Review(models.Model):
    class State(models.TextChoices):
        OPEN = "in review"
        APPROVED = "approved"
        DECLINED = "declined"

    snapshot = models.ForeignKey(Snapshot, models.CASCADE, related_name="reviews")
    state = models.CharField(max_length=20, choices=State, default=State.OPEN)
    requester = models.CharField(max_length=150)
    note = models.TextField(blank=True)
    reviewer = models.CharField(max_length=150, blank=True)
    answer = models.TextField(blank=True)
    time = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-pk"]
        constraints = [
            models.UniqueConstraint(fields=["snapshot"], condition=models.Q(state="in review"), name="one_open_review")
        ]

    def __str__(self) -> str:
        return f"Review of {self.snapshot}"
