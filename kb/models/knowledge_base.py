from typing import Self

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.urls import reverse

from inference.settings import METHODS, Settings


class KnowledgeBaseQuerySet(models.QuerySet["KnowledgeBase"]):
    def with_live(self) -> Self:
        return self.select_related("live").defer("live__document")

    def locked(self, *, skip: bool = False) -> Self:
        """Until the transaction ends. With SQLite, the transaction itself is the lock."""
        return self.select_for_update(no_key=True, skip_locked=skip)


class KnowledgeBase(models.Model):
    """One problem domain. Its rows, and those that point to it, are the draft."""

    code = models.SlugField(unique=True, help_text="For addresses and commands. It never changes.")
    name = models.CharField(max_length=200)
    description = models.TextField(blank=True)
    population = models.TextField(
        blank=True, help_text="Who the cases are. Clinicians see this, since probabilities hold only for such patients."
    )
    credit = models.TextField(blank=True, help_text="The source of the cases, and their licence.")
    simulated = models.BooleanField(default=False, help_text="The cases are simulated. Every result will say so.")

    method = models.CharField(max_length=20, choices=[(name, name) for name in METHODS], default=Settings.method)
    exclusive = models.BooleanField(
        "diagnoses exclude each other", default=False, help_text="No patient has more than one."
    )
    possible_weight = models.FloatField(
        "weight of a possible diagnosis",
        default=Settings.possible_weight,
        validators=[MinValueValidator(0), MaxValueValidator(1)],
        help_text="How much of a case it counts as when weights are learned.",
    )
    modified_discount = models.FloatField(
        "discount of the modified formula",
        default=Settings.modified_discount,
        validators=[MinValueValidator(0.01), MaxValueValidator(1)],
    )
    modified_normalised = models.BooleanField("the modified formula sums to 1", default=Settings.modified_normalised)

    needs_second_person = models.BooleanField(
        default=False, help_text="A snapshot goes live only once someone else has approved it. Set by an administrator."
    )
    live = models.ForeignKey("Snapshot", models.SET_NULL, null=True, blank=True, editable=False, related_name="+")
    # The learned weights of an imported snapshot, in force until there are learning cases.
    inherited = models.ForeignKey("Learning", models.SET_NULL, null=True, blank=True, editable=False, related_name="+")
    import_choices = models.JSONField(default=dict, blank=True, editable=False)  # kept for the next case file
    held_out_looks = models.PositiveIntegerField(default=0, editable=False)

    objects = KnowledgeBaseQuerySet.as_manager()

    class Meta:
        ordering = ["name", "code"]
        permissions = [
            ("consult", "Can consult the live snapshot"),
            ("compare", "Can compare any two snapshots"),
            ("publish", "Can publish a snapshot"),
        ]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("kb:overview", args=[self.code])
