"""What the user says about a case file. The admin and the command line say the same things."""

from dataclasses import dataclass, field, replace
from typing import Any, Literal

from inference.vocabulary import folded
from kb.files.diagnosis_cells import EmptyMeans

EVERY_COLUMN = "*"
FINDING = "finding:"  # before a code: the column is that finding
NEW_KINDS = ("yes_no", "choice", "number")
COLUMN_ROLES = {
    "ignored": "Ignored",
    "case_id": "The case's id",
    "patient_id": "The patient's id",
    "diagnoses": "Diagnoses",
    "diagnosis": "One diagnosis: yes, no or possible",
    "split": "Learning or held-out",
    "for_prevalence": "For prevalence",
    "outcome": "An outcome",
    "yes_no": "A new yes/no finding",
    "choice": "A new choice",
    "number": "A new number",
}


@dataclass(frozen=True, kw_only=True)
class Choices:
    """Headers and cells are matched ignoring case and spacing."""

    create: bool = False
    exclusive: bool | None = None
    sheet: str = ""
    is_whole: bool = False  # nothing remembered is to be added, and headers that the file lacks are no mistake
    empty_means: EmptyMeans = ""
    unticked: Literal["", "no", "blank"] = ""
    commas: bool = False  # they separate diagnoses too
    columns: dict[str, str] = field(default_factory=dict)  # header: role
    blanks: dict[str, list[str]] = field(default_factory=dict)  # header: codes that stand for "not asked"
    spellings: dict[str, dict[str, str]] = field(default_factory=dict)  # header: what each text counts as
    boxes: list[str] = field(default_factory=list)  # headers, folded, that were found to be tick boxes

    @property
    def headers_named(self) -> list[str]:
        return [] if self.is_whole else [*self.columns, *self.blanks, *self.spellings]

    def remembered(self) -> dict[str, Any]:
        """What will hold for next month's file too."""
        kept = {name: getattr(self, name) for name in ("empty_means", "unticked", "commas", "boxes")}
        tables = {name: _by_folded(getattr(self, name)) for name in ("columns", "blanks", "spellings")}
        tables["columns"] = {header: role for header, role in tables["columns"].items() if role not in NEW_KINDS}
        return kept | tables

    def over(self, remembered: dict[str, Any]) -> Choices:
        """These choices, and the remembered ones wherever these are silent."""
        merged: dict[str, Any] = {}
        remembered = {"boxes": remembered.get("boxes", [])} if self.is_whole else remembered
        for name, old in (Choices().remembered() | remembered).items():
            own = getattr(self, name)
            merged[name] = old | _by_folded(own) if isinstance(own, dict) else own or old
        for header, codes in remembered.get("blanks", {}).items():
            merged["blanks"][header] = list(dict.fromkeys([*codes, *merged["blanks"][header]]))
        for header, spellings in remembered.get("spellings", {}).items():
            merged["spellings"][header] = spellings | merged["spellings"][header]
        return replace(self, **merged)


def _by_folded(table: dict[str, Any]) -> dict[str, Any]:
    return {folded(header): value for header, value in table.items()}
