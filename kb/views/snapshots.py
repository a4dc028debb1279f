"""Taking, reading and publishing snapshots."""

from typing import Any

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from evaluation.blanks import SHARES
from evaluation.differences import differences
from evaluation.tables import methods_table, paper_tables
from kb import jobs
from kb.actions import snapshots as actions
from kb.evaluations import compare_evaluations, current_evaluations, scored_sets
from kb.models import Job, KnowledgeBase
from kb.models.cases import HELD_OUT
from kb.snapshots import knowledge_of
from kb.status import Status
from kb.views.base import Request, download, kb_page, page, refusals_as_messages


@kb_page("kb.view_snapshot")
def timeline(request: Request, kb: KnowledgeBase) -> HttpResponse:
    status = Status(kb, request.user)
    rows = [(snapshot, status.reports.get(snapshot.number)) for snapshot in kb.snapshots.all()]
    return page(request, "kb/snapshots.html", "Snapshots", status=status, rows=rows)


@require_POST
@kb_page("kb.add_snapshot")
def take(request: Request, kb: KnowledgeBase) -> HttpResponse:
    with refusals_as_messages(request):
        return redirect(actions.take_snapshot(kb, user=request.user, note=request.POST.get("note", "")))
    return redirect(kb)


@kb_page("kb.view_snapshot")
def report(request: Request, kb: KnowledgeBase, number: int) -> HttpResponse:
    snapshot, earlier = get_object_or_404(kb.snapshots, number=number), kb.snapshots.filter(number__lt=number).first()
    case_set, sets = request.GET.get("set", HELD_OUT), scored_sets(kb)
    if case_set not in sets:
        raise Http404
    knowledge, evaluations = knowledge_of(snapshot), current_evaluations(kb, case_set)
    context: dict[str, Any] = {
        "snapshot": snapshot,
        "earlier": earlier,
        "knowledge": knowledge,
        "case_set": case_set,
        "sets": sets,
    }
    if earlier:
        context["differences"] = differences(knowledge_of(earlier).authored, knowledge.authored)
    if number not in evaluations or (earlier and earlier.number not in evaluations):
        context |= {"job": jobs.awaited(kb, Job.Kind.EVALUATE), "out_of_date": snapshot.evaluations.exists()}
    else:
        figures = context["report"] = evaluations[number].report
        if figures["cases"]:
            context["methods"] = methods_table(figures)
            context["shares"] = {name: figures["methods"][figures["method"]][str(s)] for s, name in SHARES.items()}
            context["tables"] = paper_tables(figures, {d.code: str(d) for d in knowledge.vocabulary.diagnoses})
        if earlier:
            context["comparison"] = compare_evaluations(evaluations[earlier.number], evaluations[number])
    return page(request, "kb/snapshot.html", str(snapshot), **context)


@require_POST
@kb_page("kb.publish")
def publish(request: Request, kb: KnowledgeBase, number: int) -> HttpResponse:
    snapshot = get_object_or_404(kb.snapshots, number=number)
    with refusals_as_messages(request):
        actions.publish(snapshot, user=request.user)
        messages.success(request, f"{snapshot} is live.")
    return redirect(snapshot)


@kb_page("kb.view_snapshot")
def document(request: Request, kb: KnowledgeBase, number: int) -> HttpResponse:
    snapshot = get_object_or_404(kb.snapshots, number=number)
    return download(snapshot.document, f"{kb.code}-{number}.json", "application/json")
