"""Knowledge bases to start from. Each is loaded through the same actions that people use."""

import tomllib
from pathlib import Path

from django.db import transaction

from kb.actions.cases import import_cases
from kb.actions.publishing import publish
from kb.actions.snapshots import take_snapshot
from kb.actions.term_files import import_terms
from kb.actions.vocabulary import create_kb
from kb.evaluations import bring_up_to_date
from kb.files.case_file import Choices
from kb.files.resources import DiagnosisResource, FindingResource
from kb.models import KnowledgeBase

EXAMPLES = ("coronary", "dermatology")


@transaction.atomic
def load_example(name: str) -> None:
    folder = Path(__file__).parent / name
    about = tomllib.loads((folder / "about.toml").read_text(encoding="utf-8"))
    kb = create_kb(KnowledgeBase(code=name, **about), user=None)
    for file, resource in (("findings.csv", FindingResource), ("diagnoses.csv", DiagnosisResource)):
        import_terms(resource(kb), (folder / file).read_bytes(), file, user=None)
    import_cases(
        kb, (folder / "cases.csv").read_bytes(), "cases.csv", user=None, choices=Choices(exclusive=kb.exclusive)
    )
    snapshot = take_snapshot(kb, user=None, note="Weights learned from the example's cases.")
    bring_up_to_date(kb)
    publish(snapshot, user=None)
