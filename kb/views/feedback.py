"""What clinicians have sent to the curators."""

from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from kb.actions.feedback import close_feedback
from kb.models import Feedback, KnowledgeBase
from kb.views.base import Request, kb_page, page


@kb_page("kb.view_edit")
def inbox(request: Request, kb: KnowledgeBase) -> HttpResponse:
    sent = Feedback.objects.filter(snapshot__kb=kb)
    return page(request, "kb/feedback.html", "Feedback", sent=Paginator(sent, 50).get_page(request.GET.get("page")))


@require_POST
@kb_page("kb.change_edit")
def close(request: Request, kb: KnowledgeBase, pk: int) -> HttpResponse:
    close_feedback(get_object_or_404(Feedback, snapshot__kb=kb, pk=pk), user=request.user)
    return redirect("kb:feedback", kb.code)
