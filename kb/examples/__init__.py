"""Knowledge bases to start from. Each is loaded through the same actions that people use."""

import tomllib
from importlib import import_module
from pathlib import Path
from typing import Any

from django.db import transaction

from inference.edits import EDIT_KINDS, WrittenRule
from kb.actions.edits import save_edits
from kb.actions.importing import import_cases
from kb.actions.publishing import publish
from kb.actions.snapshots import take_snapshot
from kb.actions.term_files import import_terms
from kb.actions.vocabulary import create_kb, curating
from kb.draft import authored_of, vocabulary_of
from kb.evaluations import bring_up_to_date
from kb.files.choices import Choices
from kb.files.edit_files import read_edits
from kb.files.resources import DiagnosisResource, FindingResource
from kb.models import KnowledgeBase
from kb.proposals import Proposal, rule_proposal

EXAMPLES = ("rheumatology", "coronary", "dermatology")
PLAIN_STORY: list[dict[str, Any]] = [{"note": "Weights learned from the example's cases."}]


@transaction.atomic
def load_example(name: str) -> None:
    """docs/examples.md describes the files of an example's folder."""
    folder = Path(__file__).parent / name
    kb = create_kb(KnowledgeBase(code=name, **_read(folder / "about.toml")), user=None)
    # Diagnoses first, since criteria sets name them.
    for file, resource in (("diagnoses.csv", DiagnosisResource), ("findings.csv", FindingResource)):
        import_terms(resource(kb), (folder / file).read_bytes(), file, user=None)
    story = folder / "story.toml"
    for step in _read(story)["snapshots"] if story.exists() else PLAIN_STORY:
        if not step.get("before_cases") and not kb.cases.exists():
            import_cases(kb, _case_file(folder), "cases.csv", user=None, choices=Choices(exclusive=kb.exclusive))
        if "literature" in step:
            path = folder / step["literature"]
            entries = read_edits(path.read_bytes(), path.name, "literature", vocabulary_of(kb))
            save_edits(kb, Proposal(entries), user=None, reason=step["note"])
        if "settings" in step:
            _change_settings(kb, step["settings"], step["note"])
        for change in step.get("changes", ()):
            _save_change(kb, change | (_read(folder / change["file"]) if "file" in change else {}))
        snapshot = take_snapshot(kb, user=None, note=step["note"])
    bring_up_to_date(kb)
    publish(snapshot, user=None)


def _read(path: Path) -> dict[str, Any]:
    return tomllib.loads(path.read_text(encoding="utf-8"))


def _case_file(folder: Path) -> bytes:
    if (folder / "cases.csv").exists():
        return (folder / "cases.csv").read_bytes()
    simulated: bytes = import_module(f"{__name__}.{folder.name}.simulator").case_file()
    return simulated


def _change_settings(kb: KnowledgeBase, settings: dict[str, Any], reason: str) -> None:
    with curating(kb, None, "kb.change_knowledgebase", reason):
        for field, value in settings.items():
            setattr(kb, field, value)
        kb.save(update_fields=list(settings))


def _save_change(kb: KnowledgeBase, change: dict[str, Any]) -> None:
    """Edits that share a reason and a source. Rules are given as text, and the others by their fields."""
    draft = authored_of(kb)
    edits = [edit for text in change.get("rules", ()) for edit in rule_proposal(draft, text).put]
    for name, kind in EDIT_KINDS.items():
        if kind is not WrittenRule:
            edits += [kind(**fields) for fields in change.get(name, ())]
    save_edits(kb, Proposal(edits), user=None, reason=change["reason"], source=change.get("source", ""))
