"""Rules: the list, and an editor that shows what a rule would do before it is saved."""

from typing import Any

import numpy as np
from django.contrib import messages
from django.http import HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from evaluation.impact import Baseline
from evaluation.rule_trials import behaviour
from inference.conditions import word
from inference.errors import Refusal
from inference.grammar import parse_rule
from inference.rules import Rule
from inference.vocabulary import Vocabulary
from kb.actions.edits import save_edits, stamp
from kb.draft import authored_of
from kb.files.writing import CONTENT_TYPES, file_bytes
from kb.models import KnowledgeBase
from kb.proposals import rule_proposal
from kb.views.base import Request, download, kb_page, mistake_in, page, ready_baseline
from kb.views.edit_forms import not_saved
from kb.warming import warm_previews

MOST_CASES_LISTED = 200


def _typed(data: QueryDict) -> dict[str, Any]:
    return {name: data.get(name, "") for name in ("text", "replaced", "reason", "source", "seen")}


def builder_choices(vocabulary: Vocabulary) -> dict[str, Any]:
    """What the drop-downs offer, each with its spelling in a rule."""
    return {
        "findings": [
            {
                "word": word(finding.code),
                "name": f"{finding} ({finding.unit})" if finding.unit else str(finding),
                "answers": [[word(answer.code), str(answer)] for answer in finding.shown_answers],
            }
            for finding in vocabulary.shown_findings
        ],
        "diagnoses": [[word(diagnosis.code), str(diagnosis)] for diagnosis in vocabulary.shown_diagnoses],
    }


@kb_page("kb.view_edit")
def rules(request: Request, kb: KnowledgeBase) -> HttpResponse:
    draft, typed = authored_of(kb), _typed(request.POST)
    if request.method == "POST":
        try:
            proposal = rule_proposal(draft, typed["text"], typed["replaced"])
            save_edits(
                kb,
                proposal,
                user=request.user,
                reason=typed["reason"],
                source=typed["source"],
                seen=typed["seen"].split(),
            )
            messages.success(request, "The rule is in the draft.")
            return redirect("kb:rules", kb.code)
        except Refusal as refusal:
            typed |= not_saved(refusal, typed["seen"])
    elif old := next((rule for rule in draft.rules if rule.text == request.GET.get("edit")), None):
        typed = {"text": old.text, "replaced": old.text, "reason": old.reason, "source": old.source, "seen": stamp(old)}
    rows, choices = list(zip(draft.rules, draft.parsed_rules, strict=True)), builder_choices(draft.vocabulary)
    return page(request, "kb/rules/page.html", "Rules", rows=rows, typed=typed, choices=choices)


@require_POST
@kb_page("kb.change_edit")
def preview(request: Request, kb: KnowledgeBase) -> HttpResponse:
    draft, typed, context = authored_of(kb), _typed(request.POST), dict[str, Any](kb=kb)
    try:
        if typed["text"].strip():
            edited = rule_proposal(draft, typed["text"], typed["replaced"]).applied_to(draft)
            rule, baseline = parse_rule(typed["text"], draft.vocabulary), ready_baseline(kb)
            total, (headers, *cases) = _confirmed_exclusions(rule, baseline, MOST_CASES_LISTED)
            context |= {"rule": rule, "behaviour": behaviour(rule, draft.vocabulary), "impact": baseline.impact(edited)}
            context |= {
                "fires": int(rule.fires(baseline.known).sum()),
                "total": total,
                "headers": headers,
                "cases": cases,
            }
        else:
            warm_previews(kb)
    except Refusal as refusal:
        context |= mistake_in(typed["text"], refusal)
    return render(request, "kb/rules/preview.html", context)


@kb_page("kb.change_edit")
def excluded_cases(request: Request, kb: KnowledgeBase) -> HttpResponse:
    try:
        rule = parse_rule(request.GET.get("text", ""), authored_of(kb).vocabulary)
    except Refusal:
        return redirect("kb:rules", kb.code)
    _, rows = _confirmed_exclusions(rule, ready_baseline(kb))
    return download(file_bytes(rows, "csv"), f"{kb.code}-excluded.csv", CONTENT_TYPES["csv"])


def _confirmed_exclusions(rule: Rule, baseline: Baseline, most: int | None = None) -> tuple[int, list[list[str]]]:
    """How many learning cases had the diagnosis that the rule would exclude, and a table of what it read in them."""
    cases, known = baseline.validation.cases, baseline.known
    rows = np.flatnonzero(rule.fires(known) & (cases.truth[:, rule.column] == 1)) if rule.excludes else np.empty(0, int)
    asked = {test.column: test.finding for test in rule.condition.tests()}
    table = [["Case", *map(str, asked.values())]]
    for row in rows[:most].tolist():
        answers = ("not asked" if np.isnan(known[row, at]) else f.describe(known[row, at]) for at, f in asked.items())
        table.append([cases.ids[row], *answers])
    return len(rows), table
