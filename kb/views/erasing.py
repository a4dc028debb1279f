"""Erasing a patient's case."""

from django.http import HttpResponse
from django.shortcuts import get_object_or_404

from kb.actions.backups import backups_holding
from kb.actions.erasing import erase_cases, feedback_about
from kb.case_sets import visible_cases
from kb.models import Feedback, KnowledgeBase
from kb.views.base import Request, kb_page, page, refusals_as_messages


@kb_page("kb.delete_case")
def erase(request: Request, kb: KnowledgeBase, pk: int) -> HttpResponse:
    case = get_object_or_404(visible_cases(request.user), kb=kb, pk=pk)
    if request.method == "POST":
        ticked = [int(key) for key in request.POST.getlist("feedback") if key.isdecimal()]
        with refusals_as_messages(request):
            # Shown at once, since a message would be kept in the session.
            done, *left = erase_cases(kb, [case.case_id], user=request.user, feedback=ticked)
            return page(request, "kb/erased.html", "Erased", done=done, left=left)
    sure, unsure = feedback_about(kb, [case])
    context = {"case": case, "sent": Feedback.objects.filter(snapshot__kb=kb), "sure": sure, "unsure": unsure}
    return page(request, "kb/erase.html", "Erase a case", backups=backups_holding(kb, [case.case_id]), **context)
