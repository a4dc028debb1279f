from django.db import models
from django.utils import timezone

from kb.models.snapshots import Snapshot


class Feedback(models.Model):
    """A consultation that a clinician thought wrong, kept until a curator has dealt with it."""

    snapshot = models.ForeignKey(Snapshot, models.CASCADE, related_name="feedback")
    author = models.CharField(max_length=150)
    time = models.DateTimeField(default=timezone.now)
    comment = models.TextField()
    answers = models.JSONField()
    note = models.TextField()  # what the clinician saw

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"Feedback on {self.snapshot}"
