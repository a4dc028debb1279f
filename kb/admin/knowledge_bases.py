from collections.abc import Sequence
from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import redirect
from django.template.defaultfilters import yesno
from unfold.widgets import UnfoldAdminSelectWidget

from kb.actions.documents import copy_vocabulary
from kb.actions.vocabulary import create_kb, curating
from kb.actions.writing import record
from kb.admin.base import ActionAdmin
from kb.models import KnowledgeBase
from kb.navigation import enter


class KnowledgeBaseForm(forms.ModelForm[KnowledgeBase]):
    copied = forms.ModelChoiceField(
        KnowledgeBase.objects.all(),
        required=False,
        label="Start from",
        empty_label="Nothing",
        widget=UnfoldAdminSelectWidget,
        help_text="Copies its findings, diagnoses, rules, checks and pages, without its cases or weights.",
    )


@admin.register(KnowledgeBase)
class KnowledgeBaseAdmin(ActionAdmin):
    form = KnowledgeBaseForm
    fieldsets = [
        (None, {"fields": ["name", "code", "description", "population", "credit", "simulated"]}),
        (
            "Arithmetic",
            {"fields": ["method", "exclusive", "possible_weight", "modified_discount", "modified_normalised"]},
        ),
        ("Publishing", {"fields": ["needs_second_person"]}),
    ]

    def get_fieldsets(self, request: HttpRequest, obj: Any = None) -> Any:
        return self.fieldsets if obj else [(None, {"fields": ["name", "code", "description", "population", "copied"]})]

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        # Otherwise whoever it is meant to hold back could turn it off.
        is_administrator = request.user.has_perm("kb.delete_knowledgebase")
        return super().get_readonly_fields(request, obj) + ["needs_second_person"] * (not is_administrator)

    def get_prepopulated_fields(self, request: HttpRequest, obj: Any = None) -> dict[str, Sequence[str]]:
        return {} if obj else {"code": ["name"]}

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        return redirect("admin:index")

    def get_object(self, request: HttpRequest, *args: Any, **kwargs: Any) -> KnowledgeBase | None:
        kb = super().get_object(request, *args, **kwargs)
        return enter(request, kb) if kb else None

    def save_model(self, request: Any, obj: Any, form: Any, change: bool) -> None:
        if not change:
            create_kb(obj, user=request.user)
            if source := form.cleaned_data["copied"]:
                copy_vocabulary(source, obj, user=request.user)
            return
        with curating(KnowledgeBase.objects.get(pk=obj.pk), request.user, "kb.change_knowledgebase") as kb:
            if "needs_second_person" in form.fields and kb.needs_second_person != obj.needs_second_person:
                said = {"before": yesno(kb.needs_second_person), "after": yesno(obj.needs_second_person)}
                record(kb, request.user, "settings", "Publishing needs a second person", **said)
            for name in form.fields.keys() - {"copied"}:
                setattr(kb, name, getattr(obj, name))
            kb.save()

    def response_post_save_add(self, request: HttpRequest, obj: KnowledgeBase) -> HttpResponseRedirect:
        return redirect(obj)

    response_post_save_change = response_post_save_add

    def get_deleted_objects(
        self, objs: Any, request: HttpRequest
    ) -> tuple[list[str], dict[str, int], set[str], list[str]]:
        """Counts, since a list would run to every case and would show held-out ids."""
        [kb] = objs
        counts = {name: getattr(kb, name).count() for name in ("findings", "diagnoses", "cases", "snapshots")}
        return [f"{kb}, with all of its history"], counts, set(), []
