"""The admin site: one login for every role, and a home page about knowledge bases."""

from typing import Any

from django.http import HttpRequest
from django.shortcuts import redirect
from django.urls import URLPattern, URLResolver
from unfold.sites import UnfoldAdminSite


class Site(UnfoldAdminSite):
    index_title = "Knowledge bases"
    index_template = "kb/home.html"

    def __init__(self, name: str = "admin") -> None:
        from kb.login import LoginForm

        self.login_form = LoginForm
        super().__init__(name)

    def get_urls(self) -> list[URLPattern | URLResolver]:
        """Without those that no page uses, but that would list and look up rows."""
        unused = ("search", "autocomplete", "view_on_site")
        return [url for url in super().get_urls() if getattr(url, "name", "") not in unused]

    def has_permission(self, request: HttpRequest) -> bool:
        """Roles decide what each page allows, so nobody needs Django's staff flag."""
        return request.user.is_active

    def index(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> Any:
        from kb.models import KnowledgeBase
        from kb.status import statuses

        if not request.user.has_perm("kb.view_knowledgebase"):
            return redirect("consult:index")
        context = {"statuses": statuses(KnowledgeBase.objects.with_live(), request.user)}
        return super().index(request, context)

    def app_index(self, request: HttpRequest, app_label: str, extra_context: Any = None) -> Any:
        return redirect("admin:index")
