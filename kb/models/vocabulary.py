from django.core.exceptions import ValidationError
from django.core.validators import RegexValidator
from django.db import models

from inference import vocabulary
from inference.errors import Refusal
from inference.reading import read_number
from kb.models.knowledge_base import KnowledgeBase

valid_code = RegexValidator(rf"^{vocabulary.CODE.pattern}\Z", "Use only letters, digits and underscores.")


def listed(text: str) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, text.split(";"))))


def band_edges(text: str) -> tuple[float, ...]:
    return tuple(sorted({read_number(edge) for edge in listed(text)}))


def valid_edges(text: str) -> None:
    try:
        band_edges(text)
    except Refusal as refusal:
        raise ValidationError(f"{refusal} Separate the edges with semicolons.") from None


class Term(models.Model):
    code = models.CharField(
        max_length=100, validators=[valid_code], help_text="For files and rules. It never changes; the name can."
    )
    name = models.CharField(max_length=200)
    synonyms = models.TextField(blank=True, help_text="Other names, separated by semicolons.")
    order = models.IntegerField(default=0, help_text="Lower numbers come first.")

    class Meta:
        abstract = True
        ordering = ["order", "code"]

    def __str__(self) -> str:
        return self.name or self.code


class Finding(Term):
    kb = models.ForeignKey(KnowledgeBase, models.CASCADE, related_name="findings")
    kind = models.CharField(
        max_length=10, choices=[("yes_no", "Yes or no"), ("choice", "Choice"), ("number", "Number")], default="yes_no"
    )
    section = models.CharField(max_length=100, blank=True, help_text="Such as History or Examination.")
    help_text = models.TextField(blank=True, help_text="The definition that clinicians see.")
    unit = models.CharField(max_length=40, blank=True)
    minimum = models.FloatField("lowest plausible value", null=True, blank=True)
    maximum = models.FloatField("highest plausible value", null=True, blank=True)
    bands = models.TextField(
        "band edges",
        blank=True,
        validators=[valid_edges],
        help_text="Such as 16; 40; 60. A value on an edge is in the band above. Leave empty for automatic bands.",
    )
    normal = models.CharField(
        "normal answer",
        max_length=100,
        blank=True,
        help_text="What “the rest is normal” fills in. A yes/no finding takes “no” unless you say otherwise.",
    )
    burden = models.CharField(
        max_length=20,
        choices=[
            ("question", "A question"),
            ("examination", "An examination"),
            ("test", "A simple test, such as of blood"),
            ("major_test", "Imaging, or another major test"),
        ],
        default="question",
        help_text="The more it takes, the more it must tell before it is suggested.",
    )
    formula = models.TextField(blank=True)
    replaces_parts = models.BooleanField(default=False)
    also_asked = models.BooleanField(default=False)
    criteria_for = models.CharField(max_length=100, blank=True)
    snomed = models.CharField(
        "SNOMED CT code",
        max_length=18,
        blank=True,
        validators=[RegexValidator(r"^\d{6,18}\Z", "A SNOMED CT code has 6 to 18 digits.")],
    )
    loinc = models.CharField(
        "LOINC code",
        max_length=10,
        blank=True,
        validators=[RegexValidator(r"^\d{1,7}-\d\Z", "A LOINC code looks like 2093-3.")],
    )

    class Meta(Term.Meta):
        constraints = [models.UniqueConstraint(fields=["kb", "code"], name="one_finding_per_code")]


class Answer(Term):
    """One of a choice finding's answers."""

    finding = models.ForeignKey(Finding, models.CASCADE, related_name="answers")
    code = models.CharField(max_length=100, help_text="As case files spell it.")
    name = models.CharField(max_length=200, blank=True)
    merged_into = models.ForeignKey(
        "self", models.SET_NULL, null=True, blank=True, related_name="+", verbose_name="counts as"
    )

    class Meta(Term.Meta):
        constraints = [models.UniqueConstraint(fields=["finding", "code"], name="one_answer_per_code")]


class Diagnosis(Term):
    kb = models.ForeignKey(KnowledgeBase, models.CASCADE, related_name="diagnoses")
    description = models.TextField(blank=True)
    dangerous = models.BooleanField(default=False, help_text="It stays in view on the consult page, however unlikely.")
    icd10 = models.CharField(
        "ICD-10 code",
        max_length=20,
        blank=True,
        validators=[
            RegexValidator(r"^[A-Z]\d[\dA-Z](\.?[\dA-Z]{1,4})?(-[A-Z]\d\d)?\Z", "An ICD-10 code looks like M05.9.")
        ],
    )

    class Meta(Term.Meta):
        verbose_name_plural = "diagnoses"
        constraints = [models.UniqueConstraint(fields=["kb", "code"], name="one_diagnosis_per_code")]
