"""Taking back an import of cases."""

import json
from collections.abc import Sequence

from inference.arrays import blocks
from inference.errors import Refusal, quoted
from inference.vocabulary import Vocabulary
from kb.actions.vocabulary import curating
from kb.actions.writing import cases_changed
from kb.case_sets import CHUNK
from kb.draft import authored_of
from kb.files.case_resources import CONTENT, CaseResource
from kb.files.merging import stored_cases
from kb.models import Answer, Case, KnowledgeBase, Undo
from kb.roles import Actor


def keep_undo(kb: KnowledgeBase, name: str, due: Sequence[Case], before: Vocabulary, was_exclusive: bool) -> None:
    """Call it just before the cases are stored. Only the latest import can be undone."""
    old = filter(None, stored_cases(kb, [case.case_id for case in due]))
    content = {
        "ids": [case.case_id for case in due],
        "old": [{name: getattr(case, name) for name in ("case_id", "case_set", *CONTENT)} for case in old],
        "findings": list(kb.findings.exclude(code__in=before.finding_by_code).values_list("pk", flat=True)),
        "diagnoses": list(kb.diagnoses.exclude(code__in=before.diagnosis_by_code).values_list("pk", flat=True)),
        "answers": [
            pk
            for pk, finding, code in Answer.objects.filter(finding__kb=kb).values_list("pk", "finding__code", "code")
            if finding in before.finding_by_code and code not in before.finding(finding).answer_by_code
        ],
        "settings": {"exclusive": was_exclusive, "import_choices": kb.import_choices},
    }
    Undo.objects.update_or_create(kb=kb, defaults={"name": name, "content": json.dumps(content).encode()})


def undo_import(kb: KnowledgeBase, *, user: Actor) -> str:
    """The cases, and the vocabulary that came with them. Snapshots stay. Gives the file's name."""
    with curating(kb, user, "kb.add_case", "An import was undone."):
        if (undo := Undo.objects.filter(kb=kb).first()) is None:
            raise Refusal("There is no import to undo. Only the latest can be, and only until a case changes.")
        content = json.loads(undo.content)
        new = sorted(set(content["ids"]) - {row["case_id"] for row in content["old"]})
        for block in blocks(len(new), CHUNK):
            Case.objects.filter(kb=kb, case_id__in=new[block]).only("pk").delete()
        CaseResource().store([Case(kb=kb, **row) for row in content["old"]])
        for rows, kind in ((kb.findings, "findings"), (kb.diagnoses, "diagnoses"), (Answer.objects, "answers")):
            rows.filter(pk__in=content[kind]).delete()
        if orphans := authored_of(kb).orphans():
            raise Refusal(
                f"An edit needs what the import brought: {quoted(' '.join(orphans[0].key))}. Revert it first."
            )
        kb.exclusive, kb.import_choices = content["settings"]["exclusive"], content["settings"]["import_choices"]
        kb.save()
        cases_changed(kb, user, f"Cases from {undo.name}", after="import undone")
    return undo.name
