"""Laying a case file over the cases that are already stored."""

import json
import re
from collections.abc import Iterator

from inference.arrays import blocks
from inference.cases import stable_hash
from inference.errors import Refusal, quoted, refuse_any
from inference.vocabulary import folded
from kb.case_sets import CHUNK
from kb.files.case_file import CaseFile
from kb.files.columns import PATIENT_OF
from kb.models import Case, KnowledgeBase
from kb.models.cases import LEARNING, default_case_set

_MADE_ID = re.compile(r"[0-9a-f]{16}-\d+")


def merged_cases(kb: KnowledgeBase, file: CaseFile, *, with_held_out: bool) -> tuple[list[Case], dict[str, int]]:
    """The file's cases as they would be stored, and the digests of those that already are.

    Without `with_held_out`, stored held-out cases are left out, so that not even a count tells what they hold.
    """
    cases, digests, patients = [], {}, _patient_keys(kb, file)
    # Of a stored case only its digest is kept, since all of them would double the memory.
    laid = [
        (_laid_over(kb, file, at, old, patients[at]), old.digest if old else None)
        for at, old in enumerate(stored_cases(kb, file.ids))
    ]
    problems = _keep_patients_together(kb, file, laid)
    for (case, stored), row, wanted in zip(laid, file.table.rows, file.case_sets, strict=True):
        if wanted and wanted != case.case_set:
            problems.append(
                f"Row {row}: {quoted(case.case_id)} is {wanted} here, but is stored as {case.case_set}. "
                "A file never moves a case to another set."
            )
        if stored is None or case.case_set == LEARNING or with_held_out:
            cases.append(case)
            if stored is not None:
                digests[case.case_id] = stored
    refuse_any(problems)
    if not file.has_ids:
        _refuse_the_same_patients_again(kb, file, [case for case in cases if case.case_id not in digests])
    return cases, digests


def _keep_patients_together(kb: KnowledgeBase, file: CaseFile, laid: list[tuple[Case, int | None]]) -> list[str]:
    """A new case that is given no set joins its patient's others. Gives the rows that would part a patient."""
    known = [at for at, (case, _) in enumerate(laid) if case.patient is not None]
    stored = kb.cases.exclude(patient=None).order_by().values_list("patient", "case_set") if known else ()
    sides, problems = {patient: ("a stored case", side) for patient, side in stored}, []
    for is_free, at in sorted((laid[at][1] is None and not file.case_sets[at], at) for at in known):
        case, row = laid[at][0], file.table.rows[at]
        first, side = sides.setdefault(case.patient, (f"row {row}", case.case_set))
        if is_free:
            case.case_set = side
        elif side != case.case_set:
            problems.append(f"Row {row} and {first} are one patient, who cannot be {case.case_set} and {side}.")
    return problems


def stored_cases(kb: KnowledgeBase, ids: list[str]) -> Iterator[Case | None]:
    for block in blocks(len(ids), CHUNK):
        chunk = ids[block]
        yield from map({case.case_id: case for case in kb.cases.filter(case_id__in=chunk)}.get, chunk)


def _patients_named_by_case(kb: KnowledgeBase, file: CaseFile) -> dict[str, int]:
    """Who an export's names stand for: the patient of the case named or, if that is gone, of a case that bears it."""
    bearers = [
        (name, case_id) for name, case_id in zip(file.patients, file.ids, strict=True) if name.startswith(PATIENT_OF)
    ]
    named = {name: stable_hash("patient", name) for name, _ in bearers}
    pairs = [*bearers, *((name, name.removeprefix(PATIENT_OF)) for name in named)]
    for (name, _), case in zip(pairs, stored_cases(kb, [case_id for _, case_id in pairs]), strict=True):
        if case and case.patient is not None:
            named[name] = case.patient
    return named


def _patient_keys(kb: KnowledgeBase, file: CaseFile) -> list[int | None]:
    """For each row. None where the file does not say whose case it is."""
    named = _patients_named_by_case(kb, file)

    def key(name: str, case_id: str) -> int | None:
        if name in named:
            return named[name]
        return stable_hash("patient", folded(name or case_id)) if name or file.ids_are_patients else None

    return list(map(key, file.patients, file.ids, strict=True))


def _laid_over(kb: KnowledgeBase, file: CaseFile, at: int, old: Case | None, patient: int | None) -> Case:
    """What the file cannot say, such as a diagnosis that the draft has dropped, stays as it is stored."""
    case_id, counted = file.ids[at], file.for_prevalence[at]
    case = Case(kb_id=kb.pk, case_id=case_id, answers=file.answers[at], diagnoses=file.diagnoses[at])
    case.case_set = (
        old.case_set if old else file.case_sets[at] or default_case_set(folded(file.patients[at]) or case_id)
    )
    case.patient = old.patient if old and patient is None else patient
    case.for_prevalence = counted if counted is not None else not old or old.for_prevalence
    case.outcomes = {
        name: value for name, value in ((old.outcomes if old else {}) | file.outcomes[at]).items() if value
    }
    if old:
        case.answers = case.answers | {code: old.answers[code] for code in old.answers.keys() - file.asked}
        if old.diagnoses and case.diagnoses is not None:
            dropped = old.diagnoses.keys() - file.diagnosed
            case.diagnoses = case.diagnoses | {code: old.diagnoses[code] for code in dropped}
    case.digest = case.current_digest()
    return case


def _refuse_the_same_patients_again(kb: KnowledgeBase, file: CaseFile, new: list[Case]) -> None:
    """An id made from a row changes when a column is added or dropped, and its twin could land across the split."""
    rows = kb.cases.order_by().values_list("case_id", "answers", "diagnoses").iterator(CHUNK) if new else ()
    stored = [(answers, diagnoses) for case_id, answers, diagnoses in rows if _MADE_ID.fullmatch(case_id)]
    before, now = set().union(*(answers for answers, _ in stored)), set().union(*(case.answers for case in new))
    shared = sorted(before & now)
    if not shared or (before <= file.asked and now <= before):
        return
    known = {json.dumps([[answers.get(code) for code in shared], made], sort_keys=True) for answers, made in stored}
    twins = sum(
        json.dumps([[c.answers.get(code) for code in shared], c.diagnoses], sort_keys=True) in known for c in new
    )
    if twins > min(len(new), len(stored)) / 2:
        raise Refusal(
            f"{twins:,} rows match stored cases in the columns that they share, but the file has other columns and no "
            "ids, so they would be stored twice. Export the cases to get their ids, or delete the stored ones first."
        )


def stored_values(kb: KnowledgeBase, code: str) -> set[float]:
    rows = kb.cases.order_by().values_list("answers", flat=True).iterator(CHUNK) if kb.pk else ()
    return {answers[code] for answers in rows if isinstance(answers.get(code), float | int)}
