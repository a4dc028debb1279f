import hashlib
import secrets

from django.conf import settings
from django.contrib.auth.models import User
from django.db import models
from django.utils import timezone


def _hashed(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


class Token(models.Model):
    """Lets a program act with its owner's roles. Only a hash of it is kept."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=100)
    hash = models.CharField(max_length=64, unique=True)
    time = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.name

    @classmethod
    def issue(cls, user: User, name: str) -> str:
        secret = secrets.token_urlsafe(32)
        cls.objects.create(user=user, name=name[:100], hash=_hashed(secret))
        return secret

    @staticmethod
    def owner(secret: str) -> User | None:
        return User.objects.filter(tokens__hash=_hashed(secret), is_active=True).first()
