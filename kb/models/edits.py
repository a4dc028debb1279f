from django.db import models
from django.utils import timezone

from kb.models.knowledge_base import KnowledgeBase
from kb.models.vocabulary import Diagnosis, Finding


class Edit(models.Model):
    reason = models.TextField()
    source = models.TextField(blank=True)
    author = models.CharField(max_length=150)  # a name, which outlives the account
    time = models.DateTimeField(default=timezone.now)

    class Meta:
        abstract = True


class Override(Edit):
    finding = models.ForeignKey(Finding, models.CASCADE, related_name="overrides")
    answer = models.CharField(max_length=100)  # a code or a band, which may since have gone
    diagnosis = models.ForeignKey(Diagnosis, models.CASCADE, related_name="overrides")
    ratio = models.FloatField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["finding", "answer", "diagnosis"], name="one_override_per_weight"),
            models.CheckConstraint(condition=models.Q(ratio__gt=0), name="ratio_is_positive"),
        ]

    def __str__(self) -> str:
        return f"{self.finding} = {self.answer}, for {self.diagnosis}"


class PriorOverride(Edit):
    diagnosis = models.OneToOneField(Diagnosis, models.CASCADE, related_name="prior_override")
    prior = models.FloatField()

    class Meta:
        constraints = [models.CheckConstraint(condition=models.Q(prior__gt=0, prior__lt=1), name="prior_is_a_share")]

    def __str__(self) -> str:
        return f"Prior of {self.diagnosis}"


class Rule(Edit):
    kb = models.ForeignKey(KnowledgeBase, models.CASCADE, related_name="rules")
    text = models.TextField()  # spelled the one standard way, with codes

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.text
