from django.db import models
from django.utils import timezone

from kb.models.cases import Case
from kb.models.knowledge_base import KnowledgeBase


class Change(models.Model):
    """One line of a knowledge base's history."""

    kb = models.ForeignKey(KnowledgeBase, models.CASCADE, related_name="changes")
    time = models.DateTimeField(default=timezone.now)
    author = models.CharField(max_length=150)
    kind = models.CharField(max_length=20)
    subject = models.TextField()
    before = models.TextField(blank=True)
    after = models.TextField(blank=True)
    reason = models.TextField(blank=True)
    # A line about one patient is shown only to those who may open the case, and goes when the case does.
    case = models.ForeignKey(Case, models.CASCADE, null=True, related_name="changes")

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.subject
