"""What in the draft deserves a second look."""

from django.http import HttpResponse

from evaluation.review import review
from kb.models import KnowledgeBase
from kb.views.base import Request, kb_page, learned_draft, page, ready_baseline


@kb_page("kb.view_edit")
def review_list(request: Request, kb: KnowledgeBase) -> HttpResponse:
    knowledge, baseline = learned_draft(kb), ready_baseline(kb)
    return page(
        request, "kb/review.html", "Review", topics=review(knowledge, baseline.known, baseline.validation.cases.truth)
    )
