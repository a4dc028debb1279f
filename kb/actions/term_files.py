"""Importing findings and diagnoses."""

from collections import Counter

from django.db import transaction
from tablib import Dataset

from inference.errors import Refusal, quoted, refuse_any, suggestion
from inference.vocabulary import folded
from kb.actions.cases import Imported
from kb.actions.vocabulary import curating
from kb.files.columns import read_ids
from kb.files.resources import KbResource
from kb.files.table import read_table
from kb.roles import Actor


@transaction.atomic
def import_terms(
    resource: KbResource, data: bytes, name: str, *, user: Actor, sheet: str = "", dry_run: bool = False
) -> Imported:
    known = {folded(header): header for header in resource.get_export_headers()}
    table = read_table(data, name, known, sheet)
    problems = [
        f"The column {quoted(header)} is not known.{suggestion(header, known.values())}"
        for header in table.columns
        if folded(header) not in known
    ]
    if not (code_header := next((header for header in table.columns if folded(header) == "code"), "")):
        raise Refusal(*problems, "The file has no column “code”.")
    read_ids(table, code_header, problems)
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
