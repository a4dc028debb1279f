"""The timeline, and taking, reviewing, publishing and restoring snapshots."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from inference.errors import Refusal
from kb.actions import publishing, restoring
from kb.actions.snapshots import take_snapshot
from kb.models import KnowledgeBase, Publication, Review
from kb.status import status_of
from kb.views.base import Request, download, kb_page, page, refusals_as_messages


@kb_page("kb.view_snapshot")
def timeline(request: Request, kb: KnowledgeBase) -> HttpResponse:
    status = status_of(kb, request.user)
    reviews = dict(Review.objects.filter(snapshot__kb=kb).order_by("pk").values_list("snapshot", "state"))
    rows = [
        (snapshot, status.summaries.get(snapshot.number), reviews.get(snapshot.pk)) for snapshot in kb.snapshots.all()
    ]
    publications = list(
        Publication.objects.filter(snapshot__kb=kb).select_related("snapshot").defer("snapshot__document")
    )
    log = list(zip(publications, [None, *publications], strict=False))
    return page(request, "kb/snapshots/timeline.html", "Snapshots", status=status, rows=rows, log=log)


@require_POST
@kb_page("kb.add_snapshot")
def take(request: Request, kb: KnowledgeBase) -> HttpResponse:
    with refusals_as_messages(request):
        return redirect(take_snapshot(kb, user=request.user, note=request.POST.get("note", "")))
    return redirect(kb)


@require_POST
@kb_page("kb.add_snapshot")
def review(request: Request, kb: KnowledgeBase, number: int) -> HttpResponse:
    snapshot, note = get_object_or_404(kb.snapshots, number=number), request.POST.get("note", "")
    with refusals_as_messages(request):
        if "request" in request.POST:
            publishing.request_review(snapshot, user=request.user, note=note)
        else:
            publishing.answer_review(snapshot, user=request.user, approved="approve" in request.POST, note=note)
    return redirect(snapshot)


@kb_page("kb.publish")
def publish(request: Request, kb: KnowledgeBase, number: int) -> HttpResponse:
    snapshot, problems = get_object_or_404(kb.snapshots, number=number), []
    if request.method == "POST":
        try:
            replaces = int(seen) if (seen := request.POST.get("replaces", "")).isdecimal() else None
            publishing.publish(snapshot, user=request.user, waiver=request.POST.get("waiver", ""), replaces=replaces)
            messages.success(request, f"{snapshot} is live.")
            return redirect(snapshot)
        except Refusal as refusal:
            problems = refusal.problems
    context = {"snapshot": snapshot, "ready": publishing.readiness(snapshot), "problems": problems}
    return page(request, "kb/snapshots/publish.html", f"Publish {str(snapshot).lower()}", **context)


@require_POST
@kb_page("kb.change_edit")
def restore(request: Request, kb: KnowledgeBase, number: int) -> HttpResponse:
    snapshot = get_object_or_404(kb.snapshots, number=number)
    with refusals_as_messages(request):
        saved = restoring.restore(snapshot, user=request.user)
        messages.success(request, f"{snapshot} is now the draft. What it replaced is in {str(saved).lower()}.")
    return redirect(kb)


@kb_page("kb.view_snapshot")
def document(request: Request, kb: KnowledgeBase, number: int) -> HttpResponse:
    snapshot = get_object_or_404(kb.snapshots, number=number)
    return download(snapshot.document, f"{kb.code}-{number}.json", "application/json")
