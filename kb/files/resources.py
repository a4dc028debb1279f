"""The vocabulary to and from rows, for django-import-export."""

import csv
from typing import Any

from django.core.exceptions import ValidationError
from django.db.models import Model, QuerySet
from import_export import widgets
from import_export.fields import Field
from import_export.resources import ModelResource

from inference.errors import Refusal, quoted
from inference.reading import NO, YES, plain, read_number
from inference.vocabulary import folded
from kb.files.guessing import name_from
from kb.models import Answer, Diagnosis, Finding, KnowledgeBase


class NumberWidget(widgets.Widget):
    def __init__(self, *, whole: bool = False) -> None:
        super().__init__()
        self.whole = whole

    def clean(self, value: str, row: Any = None, **kwargs: Any) -> float | None:
        if not value:
            return 0 if self.whole else None
        try:
            number = read_number(value)
        except Refusal as refusal:
            raise ValueError(str(refusal)) from None
        if self.whole and not number.is_integer():
            raise ValueError(f"{quoted(value)} is not a whole number.")
        return int(number) if self.whole else number

    def render(self, value: float | None, obj: Any = None, **kwargs: Any) -> object:
        return "" if value is None else value


class TickWidget(widgets.Widget):
    def clean(self, value: str, row: Any = None, **kwargs: Any) -> bool:
        if value and plain(value) not in YES | NO:
            raise ValueError(f"{quoted(value)} is neither yes nor no.")
        return plain(value) in YES

    def render(self, value: bool, obj: Any = None, **kwargs: Any) -> str:
        return "yes" if value else ""


class KindWidget(widgets.CharWidget):
    def clean(self, value: str, row: Any = None, **kwargs: Any) -> str:
        spelling = folded(value)
        if spelling in ("yes no", "yes/no", "yes or no"):
            return "yes_no"
        if spelling not in ("choice", "number"):
            raise ValueError(f"{quoted(value)} is not a kind of finding: use yes_no, choice or number.")
        return spelling


class KbResource(ModelResource):
    """Rows of one knowledge base, matched by code."""

    order = Field("order", "order", NumberWidget(whole=True))

    class Meta:
        import_id_fields = ["code"]
        skip_unchanged = True
        skip_html_diff = True
        clean_model_instances = True

    def __init__(self, kb: KnowledgeBase) -> None:
        super().__init__()
        self.kb = kb

    def get_queryset(self) -> QuerySet[Any]:
        rows: QuerySet[Any] = self._meta.model.objects.filter(kb=self.kb)
        return rows

    def init_instance(self, row: Any = None) -> Model:
        instance: Model = self._meta.model(kb=self.kb, name=name_from(row["code"]))
        return instance


class DiagnosisResource(KbResource):
    dangerous = Field("dangerous", "dangerous", TickWidget())

    class Meta:
        model = Diagnosis
        fields = ["code", "name", "order", "synonyms", "icd10", "dangerous", "description"]


class FindingResource(KbResource):
    kind = Field("kind", "kind", KindWidget())
    burden = Field("burden", "burden", widgets.CharWidget(), default="question")
    minimum = Field("minimum", "minimum", NumberWidget())
    maximum = Field("maximum", "maximum", NumberWidget())
    replaces_parts = Field("replaces_parts", "replaces_parts", TickWidget())
    also_asked = Field("also_asked", "also_asked", TickWidget())
    answers = Field(column_name="answers", readonly=True)

    class Meta:
        model = Finding
        fields = [
            *("code", "name", "kind", "answers", "section", "order", "help_text", "synonyms"),
            *("unit", "minimum", "maximum", "bands", "normal", "burden", "snomed", "loinc"),
            *("formula", "replaces_parts", "also_asked", "criteria_for"),
        ]

    def get_queryset(self) -> QuerySet[Finding]:
        return super().get_queryset().prefetch_related("answers")

    def dehydrate_answers(self, finding: Finding) -> str:
        codes = [answer.code for answer in finding.answers.all()] if finding.pk else []
        return "; ".join('"' + code.replace('"', '""') + '"' if set(code) & set(';"') else code for code in codes)

    def skip_row(self, instance: Finding, original: Finding, row: dict[str, str], *args: Any, **kwargs: Any) -> bool:
        return not self._missing_answers(instance, row) and super().skip_row(instance, original, row, *args, **kwargs)

    def after_save_instance(self, instance: Finding, row: dict[str, str], **kwargs: Any) -> None:
        """The column adds answers. It removes none, since cases may hold them."""
        last = max((answer.order for answer in instance.answers.all()), default=0)
        for order, code in enumerate(self._missing_answers(instance, row), last + 1):
            answer = Answer(finding=instance, code=code, name=name_from(code), order=order)
            try:
                answer.full_clean()
            except ValidationError as error:
                raise ValidationError({"answers": error.messages}) from None
            answer.save()

    def _missing_answers(self, finding: Finding, row: dict[str, str]) -> list[str]:
        has = {folded(answer.code) for answer in finding.answers.all()} if finding.pk else set()
        cell = row.get("answers", "").replace("\r", "").replace("\n", ";") if finding.kind == "choice" else ""
        codes = map(str.strip, next(csv.reader([cell], delimiter=";", skipinitialspace=True)))
        return [code for code in codes if code and folded(code) not in has]


class AnswerResource(KbResource):
    """The names, synonyms and merges that a finding's list of answers leaves out."""

    finding = Field(column_name="finding", readonly=True)
    counts_as = Field(column_name="counts_as", readonly=True)

    class Meta:
        model = Answer
        fields = ["finding", "code", "name", "order", "synonyms", "counts_as"]
        skip_unchanged = False

    def get_queryset(self) -> QuerySet[Answer]:
        return (
            Answer.objects.filter(finding__kb=self.kb)
            .select_related("finding", "merged_into")
            .order_by("finding", "order")
        )

    def dehydrate_finding(self, answer: Answer) -> str:
        return answer.finding.code

    def dehydrate_counts_as(self, answer: Answer) -> str:
        return answer.merged_into.code if answer.merged_into else ""

    def get_or_init_instance(self, instance_loader: Any, row: dict[str, str]) -> tuple[Answer, bool]:
        if (finding := self.kb.findings.filter(code=row.get("finding"), kind="choice").first()) is None:
            raise ValidationError({"finding": f"There is no choice finding {quoted(row.get('finding', ''))}."})
        answer = finding.answers.filter(code=row["code"]).first() or Answer(finding=finding)
        if "counts_as" in row:
            answer.merged_into = finding.answers.filter(code=row["counts_as"]).first()
            if row["counts_as"] and answer.merged_into is None:
                raise ValidationError({"counts_as": f"{finding.code} has no answer {quoted(row['counts_as'])} yet."})
        return answer, answer.pk is None
