"""Where a knowledge base stands, its history, and the worker's progress."""

from django.core.paginator import Paginator
from django.db.models import Q
from django.http import HttpResponse
from django.shortcuts import render

from kb import jobs
from kb.case_sets import visible_cases
from kb.contrasts import kept_impact
from kb.models import Job, KnowledgeBase
from kb.status import status_of
from kb.validations import version_of
from kb.views.base import Request, Waiting, kb_page, page


@kb_page("kb.view_knowledgebase")
def overview(request: Request, kb: KnowledgeBase) -> HttpResponse:
    return page(request, "kb/overview.html", "Overview", status=status_of(kb, request.user))


@kb_page("kb.view_knowledgebase")
def history(request: Request, kb: KnowledgeBase) -> HttpResponse:
    changes = kb.changes.filter(Q(case=None) | Q(case__in=visible_cases(request.user).filter(kb=kb)))
    return page(
        request, "kb/history.html", "History", changes=Paginator(changes, 100).get_page(request.GET.get("page"))
    )


@kb_page("kb.view_knowledgebase")
def progress(request: Request, kb: KnowledgeBase, kind: str, number: int) -> HttpResponse:
    """Polled by a waiting page, which reloads when the job is gone. A post tries a failed job again."""
    if request.method == "POST" and kind in jobs.WORK and jobs.pending(kb, kind, number):
        jobs.request(kb, kind, number=number)
    if job := jobs.pending(kb, kind, number):
        return render(request, "kb/parts/progress.html", {"kb": kb, "job": job})
    return HttpResponse(headers={"HX-Refresh": "true"})


@kb_page("kb.view_knowledgebase")
def draft_impact(request: Request, kb: KnowledgeBase) -> HttpResponse:
    impact = kb.live and kept_impact(kb, kb.live)
    if kb.live and not impact:
        raise Waiting(Job.Kind.VALIDATE, 0 if version_of(kb, kb.live).stored() else kb.live.number)
    return render(
        request,
        "kb/parts/impact.html",
        {"impact": impact, "before": f"Live ({kb.live})".lower().capitalize(), "after": "Draft"},
    )
