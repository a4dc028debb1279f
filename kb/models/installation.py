"""What belongs to the installation itself. It outlasts a restore."""

from django.db import models
from django.utils import timezone


class Secret(models.Model):
    """The key that signs sessions. It has one row."""

    key = models.TextField()

    def __str__(self) -> str:
        return "Secret key"


class Backup(models.Model):
    """Where a backup was written, so that an erasure can name those that still hold a patient."""

    path = models.TextField()
    time = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.path
