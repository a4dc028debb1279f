from typing import Any

from django.contrib import admin
from django.db.models import Max, QuerySet
from django.http import HttpRequest
from unfold.admin import TabularInline

from inference.errors import Refusal
from kb.actions.vocabulary import curating
from kb.admin.base import KbFilter, KbRowAdmin, ShortTextFields
from kb.admin.concurrent import KeepsColleaguesEdits
from kb.models import Answer, Diagnosis, Finding


class TermAdmin(KbRowAdmin):
    search_fields = ["code", "name", "synonyms"]

    def get_changeform_initial_data(self, request: Any) -> dict[str, Any]:
        return {"order": (self.model.objects.filter(kb=request.kb).aggregate(last=Max("order"))["last"] or 0) + 10}

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        """It is saved together with its answers, as one edit."""

    def save_related(self, request: Any, form: Any, formsets: list[Any], change: bool) -> None:
        term = form.instance
        with curating(request.kb, request.user, f"kb.change_{self.opts.model_name}") as term.kb:
            if not change and self.model.objects.filter(kb=term.kb, code__iexact=term.code).exists():
                raise Refusal(f"There is already a {self.opts.verbose_name} with the code {term.code}.")
            term.save()
            super().save_related(request, form, formsets, change)

    def delete_queryset(self, request: Any, queryset: QuerySet[Any]) -> None:
        with curating(request.kb, request.user, f"kb.delete_{self.opts.model_name}"):
            queryset.delete()


class AnswerInline(ShortTextFields, TabularInline):  # type: ignore[misc]  # Unfold's own bases disagree
    model = Answer
    fields = ["code", "name", "synonyms", "order", "merged_into"]
    verbose_name_plural = "Answers of a choice"
    extra = 0
    show_title = False

    def get_formset(self, request: HttpRequest, obj: Finding | None = None, **kwargs: Any) -> Any:
        formset = super().get_formset(request, obj, **kwargs)

        last = obj.answers.aggregate(last=Max("order"))["last"] if obj and obj.pk else None

        class AnswerForm(KeepsColleaguesEdits, formset.form):  # type: ignore[name-defined, misc]
            def __init__(self, *args: Any, **kwargs: Any) -> None:
                super().__init__(*args, **kwargs)
                self.fields["code"].disabled = self.instance.pk is not None
                self.fields["order"].initial = 0 if last is None else last + 1
                siblings = obj.answers.exclude(pk=self.instance.pk) if obj and obj.pk else Answer.objects.none()
                self.fields["merged_into"].queryset = siblings  # type: ignore[attr-defined]

        formset.form = AnswerForm
        return formset


@admin.register(Finding)
class FindingAdmin(TermAdmin):
    list_display = ["name", "code", "section", "kind", "unit", "order"]
    list_filter = [KbFilter, "kind"]
    inlines = [AnswerInline]
    fieldsets = [
        (None, {"fields": ["name", "code", "kind", "unit", "minimum", "maximum", "bands"]}),
        ("How it is asked", {"fields": ["section", "order", "help_text", "synonyms", "normal", "burden"]}),
        ("Standard codes", {"fields": ["snomed", "loinc"]}),
    ]
    conditional_fields = dict.fromkeys(["unit", "minimum", "maximum", "bands"], "kind == 'number'")


@admin.register(Diagnosis)
class DiagnosisAdmin(TermAdmin):
    list_display = ["name", "code", "icd10", "order"]
    fields = ["name", "code", "description", "synonyms", "icd10", "dangerous", "order"]
