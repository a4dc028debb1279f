"""The sidebar: the pages of the knowledge base in hand, and then the installation's."""

from typing import Any

from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import escape

from kb.models import KnowledgeBase


def enter(request: HttpRequest, kb: KnowledgeBase) -> KnowledgeBase:
    """Mark the request as being about this knowledge base."""
    request.kb = kb  # type: ignore[attr-defined]
    return kb


def list_url(kb: KnowledgeBase, model: str) -> str:
    return f"{reverse(f'admin:kb_{model}_changelist')}?kb={kb.code}"


def _pages(kb: KnowledgeBase) -> list[tuple[str, str, str, str]]:
    def page(name: str) -> str:
        return reverse(f"kb:{name}", args=[kb.code])

    return [
        ("Overview", "dashboard", page("overview"), "kb.view_knowledgebase"),
        ("Consult", "stethoscope", reverse("consult:page", args=[kb.code]), "kb.consult"),
        ("Snapshots", "photo_camera", page("snapshots"), "kb.view_snapshot"),
        ("Findings", "checklist", list_url(kb, "finding"), "kb.view_finding"),
        ("Diagnoses", "clinical_notes", list_url(kb, "diagnosis"), "kb.view_diagnosis"),
        ("Cases", "groups", list_url(kb, "case"), "kb.view_case"),
        ("Weights", "balance", page("weights"), "kb.view_edit"),
        ("Literature", "library_books", page("literature"), "kb.view_edit"),
        ("Rules", "rule", page("rules"), "kb.view_edit"),
        ("Derived and criteria", "function", page("derived"), "kb.view_edit"),
        ("Checks", "fact_check", page("checks"), "kb.view_edit"),
        ("Review", "troubleshoot", page("review"), "kb.view_edit"),
        ("Reference pages", "menu_book", page("pages"), "kb.view_edit"),
        ("Outcome curves", "timeline", page("outcomes"), "kb.view_edit"),
        ("Feedback", "feedback", page("feedback"), "kb.view_edit"),
        ("History", "history", page("history"), "kb.view_knowledgebase"),
        ("Settings", "tune", reverse("admin:kb_knowledgebase_change", args=[kb.pk]), "kb.change_knowledgebase"),
    ]


def sidebar(request: HttpRequest) -> list[dict[str, Any]]:
    curates = request.user.has_perm("kb.view_knowledgebase")
    home = reverse("admin:index" if curates else "consult:index")
    general = [
        ("Knowledge bases", "home", home, "kb.consult"),
        ("API tokens", "key", reverse("tokens"), "kb.consult"),
        ("People", "person", reverse("admin:auth_user_changelist"), "auth.view_user"),
    ]
    kb = getattr(request, "kb", None)
    groups = [("", general), *([(kb.name, _pages(kb))] if kb else [])]
    paths = [link.partition("?")[0] for _, pages in groups for _, _, link, _ in pages]
    here = max((path for path in paths if request.path.startswith(path)), key=len, default="")
    return [
        {
            "title": title,
            "items": [
                {"title": escape(name), "icon": icon, "link": link, "active": link.partition("?")[0] == here}
                for name, icon, link, permission in pages
                if request.user.has_perm(permission)
            ],
        }
        for title, pages in groups
    ]
