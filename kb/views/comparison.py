"""Any two snapshots: from the verdict down to the edit and the patient."""

from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from evaluation.comparison import moved_most
from evaluation.patient import side_by_side
from inference.cases import answer_array
from kb.actions.cases import note_held_out_access
from kb.case_sets import visible_cases
from kb.contrasts import kept_parts, want_parts
from kb.evaluations import compare_evaluations
from kb.files.diagnosis_cells import diagnoses_cell
from kb.models import Job, KnowledgeBase, Snapshot
from kb.models.cases import LEARNING
from kb.roles import require
from kb.snapshots import knowledge_of
from kb.version_changes import version_changes
from kb.views.base import Request, Waiting, kb_page, page
from kb.views.reports import ChosenSet

MOST_PATIENTS = 15


def _pair(kb: KnowledgeBase, a: int, b: int) -> tuple[Snapshot, Snapshot]:
    return get_object_or_404(kb.snapshots, number=a), get_object_or_404(kb.snapshots, number=b)


@kb_page("kb.compare")
def choose(request: Request, kb: KnowledgeBase) -> HttpResponse:
    a, b = (request.GET.get(side, "") for side in "ab")
    if not (a.isdecimal() and b.isdecimal()):
        raise Http404
    return redirect("kb:compare", kb.code, int(a), int(b))


@kb_page("kb.compare")
def compare(request: Request, kb: KnowledgeBase, a: int, b: int) -> HttpResponse:
    (before, after), chosen = _pair(kb, a, b), ChosenSet(request, kb)
    (old, new), vocabulary = chosen.evaluations(before, after), knowledge_of(after).vocabulary
    comparison = compare_evaluations(old, new, by_diagnosis=True)
    moves = moved_most(old.opened_predictions, new.opened_predictions, MOST_PATIENTS)
    openable = visible_cases(request.user).filter(kb=kb, case_id__in=[move.case_id for move in moves])
    keys = dict(openable.values_list("case_id", "pk"))
    context = {
        "earlier": before,
        "snapshot": after,
        "case_set": chosen.name,
        "sets": chosen.among,
        "comparison": comparison,
        "changes": version_changes(before, after),
        "diagnoses": [(vocabulary.diagnosis(row["diagnosis"]), row) for row in comparison.get("diagnoses", [])],
        "moves": [(move, vocabulary.diagnosis(move.diagnosis), keys.get(move.case_id)) for move in moves],
    }
    return page(request, "kb/compare/page.html", f"{after} against {str(before).lower()}", **context)


@kb_page("kb.compare")
def edits(request: Request, kb: KnowledgeBase, a: int, b: int) -> HttpResponse:
    before, after = _pair(kb, a, b)
    if (parts := kept_parts(before, after)) is None:
        want_parts(before, after)
        raise Waiting(Job.Kind.VALIDATE, b)
    rows = list(zip(version_changes(before, after).edits, parts.each, strict=True))
    response = render(request, "kb/compare/edits.html", {"rows": rows, "cases": parts.cases, "snapshot": after})
    response["HX-Retarget"] = "#edits"  # in place of the plain list too, which stood still above the progress bar
    return response


@kb_page("kb.compare")
def patient(request: Request, kb: KnowledgeBase, a: int, b: int, pk: int) -> HttpResponse:
    (before, after), case = _pair(kb, a, b), get_object_or_404(kb.cases, pk=pk)
    require(request.user, "kb.view_case")
    if case.case_set != LEARNING:
        note_held_out_access(kb, request.user, f"Case {case}", case)
    old, new = knowledge_of(before), knowledge_of(after)
    by_code = [
        dict(zip(k.vocabulary.diagnosis_by_code, k.predict(answer_array(k.vocabulary, [case.answers]))[0], strict=True))
        for k in (old, new)
    ]
    rows = [(d, by_code[0][d.code], by_code[1][d.code]) for d in new.vocabulary.diagnoses if d.code in by_code[0]]
    if not rows:
        raise Http404
    rows.sort(key=lambda row: -abs(row[2] - row[1]))
    shown = next((row[0] for row in rows if row[0].code == request.GET.get("diagnosis")), rows[0][0])
    context = {"earlier": before, "snapshot": after, "case": case, "had": diagnoses_cell(case.diagnoses), "rows": rows}
    parts = side_by_side(old, new, case.answers, shown.code)
    return page(request, "kb/compare/patient.html", f"Case {case}", shown=shown, parts=parts, **context)
