"""Cases to and from rows, for django-import-export."""

from collections.abc import Sequence
from operator import attrgetter
from typing import Any

from django.db.models import Count, Min, QuerySet
from import_export.fields import Field
from import_export.resources import ModelResource
from tablib import Dataset

from inference.vocabulary import Vocabulary
from kb.databases import insert_rows
from kb.files.columns import OUTCOME, PATIENT_OF, export_start
from kb.files.diagnosis_cells import diagnoses_cell
from kb.models import Case

CONTENT = ["patient", "answers", "diagnoses", "for_prevalence", "outcomes", "digest"]


class CaseResource(ModelResource):
    """A case is one record, however many findings it has. Reading a whole column at a time is
    many times faster than a widget for each cell, so rows arrive here already read."""

    case_id = Field(attribute="case_id")

    class Meta:
        model = Case
        fields = ["case_id"]
        import_id_fields = ["case_id"]
        use_bulk = True
        batch_size = 1000
        skip_diff = True

    def store(self, cases: Sequence[Case]) -> None:
        dataset = Dataset(*((case.case_id, case) for case in cases), headers=["case_id", "case"])
        self.import_data(dataset, raise_errors=True)

    def get_or_init_instance(self, instance_loader: Any, row: dict[str, Any]) -> tuple[Case, bool]:
        # New and changed cases alike go through `bulk_create`, which is the faster way to update too.
        return row["case"], True

    def import_instance(self, instance: Case, row: dict[str, Any], **kwargs: Any) -> None:
        """The row's case is complete."""

    def bulk_create(self, *args: Any, **kwargs: Any) -> None:
        fields = [field for field in Case._meta.concrete_fields if not field.primary_key]
        rows = map(attrgetter(*(field.attname for field in fields)), self.create_instances)
        updates = ", ".join(f"{name} = excluded.{name}" for name in CONTENT)
        insert_rows(fields, rows, ending=f"ON CONFLICT (kb_id, case_id) DO UPDATE SET {updates}")
        self.create_instances.clear()


class CaseExport(ModelResource):
    """Cases in the layout of the case file."""

    class Meta:
        model = Case
        fields = ["case_id"]
        chunk_size = 2000

    def __init__(self, vocabulary: Vocabulary, cases: QuerySet[Case]) -> None:
        super().__init__()
        self.vocabulary, self.cases = vocabulary, cases
        self.findings = [finding.code for finding in vocabulary.shown_findings]
        # The hash of a record number could be traced back to it, so a patient goes by one of their cases.
        patients = cases.exclude(patient=None).order_by().values("patient").annotate(one=Min("case_id"), n=Count("pk"))
        self.patients = {row["patient"]: PATIENT_OF + row["one"] for row in patients.filter(n__gt=1)}
        self.outcomes = sorted(
            {name for row in cases.exclude(outcomes={}).values_list("outcomes", flat=True) for name in row}
        )

    def get_queryset(self) -> QuerySet[Case]:
        return self.cases

    def get_export_headers(self, selected_fields: Any = None) -> list[str]:
        return [
            *export_start(with_patients=bool(self.patients)),
            *self.findings,
            *(OUTCOME + o for o in self.outcomes),
        ]

    def export_resource(self, instance: Case, selected_fields: Any = None, **kwargs: Any) -> list[object]:
        known = self.vocabulary.diagnosis_by_code
        diagnoses = instance.diagnoses and {code: sure for code, sure in instance.diagnoses.items() if code in known}
        answers = [instance.answers.get(code, "") for code in self.findings]
        return [
            instance.case_id,
            *([self.patients.get(instance.patient, "")] if self.patients else []),
            instance.case_set,
            "yes" if instance.for_prevalence else "no",
            diagnoses_cell(diagnoses),
            *(int(a) if isinstance(a, float) and a.is_integer() and abs(a) < 1e15 else a for a in answers),
            *(instance.outcomes.get(name, "") for name in self.outcomes),
        ]
