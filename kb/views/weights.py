"""The weights: as a heat map, by diagnosis and by finding."""

from django.core.paginator import Paginator
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from evaluation.charts import ratio_curve
from inference.vocabulary import Finding, Vocabulary, number_text
from inference.weights import Weights
from kb.actions.vocabulary import set_bands
from kb.models import KnowledgeBase
from kb.views.base import Request, kb_page, learned_draft, page, refusals_as_messages
from kb.weight_tables import heat_rows, prior_row, weight_rows

MOST_HEAT_CELLS = 8000


def _weighed(vocabulary: Vocabulary) -> list[Finding]:
    return [finding for finding in vocabulary.shown_findings if finding.has_weights]


@kb_page("kb.view_edit")
def heat_map(request: Request, kb: KnowledgeBase) -> HttpResponse:
    weights = Weights(learned_draft(kb))
    vocabulary = weights.knowledge.vocabulary
    findings = Paginator(_weighed(vocabulary), max(MOST_HEAT_CELLS // (4 * len(vocabulary.diagnoses) + 1), 10))
    shown = findings.get_page(request.GET.get("page"))
    priors = [prior_row(weights, diagnosis) for diagnosis in vocabulary.shown_diagnoses]
    groups = heat_rows(weights, list(shown))
    return page(
        request, "kb/weights/heat_map.html", "Weights", weights=weights, priors=priors, groups=groups, shown=shown
    )


@kb_page("kb.view_edit")
def by_diagnosis(request: Request, kb: KnowledgeBase, diagnosis: str) -> HttpResponse:
    weights = Weights(learned_draft(kb))
    vocabulary = weights.knowledge.vocabulary
    if diagnosis not in vocabulary.diagnosis_by_code:
        raise Http404
    shown = vocabulary.diagnosis(diagnosis)
    groups = [(finding, weight_rows(weights, finding, shown)) for finding in _weighed(vocabulary)]
    context = {"weights": weights, "diagnosis": shown, "prior": prior_row(weights, shown), "groups": groups}
    return page(request, "kb/weights/diagnosis.html", f"Weights for {shown}", **context)


@kb_page("kb.view_edit")
def by_finding(request: Request, kb: KnowledgeBase, finding: str) -> HttpResponse:
    weights, row = Weights(learned_draft(kb)), get_object_or_404(kb.findings, code=finding)
    knowledge = weights.knowledge
    if not (shown := knowledge.vocabulary.finding(finding)).has_weights:
        return redirect("kb:derived", kb.code, finding)
    diagnoses = knowledge.vocabulary.shown_diagnoses
    context = {
        "weights": weights,
        "finding": shown,
        "stored": row,
        "groups": [(diagnosis, weight_rows(weights, shown, diagnosis)) for diagnosis in diagnoses],
        "switch": knowledge.authored.edits.get(("switches", finding, "")),
    }
    if shown.is_number:
        context["edges"] = "; ".join(map(number_text, weights.counts.grid.cuts[finding]))
        context["curves"] = [(diagnosis, ratio_curve(knowledge, shown, diagnosis)) for diagnosis in diagnoses]
    return page(request, "kb/weights/finding.html", f"Weights of {shown}", **context)


@require_POST
@kb_page("kb.change_finding")
def bands(request: Request, kb: KnowledgeBase, finding: str) -> HttpResponse:
    get_object_or_404(kb.findings, code=finding, kind="number")
    with refusals_as_messages(request):
        edges = "" if "automatic" in request.POST else request.POST.get("edges", "")
        set_bands(kb, finding, edges, user=request.user, seen=request.POST.get("seen", ""))
    return redirect("kb:finding_weights", kb.code, finding)
