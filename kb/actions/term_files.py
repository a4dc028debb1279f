"""Importing findings, answers and diagnoses, and overrides, rules and reported figures."""

from collections import Counter
from dataclasses import replace

from django.db import transaction
from tablib import Dataset

from inference.authored import Authored
from inference.edits import Edit
from inference.errors import Refusal, refuse_any
from inference.vocabulary import folded
from kb.actions.importing import Imported
from kb.actions.vocabulary import curating
from kb.actions.writing import editing, store_edits
from kb.files.columns import read_ids
from kb.files.edit_files import read_edits
from kb.files.resources import KbResource
from kb.files.table import read_table
from kb.models import KnowledgeBase
from kb.proposals import Proposal
from kb.roles import Actor, name_of


@transaction.atomic
def import_terms(
    resource: KbResource, data: bytes, name: str, *, user: Actor, sheet: str = "", dry_run: bool = False
) -> Imported:
    known = {folded(header): header for header in resource.get_export_headers()}
    table = read_table(data, name, known, sheet)
    problems = table.unknown_headers(known.values())
    if not (code_header := next((header for header in table.columns if folded(header) == "code"), "")):
        raise Refusal(*problems, "The file has no column “code”.")
    # An answer's code is its own only within its finding.
    owners = next((cells for header, cells in table.columns.items() if folded(header) == "finding"), [""] * len(table))
    keys = [
        f"{owner} {code}".strip() if code else ""
        for owner, code in zip(owners, table.columns[code_header], strict=True)
    ]
    read_ids(replace(table, columns={code_header: keys}), code_header, problems)
    refuse_any(problems)
    dataset = Dataset(*zip(*table.columns.values(), strict=True), headers=[known[folded(h)] for h in table.columns])
    with curating(resource.kb, user, f"kb.change_{resource._meta.model._meta.model_name}", f"Imported from {name}."):
        result = resource.import_data(dataset)
        for row in result.invalid_rows:
            problems += [table.problem(f, row.number - 1, " ".join(errors)) for f, errors in row.error_dict.items()]
        problems += [f"Row {table.rows[number - 1]}: {errors[0].error}" for number, errors in result.row_errors()]
        refuse_any(problems + [str(error.error) for error in result.base_errors])
    transaction.set_rollback(dry_run)
    totals = Counter(result.totals)
    return Imported(new=totals["new"], changed=totals["update"], same=totals["skip"])


@transaction.atomic
def import_edits(
    kb: KnowledgeBase, what: str, data: bytes, name: str, *, user: Actor, sheet: str = "", dry_run: bool = False
) -> Imported:
    """The history names who imported them; each keeps the author that the file gives."""
    with editing(kb, user, "kb.change_edit", f"Imported from {name}.") as draft:
        read = read_edits(data, name, what, draft.vocabulary, sheet)
        edits = [_signed(edit, draft, name_of(user), f"Imported from {name}.") for edit in read]
        store_edits(kb, draft, Proposal(edits).applied_to(draft))
    transaction.set_rollback(dry_run)
    new, same = sum(e.key not in draft.edits for e in edits), sum(draft.edits.get(e.key) == e for e in edits)
    return Imported(new=new, changed=len(edits) - new - same, same=same)


def _signed(edit: Edit, draft: Authored, author: str, reason: str) -> Edit:
    """A row that changes nothing keeps the author and reason that it has."""
    if old := draft.edits.get(edit.key):
        as_before = replace(edit, author=edit.author or old.author, reason=edit.reason or old.reason)
        if as_before == old:
            return old
    return replace(edit, author=edit.author or author, reason=edit.reason or reason)
