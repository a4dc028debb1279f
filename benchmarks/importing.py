"""Importing simulated cases, beside a stock django-import-export resource with a field for each finding."""

import tracemalloc
from typing import Any

import tablib
from django.db import connection, models
from import_export.resources import modelresource_factory

from benchmarks.case_sets import CaseSet, as_case_file, simulated
from benchmarks.installation import administrator, seconds
from kb.actions.importing import import_cases
from kb.files.choices import Choices
from kb.models import KnowledgeBase

FINDINGS = 75


def stock_resource(case_set: CaseSet) -> Any:
    fields: dict[str, Any] = {name: models.CharField(max_length=200) for name in ("diagnoses", "split")}
    fields["case_id"] = models.CharField(max_length=200, unique=True)
    for finding in case_set.vocabulary.findings:
        fields[finding.code] = models.FloatField(null=True) if finding.is_number else models.CharField(max_length=20)
    model = type(
        "WideCase", (models.Model,), {"__module__": __name__, "Meta": type("Meta", (), {"app_label": "kb"}), **fields}
    )
    with connection.schema_editor() as editor:
        editor.create_model(model)
    return modelresource_factory(model, meta_options={"import_id_fields": ["case_id"]})()


def main(seed: int) -> None:
    administrator()
    print("| Cases | Seconds | Peak memory, MB | Stock resource, seconds |\n|--:|--:|--:|--:|")
    for cases in (10_000, 30_000, 100_000):
        case_set = simulated(cases, FINDINGS, seed=seed)
        data = as_case_file(case_set, cases * 2 // 3)

        def ours(code: str, data: bytes = data) -> None:
            import_cases(
                KnowledgeBase(code=code, name=code), data, "cases.csv", user=None, choices=Choices(create=True)
            )

        def stock(case_set: CaseSet = case_set, data: bytes = data) -> None:
            stock_resource(case_set).import_data(tablib.Dataset().load(data.decode(), "csv"), raise_errors=True)

        own, theirs = seconds(lambda: ours(f"timed-{cases}")), f"{seconds(stock):.1f}" if cases == 10_000 else ""  # noqa: B023
        tracemalloc.start()
        ours(f"traced-{cases}")
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        print(f"| {cases:,} | {own:.1f} | {peak / 1e6:.0f} | {theirs} |", flush=True)
