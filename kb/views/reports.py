"""A snapshot's report: as a page, as one file to keep, and as tables."""

from pathlib import Path
from typing import Any

from django.contrib.staticfiles import finders
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.template.loader import render_to_string

from evaluation import report_tables
from evaluation.blanks import SHARES
from evaluation.differences import described
from evaluation.prevalence_tables import prevalence_layout, prevalence_part, prevalence_tables
from evaluation.tables import paper_tables
from evaluation.verdict import verdict
from inference.knowledge import Knowledge
from kb import jobs
from kb.actions.cases import note_held_out_access
from kb.evaluations import compare_evaluations, current_evaluations, scored_sets
from kb.files.writing import CONTENT_TYPES, file_bytes
from kb.models import Evaluation, Job, KnowledgeBase, Snapshot
from kb.models.cases import HELD_OUT
from kb.snapshots import knowledge_of
from kb.version_changes import version_changes
from kb.views.base import Request, Waiting, download, kb_page, page

MOST_CONFUSIONS_SHOWN = 12


class ChosenSet:
    """The set of cases that a page was asked to show its scores on."""

    def __init__(self, request: Request, kb: KnowledgeBase) -> None:
        self.kb, self.name, self.among = kb, request.GET.get("set", HELD_OUT), scored_sets(kb)
        if self.name not in self.among:
            raise Http404

    def evaluations(self, *snapshots: Snapshot) -> list[Evaluation]:
        current = current_evaluations(self.kb, self.name, self.among)
        if any(snapshot.number not in current for snapshot in snapshots):
            raise Waiting(Job.Kind.EVALUATE)
        return [current[snapshot.number] for snapshot in snapshots]


def _laid_out(report: dict[str, Any], knowledge: Knowledge, by: str) -> dict[str, Any]:
    context, vocabulary = {"report": report, "verdict": verdict(report, knowledge.vocabulary)}, knowledge.vocabulary
    if not report["cases"]:
        return context
    findings = [finding for finding in vocabulary.shown_findings if finding.code == by] or vocabulary.shown_findings[:2]
    return context | {
        "scores": report_tables.scores_table(report, vocabulary),
        "methods": report_tables.methods_table(report),
        "confusions": report_tables.confusions_table(report, vocabulary, MOST_CONFUSIONS_SHOWN),
        "subgroups": [report_tables.subgroup_table(report, knowledge, finding) for finding in findings],
        "paper_tables": paper_tables(report, vocabulary),
        "prevalence": prevalence_layout(report, vocabulary),
        "shares": {name: report["methods"][report["method"]][str(share)] for share, name in SHARES.items()},
        "details": [(diagnosis, report["diagnoses"][diagnosis.code]) for diagnosis in vocabulary.shown_diagnoses],
    }


@kb_page("kb.view_snapshot")
def report(request: Request, kb: KnowledgeBase, number: int) -> HttpResponse:
    snapshot, earlier = get_object_or_404(kb.snapshots, number=number), kb.snapshots.filter(number__lt=number).first()
    knowledge, chosen = knowledge_of(snapshot), ChosenSet(request, kb)
    context: dict[str, Any] = {"snapshot": snapshot, "earlier": earlier, "knowledge": knowledge}
    context |= {"case_set": chosen.name, "sets": chosen.among, "review": snapshot.reviews.first()}
    if earlier:
        context["changes"] = version_changes(earlier, snapshot)
    try:
        own, *others = chosen.evaluations(snapshot, *filter(None, [earlier]))
        context |= _laid_out(own.report, knowledge, request.GET.get("by", ""))
        context["comparison"] = compare_evaluations(others[0], own) if others else None
    except Waiting:
        context |= {"job": jobs.awaited(kb, Job.Kind.EVALUATE), "out_of_date": snapshot.evaluations.exists()}
    return page(request, "kb/snapshots/page.html", str(snapshot), **context)


def _asked_for(request: Request, kb: KnowledgeBase, number: int) -> tuple[Snapshot, Evaluation]:
    snapshot = get_object_or_404(kb.snapshots, number=number)
    return snapshot, ChosenSet(request, kb).evaluations(snapshot)[0]


@kb_page("kb.view_snapshot")
def diagnosis_charts(request: Request, kb: KnowledgeBase, number: int, diagnosis: str) -> HttpResponse:
    snapshot, evaluation = _asked_for(request, kb, number)
    vocabulary, figures = knowledge_of(snapshot).vocabulary, evaluation.report
    if diagnosis not in vocabulary.diagnosis_by_code:
        raise Http404
    context = {
        "of": request.GET.get("of", "curves"),
        "detail": figures["cases"] and figures["diagnoses"][diagnosis],
        "part": prevalence_part(figures, vocabulary.diagnosis(diagnosis)),
    }
    return render(request, "kb/snapshots/diagnosis_charts.html", context)


@kb_page("kb.view_snapshot")
def report_file(request: Request, kb: KnowledgeBase, number: int) -> HttpResponse:
    snapshot, evaluation = _asked_for(request, kb, number)
    knowledge, figures = knowledge_of(snapshot), evaluation.report
    authored = knowledge.authored
    context = _laid_out(figures, knowledge, request.GET.get("by", "")) | {
        "kb": kb,
        "snapshot": snapshot,
        "knowledge": knowledge,
        "case_set": evaluation.case_set,
        "edits": [
            (edit, *described(edit, authored))
            for edit in authored.edits.values()
            if edit.kind not in ("checks", "pages")
        ],
        "blanks": report_tables.blanks_table(figures, knowledge) if figures["cases"] else None,
        "style": Path(str(finders.find("kb/site.css"))).read_text(encoding="utf-8"),
        "is_file": True,
    }
    return download(
        render_to_string("kb/snapshots/file.html", context),
        f"{kb.code}-{number}-report.html",
        "text/html; charset=utf-8",
    )


@kb_page("kb.view_snapshot")
def tables(request: Request, kb: KnowledgeBase, number: int) -> HttpResponse:
    snapshot, evaluation = _asked_for(request, kb, number)
    figures, knowledge = evaluation.report, knowledge_of(snapshot)
    cases = f"{figures['cases']} {'simulated ' * figures['simulated']}{evaluation.case_set} cases"
    rows = [[f"{kb}, {str(snapshot).lower()}, on {cases}"]]
    every = report_tables.every_table(figures, knowledge) if figures["cases"] else ()
    for table in (*every, *prevalence_tables(figures, knowledge.vocabulary)):
        rows += [[], [table.title], table.full_headers, *table.rows]
    return download(file_bytes(rows, "csv"), f"{kb.code}-{number}-tables.csv", CONTENT_TYPES["csv"])


@kb_page("kb.open_held_out")
def predictions(request: Request, kb: KnowledgeBase, number: int) -> HttpResponse:
    snapshot, evaluation = _asked_for(request, kb, number)
    note_held_out_access(kb, request.user, f"The {evaluation.case_set} predictions of {str(snapshot).lower()}")
    made = evaluation.opened_predictions
    header = ["case_id", *made.diagnoses, *(f"observed:{code}" for code in made.diagnoses)]
    rows = ([i, *p, *y] for i, p, y in zip(made.ids, made.predicted.tolist(), made.truth.tolist(), strict=True))
    name = f"{kb.code}-{number}-{'simulated-' * evaluation.summary['simulated']}predictions.csv"
    return download(file_bytes([header, *rows], "csv"), name, CONTENT_TYPES["csv"])
