"""The consult page. Answers are only ever posted, and are stored only when the clinician sends them on."""

import threading
from typing import Any

import numpy as np
from csp.decorators import csp_replace
from django.http import HttpResponse, JsonResponse, QueryDict
from django.views.decorators.http import require_POST

from consult.consultation import consultation
from consult.panel import note, panel
from consult.source import Source, consultable, source_of
from inference.arrays import Floats
from inference.entered import read_patient
from inference.errors import Refusal
from inference.normals import normal_text
from kb.actions.feedback import send_feedback
from kb.answer_form import PREFIX, sections
from kb.models import KnowledgeBase
from kb.roles import require
from kb.views.base import Request, kb_page, page

SHOWN = 5
MOST_TESTS_SHOWN = 12
# Threads that compute at once hand Python's own lock to and fro, which makes each answer cost half as much again.
_one_at_a_time = threading.Lock()


def index(request: Request) -> HttpResponse:
    require(request.user, "kb.consult")
    return page(request, "consult/index.html", "Consult", bases=KnowledgeBase.objects.exclude(live=None))


def _read(source: Source, posted: QueryDict) -> tuple[Floats, dict[str, str]]:
    given = {name.removeprefix(PREFIX): value for name, value in posted.items() if name.startswith(PREFIX) and value}
    return read_patient(source.knowledge.vocabulary, given)


def _result(kb: KnowledgeBase, source: Source, patient: Floats, posted: QueryDict) -> dict[str, Any]:
    vocabulary, pages = source.knowledge.vocabulary, source.knowledge.authored.pages
    focus = posted.get("focus", "") if posted.get("focus") in vocabulary.diagnosis_by_code else ""
    found = consultation(source, patient, focus, rest_not_asked=bool(posted.get("rest_not_asked")))
    running = [one for one in found.diagnoses if not one.excluded_by]
    values = ((finding, patient[0, vocabulary.finding_by_code[finding.code]]) for finding in vocabulary.shown_findings)
    return {
        "kb": kb,
        "result": found,
        "running": running,
        "first": running[:SHOWN],
        "dangerous": [one for one in running[SHOWN:] if one.dangerous],
        "rest": [one for one in running[SHOWN:] if not one.dangerous],
        "tests": found.focus.tests[:MOST_TESTS_SHOWN],
        "page": next((page for page in pages if page.diagnosis == found.focus.diagnosis), None),
        "answers": [f"{finding}: {finding.describe(value)}" for finding, value in values if not np.isnan(value)],
        "superseded": kb.live is not None and kb.live.number != source.number,
    }


@csp_replace({"script-src": ["'self'"]})
@kb_page("kb.consult")
def consult(request: Request, kb: KnowledgeBase) -> HttpResponse:
    if kb.live is None:
        return page(request, "consult/unpublished.html", "Consult")
    source = source_of(kb.live)
    authored = source.knowledge.authored
    pages = {page.finding: page for page in authored.pages}
    asked = {
        name: [(finding, normal_text(finding), pages.get(finding.code)) for finding in findings]
        for name, findings in sections(authored.vocabulary).items()
    }
    context = _result(kb, source, _read(source, QueryDict())[0], QueryDict())
    shown = {"sections": asked, "has_pages": bool(pages), "panel": panel(context), "result": context["result"]}
    return page(request, "consult/page.html", "Consult", **shown)


@require_POST
@kb_page("kb.consult")
def result(request: Request, kb: KnowledgeBase, number: int) -> HttpResponse:
    """A page keeps the snapshot that it opened with, so publishing never changes a consultation half-way."""
    source = source_of(consultable(kb, number, request.user))
    patient, problems = _read(source, request.POST)
    with _one_at_a_time:
        html = "" if problems else panel(_result(kb, source, patient, request.POST))
    return JsonResponse({"problems": problems, "html": html})


@require_POST
@kb_page("kb.consult")
def feedback(request: Request, kb: KnowledgeBase, number: int) -> HttpResponse:
    snapshot = consultable(kb, number, request.user)
    source = source_of(snapshot)
    patient, problems = _read(source, request.POST)
    try:
        if problems:
            raise Refusal("Correct the marked answers first.")
        shown = note(_result(kb, source, patient, request.POST))
        answers = {
            f.code: f.stored(v)
            for f, v in zip(source.knowledge.vocabulary.findings, patient[0], strict=True)
            if not np.isnan(v)
        }
        send_feedback(snapshot, user=request.user, comment=request.POST.get("comment", ""), answers=answers, note=shown)
    except Refusal as refusal:
        return JsonResponse({"sent": False, "message": str(refusal)})
    return JsonResponse({"sent": True, "message": "Sent to the curators, with the answers."})
