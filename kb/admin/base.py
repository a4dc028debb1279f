"""What the admin's model pages share."""

from typing import Any
from urllib.parse import urlencode

from django.contrib import admin, messages
from django.db.models import QuerySet, TextField
from django.forms import ModelForm, ValidationError
from django.http import Http404, HttpRequest, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect
from django.utils.text import capfirst
from unfold.admin import ModelAdmin
from unfold.widgets import UnfoldAdminTextareaWidget, UnfoldAdminTextInputWidget

from inference.errors import Refusal
from kb.admin.concurrent import KeepsColleaguesEdits
from kb.models import KnowledgeBase
from kb.navigation import enter


class ShortTextFields:
    def formfield_for_dbfield(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        if isinstance(db_field, TextField):
            is_a_list = db_field.name in ("synonyms", "bands")
            kwargs["widget"] = UnfoldAdminTextInputWidget if is_a_list else UnfoldAdminTextareaWidget({"rows": 3})
        return super().formfield_for_dbfield(db_field, request, **kwargs)  # type: ignore[misc]


class ActionAdmin(ShortTextFields, ModelAdmin):
    """Saves through the actions, which keep the history, and shows their refusals on the form."""

    warn_unsaved_form = True
    view_on_site = False

    def changeform_view(self, request: Any, *args: Any, **kwargs: Any) -> Any:
        try:
            return super().changeform_view(request, *args, **kwargs)
        except Refusal as refusal:
            # The save was rolled back. The same post now fails validation, so nothing typed is lost.
            request.refusal = refusal
            return super().changeform_view(request, *args, **kwargs)

    def get_form(self, request: HttpRequest, obj: Any = None, change: bool = False, **kwargs: Any) -> Any:
        form = super().get_form(request, obj, change, **kwargs)
        refusal = getattr(request, "refusal", None)

        def clean(self: ModelForm[Any]) -> None:
            raise ValidationError(refusal.problems if refusal else [])

        return type(form.__name__, (KeepsColleaguesEdits, form), {"clean": clean} if refusal else {})

    def delete_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        try:
            return super().delete_view(request, *args, **kwargs)
        except Refusal as refusal:
            return refused(request, refusal)

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        return ["code"] if obj else []

    def log_addition(self, *args: Any, **kwargs: Any) -> Any:
        """Django's own log would keep a second copy, with case ids in it."""

    log_change = log_deletions = log_addition


def refused(request: HttpRequest, refusal: Refusal) -> HttpResponse:
    for problem in ("Nothing was deleted. This is what it would have led to:", *refusal.problems):
        messages.error(request, problem)
    return redirect(request.get_full_path())


class KbFilter(admin.SimpleListFilter):
    """Carries `?kb=` through searching, paging and editing. The sidebar does the choosing."""

    title, parameter_name, template = "knowledge base", "kb", "kb/parts/nothing.html"

    def lookups(self, request: Any, model_admin: Any) -> list[tuple[str, str]]:
        return [(request.kb.code, request.kb.name)]

    def queryset(self, request: Any, queryset: QuerySet[Any]) -> QuerySet[Any]:
        return queryset.filter(kb=request.kb)


class KbRowAdmin(ActionAdmin):
    """The pages of rows that belong to one knowledge base."""

    list_filter = [KbFilter]
    show_full_result_count = False
    show_facets = admin.ShowFacets.NEVER
    change_list_template = "kb/change_list.html"

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> Any:
        if "kb" not in request.GET:
            # "Show all" and "Clear all filters" drop the knowledge base with the rest.
            code = QueryDict(request.headers.get("Referer", "").partition("?")[2]).get("kb")
            return redirect(f"{request.path}?{urlencode({'kb': code})}" if code else "admin:index")
        enter(request, get_object_or_404(KnowledgeBase, code=request.GET["kb"]))
        context = {"title": capfirst(self.opts.verbose_name_plural), "what": self.opts.verbose_name_plural}
        try:
            return super().changelist_view(request, context)
        except Refusal as refusal:
            return refused(request, refusal)

    def add_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        if not (code := QueryDict(request.GET.get("_changelist_filters", "")).get("kb")):
            raise Http404
        enter(request, get_object_or_404(KnowledgeBase, code=code))
        return super().add_view(request, *args, **kwargs)

    def get_object(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        if row := super().get_object(request, *args, **kwargs):
            enter(request, row.kb)
        return row

    def get_preserved_filters(self, request: Any) -> str:
        """After saving a row that was opened by a link, go back to its own knowledge base's list."""
        preserved: str = super().get_preserved_filters(request)
        return preserved or (f"_changelist_filters=kb%3D{request.kb.code}" if hasattr(request, "kb") else "")

    def delete_model(self, request: HttpRequest, obj: Any) -> None:
        self.delete_queryset(request, self.model.objects.filter(pk=obj.pk))
