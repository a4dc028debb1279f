import uuid

from django.conf import settings
from django.db import models
from django.utils import timezone

from kb.models.fields import CompressedBytes
from kb.models.knowledge_base import KnowledgeBase


class Job(models.Model):
    """Work for the worker. A finished job is deleted; a failed one stays to say why."""

    class Kind(models.TextChoices):
        EVALUATE = "evaluate", "Evaluating"
        IMPORT = "import", "Importing"
        PREVIEW = "preview", "Reading the file"
        LEARN = "learn", "Learning"
        VALIDATE = "validate", "Cross-validating"

    class State(models.TextChoices):
        WAITING = "waiting"
        RUNNING = "running"
        FAILED = "failed"

    kb = models.ForeignKey(KnowledgeBase, models.CASCADE, related_name="jobs")
    kind = models.CharField(max_length=20, choices=Kind)
    number = models.PositiveIntegerField(default=0)  # of the snapshot to cross-validate; 0 for the draft
    state = models.CharField(max_length=20, choices=State, default=State.WAITING)
    attempts = models.PositiveSmallIntegerField(default=0)
    progress = models.FloatField(default=0)
    error = models.TextField(blank=True)
    heartbeat = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["kb", "kind", "number"], condition=models.Q(state="waiting"), name="one_waiting_job"
            )
        ]

    def __str__(self) -> str:
        return self.get_kind_display()


class Upload(models.Model):
    """A file between its preview and its import."""

    class State(models.TextChoices):
        UNREAD = "unread"  # its preview is still to be made
        PREVIEW = "preview"
        CONFIRMED = "confirmed"
        DONE = "done"
        REFUSED = "refused"

    UNCONFIRMED = (State.UNREAD, State.PREVIEW)

    state = models.CharField(max_length=20, choices=State, default=State.PREVIEW)
    choices = models.JSONField(default=dict)
    preview = models.JSONField(default=dict)
    result = models.TextField(blank=True)
    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    kb = models.ForeignKey(KnowledgeBase, models.CASCADE, related_name="uploads")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE)
    name = models.TextField()
    data = CompressedBytes()
    time = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.name


class Undo(models.Model):
    """What it takes to undo a knowledge base's latest import of cases."""

    kb = models.OneToOneField(KnowledgeBase, models.CASCADE, related_name="+")
    name = models.TextField()
    content = CompressedBytes()

    def __str__(self) -> str:
        return self.name
