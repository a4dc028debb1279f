from django.db import models

from kb.models.knowledge_base import KnowledgeBase


class Edit(models.Model):
    """An override, prior, switch, rule or check of the draft, as it stands in a snapshot document."""

    kb = models.ForeignKey(KnowledgeBase, models.CASCADE, related_name="edits")
    kind = models.CharField(max_length=20)
    key = models.CharField(max_length=64)  # a hash of what it sets
    content = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["kb", "key"], name="one_edit_per_key")]

    def __str__(self) -> str:
        return self.content
