"""Derived findings and criteria sets."""

from dataclasses import replace
from typing import Any, cast, get_args

import numpy as np
from django.contrib import messages
from django.http import Http404, HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from evaluation.criteria import criteria_accuracy
from evaluation.differences import override_subject
from evaluation.impact import Baseline
from inference.errors import Refusal
from inference.expressions import YesNo
from inference.grammar import parse_formula
from inference.vocabulary import Finding, Kind, Vocabulary, folded
from kb.actions.derived import save_derived, with_derived
from kb.actions.edits import stamp
from kb.draft import authored_of
from kb.files.guessing import code_from
from kb.models import KnowledgeBase
from kb.points_table import PointsTable
from kb.views.base import Request, kb_page, mistake_in, page, ready_baseline
from kb.views.edit_forms import not_saved


def _opened(vocabulary: Vocabulary, code: str) -> Finding:
    if not code:
        return Finding(code="", order=max((finding.order for finding in vocabulary.findings), default=0) + 10)
    if code not in vocabulary.finding_by_code or not vocabulary.finding(code).formula:
        raise Http404
    return vocabulary.finding(code)


def _typed(old: Finding, data: QueryDict, vocabulary: Vocabulary) -> tuple[Finding, PointsTable | None]:
    text: dict[str, Any] = {
        name: data.get(name, "").strip() for name in ("name", "formula", "help_text", "criteria_for")
    }
    kind = cast(Kind, data["kind"]) if data.get("kind") in get_args(Kind) else "yes_no"
    ticks: dict[str, Any] = {name: name in data for name in ("replaces_parts", "also_asked")}
    finding = replace(old, kind=kind, answers=old.answers if old.kind == kind else (), **text, **ticks)
    finding = replace(
        finding,
        code=old.code or code_from(f"{finding.name} ", set(map(folded, vocabulary.finding_by_code))),
        unit=data.get("unit", "")[:40],
    )
    if "needed" not in data:
        return finding, None
    rows = zip(*(data.getlist(name) for name in ("points", "condition", "group")), strict=False)
    return finding, PointsTable(data.get("entry", ""), data.get("needed", ""), tuple(rows))


def _on_cases(finding: Finding, baseline: Baseline) -> dict[str, Any]:
    """The formula reads only findings that the draft already has, so the draft's cases serve."""
    vocabulary = baseline.authored.vocabulary
    formula = parse_formula(finding, vocabulary)
    if finding in vocabulary.findings and not finding.also_asked:
        values = baseline.known[baseline.scored, vocabulary.finding_by_code[finding.code]]
    else:
        values = formula.values(baseline.known)[baseline.scored]
    known = values[~np.isnan(values)]
    result: dict[str, Any] = {
        "finding": finding,
        "sentence": formula.sentence(),
        "known": len(known),
        "cases": len(values),
    }
    if finding.criteria_for:
        truth = baseline.truth[:, vocabulary.diagnosis_by_code[finding.criteria_for]]
        result |= {
            "diagnosis": vocabulary.diagnosis(finding.criteria_for),
            "accuracy": criteria_accuracy(values, truth),
        }
    elif finding.is_number and len(known):
        quantiles = zip(("lowest", "median", "highest"), np.quantile(known, [0, 0.5, 1]), strict=True)
        result["spread"] = [(name, f"{value:.4g}") for name, value in quantiles]
    else:
        result["spread"] = [(a, f"{(known == finding.answer_by_code[a.code]).sum():,}") for a in finding.shown_answers]
    return result


@kb_page("kb.view_edit")
def listing(request: Request, kb: KnowledgeBase) -> HttpResponse:
    baseline = ready_baseline(kb)
    derived = [
        _on_cases(finding, baseline) for finding in baseline.authored.vocabulary.shown_findings if finding.formula
    ]
    return page(request, "kb/derived/list.html", "Derived findings and criteria", derived=derived)


@kb_page("kb.change_finding")
def edit(request: Request, kb: KnowledgeBase, finding: str = "") -> HttpResponse:
    vocabulary = authored_of(kb).vocabulary
    shown = old = _opened(vocabulary, finding)
    context: dict[str, Any] = {"seen": stamp(old), "diagnoses": vocabulary.shown_diagnoses, "code": finding}
    table = PointsTable(rows=(("", "", ""),) * 4) if "criteria" in request.GET else None
    if request.method == "POST":
        shown, table = _typed(old, request.POST, vocabulary)
        seen = request.POST.get("seen", "")
        try:
            if not 0 < len(shown.name) <= 200 or not (table or shown.formula):
                raise Refusal("Give it a formula, and a name of up to 200 characters.")
            saved = replace(shown, formula=table.formula(vocabulary)) if table else shown
            save_derived(kb, saved, user=request.user, reason=request.POST.get("reason", ""), seen=seen.split())
            messages.success(request, f"{saved} is in the draft.")
            return redirect("kb:derived", kb.code)
        except Refusal as refusal:
            context |= not_saved(refusal, seen)
    elif old.criteria_for and isinstance(formula := parse_formula(old, vocabulary), YesNo):
        table = PointsTable.of(formula.condition)
    context |= {"finding": shown, "table": table, "findings": vocabulary.shown_findings}
    context["stored"] = kb.findings.filter(code=finding).first()
    title = str(old) if finding else "New criteria set" if table else "New derived finding"
    return page(request, "kb/derived/edit.html", title, **context)


@require_POST
@kb_page("kb.change_finding")
def preview(request: Request, kb: KnowledgeBase) -> HttpResponse:
    draft, context = authored_of(kb), dict[str, Any]()
    finding, table = _typed(_opened(draft.vocabulary, request.POST.get("code", "")), request.POST, draft.vocabulary)
    try:
        if table and any(text.strip() for _, text, _ in table.rows):
            finding = replace(finding, formula=table.formula(draft.vocabulary))
        if finding.formula:
            vocabulary = with_derived(draft.vocabulary, finding)
            parse_formula(finding := vocabulary.finding(finding.code), vocabulary)
            (edited := replace(draft, vocabulary=vocabulary)).check()
            own = next(one for one in edited.derivations.derived if vocabulary.findings[one.column] == finding)
            context["replaced"] = replaced = [vocabulary.findings[at] for at in own.parts if finding.replaces_parts]
            context["muted"] = [
                override_subject(o, vocabulary) for o in draft.overrides if vocabulary.finding(o.finding) in replaced
            ]
            context["item"] = _on_cases(finding, ready_baseline(kb))
    except Refusal as refusal:
        context = mistake_in(finding.formula, refusal)
    return render(request, "kb/derived/preview.html", context)
