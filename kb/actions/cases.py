"""Entering, correcting and deleting cases."""

from django.db.models import QuerySet

from inference.cases import DEFINITE
from inference.errors import Refusal, quoted
from kb.actions.writing import cases_changed, record, writing
from kb.files.diagnosis_cells import diagnoses_cell
from kb.models import Case, KnowledgeBase
from kb.models.cases import LEARNING, default_case_set
from kb.roles import Actor, require


def save_case(case: Case, *, user: Actor, reason: str = "") -> None:
    kb = case.kb
    with writing(kb, user, "kb.change_case" if case.pk else "kb.add_case"):
        old = kb.cases.filter(pk=case.pk).first()
        if old is None and kb.cases.filter(case_id=case.case_id).exists():
            raise Refusal(f"There is already a case {quoted(case.case_id)}.")
        case.case_set = case.case_set or (old.case_set if old else default_case_set(case.case_id))
        if old and {old.case_set, case.case_set} != {LEARNING}:
            require(user, "kb.open_held_out")
        if old and old.case_set != case.case_set and not reason.strip():
            raise Refusal("Give a reason for moving the case to another set.")
        if kb.exclusive and list((case.diagnoses or {}).values()).count(DEFINITE) > 1:
            raise Refusal("These diagnoses exclude each other, so only one can be definite.")
        case.save()
        if case.patient is not None:  # a patient's cases change sides together
            kb.cases.filter(patient=case.patient).update(case_set=case.case_set)
        before, after = _facts(old) if old else set(), _facts(case)
        if before != after:
            worded = {"before": ", ".join(sorted(before - after)), "after": ", ".join(sorted(after - before))}
            cases_changed(kb, user, f"Case {case}", case=case, reason=reason, **worded)


def _facts(case: Case) -> set[str]:
    facts = {"split": case.case_set, "for_prevalence": case.for_prevalence, "diagnoses": diagnoses_cell(case.diagnoses)}
    return {f"{name} = {value}" for name, value in (facts | case.answers).items()}


def delete_cases(kb: KnowledgeBase, cases: QuerySet[Case], *, user: Actor) -> None:
    with writing(kb, user, "kb.delete_case"):
        if cases.exclude(case_set=LEARNING).exists():
            require(user, "kb.open_held_out")
        _, deleted = cases.filter(kb=kb).only("pk").delete()
        cases_changed(kb, user, "Cases", after=f"{deleted.get('kb.Case', 0):,} deleted")


def note_held_out_access(kb: KnowledgeBase, user: Actor, what: str, case: Case | None = None) -> None:
    """Call this before showing anything of a single held-out patient."""
    require(user, "kb.view_case")
    require(user, "kb.open_held_out")
    record(kb, user, "access", what, after="opened with held-out access", case=case)
