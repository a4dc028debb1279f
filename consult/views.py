"""The consult page. Answers are only ever posted, and are stored only when the clinician sends them on."""

import math
import threading
from typing import Any

from django.conf import settings
from django.http import HttpResponse, JsonResponse, QueryDict
from django.utils.csp import CSP
from django.views.decorators.cache import never_cache
from django.views.decorators.csp import csp_override
from django.views.decorators.http import require_POST

from consult.consultation import consultation
from consult.panel import note, panel
from consult.source import Consultable, Source, consultable, source_of
from inference.arrays import Floats
from inference.entered import read_patient
from inference.errors import Refusal
from inference.normals import normal_text
from inference.vocabulary import Finding, Vocabulary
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


def _read(snapshot: Consultable, posted: QueryDict) -> tuple[Floats, dict[str, str]]:
    given = {name.removeprefix(PREFIX): value for name, value in posted.items() if name.startswith(PREFIX) and value}
    return read_patient(snapshot.knowledge.vocabulary, given)


def _answers(vocabulary: Vocabulary, patient: Floats) -> list[tuple[Finding, float]]:
    """Those that were given, in examination order."""
    values = patient[0].tolist()
    pairs = ((finding, values[vocabulary.finding_by_code[finding.code]]) for finding in vocabulary.shown_findings)
    return [(finding, value) for finding, value in pairs if not math.isnan(value)]


def _result(snapshot: Consultable, source: Source, patient: Floats, posted: QueryDict) -> dict[str, Any]:
    vocabulary, pages = source.knowledge.vocabulary, source.knowledge.authored.pages
    focus = posted.get("focus", "") if posted.get("focus") in vocabulary.diagnosis_by_code else ""
    found = consultation(source, patient, focus, rest_not_asked=bool(posted.get("rest_not_asked")))
    running = [one for one in found.diagnoses if not one.excluded_by]
    return {
        "snapshot": snapshot,
        "result": found,
        "running": running,
        "first": running[:SHOWN],
        "dangerous": [one for one in running[SHOWN:] if one.dangerous],
        "rest": [one for one in running[SHOWN:] if not one.dangerous],
        "tests": found.focus.tests[:MOST_TESTS_SHOWN],
        "page": next((page for page in pages if page.diagnosis == found.focus.diagnosis), None),
        "answers": [f"{finding}: {finding.describe(value)}" for finding, value in _answers(vocabulary, patient)],
    }


@csp_override(settings.SECURE_CSP | {"script-src": [CSP.SELF]})
@kb_page("kb.consult")
def consult(request: Request, kb: KnowledgeBase) -> HttpResponse:
    if kb.live is None:
        return page(request, "consult/unpublished.html", "Consult")
    snapshot = consultable(kb.code, kb.live.number, request.user)
    authored = snapshot.knowledge.authored
    pages = {page.finding: page for page in authored.pages}
    asked = {
        name: [(finding, normal_text(finding), pages.get(finding.code)) for finding in findings]
        for name, findings in sections(authored.vocabulary).items()
    }
    context = _result(snapshot, source_of(snapshot), _read(snapshot, QueryDict())[0], QueryDict())
    shown = {"sections": asked, "has_pages": bool(pages), "panel": panel(context), "result": context["result"]}
    return page(request, "consult/page.html", "Consult", **shown)


@require_POST
@never_cache
def result(request: Request, code: str, number: int) -> HttpResponse:
    """A page keeps the snapshot that it opened with, so publishing never changes a consultation half-way."""
    require(request.user, "kb.consult")
    snapshot = consultable(code, number, request.user)
    source, (patient, problems) = source_of(snapshot), _read(snapshot, request.POST)
    with _one_at_a_time:
        html = "" if problems else panel(_result(snapshot, source, patient, request.POST))
    return JsonResponse({"problems": problems, "html": html})


@require_POST
@kb_page("kb.consult")
def feedback(request: Request, kb: KnowledgeBase, number: int) -> HttpResponse:
    snapshot = consultable(kb.code, number, request.user)
    patient, problems = _read(snapshot, request.POST)
    try:
        if problems:
            raise Refusal("Correct the marked answers first.")
        shown = note(_result(snapshot, source_of(snapshot), patient, request.POST))
        answers = {f.code: f.stored(v) for f, v in _answers(snapshot.knowledge.vocabulary, patient)}
        comment = request.POST.get("comment", "")
        send_feedback(kb.snapshots.get(number=number), user=request.user, comment=comment, answers=answers, note=shown)
    except Refusal as refusal:
        return JsonResponse({"sent": False, "message": str(refusal)})
    return JsonResponse({"sent": True, "message": "Sent to the curators, with the answers."})
