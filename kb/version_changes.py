"""What changed from one snapshot to another, and what each expert edit alone contributed."""

from dataclasses import dataclass

import numpy as np

from evaluation import comparison
from evaluation.differences import Difference, differences
from evaluation.impact import Baseline
from inference.errors import Refusal
from kb.models import Snapshot
from kb.proposals import Proposal
from kb.snapshots import knowledge_of


@dataclass(frozen=True)
class VersionChanges:
    edits: list[Difference]
    vocabulary: list[Difference]
    settings: list[Difference]
    cases: str

    @property
    def listed(self) -> list[Difference]:
        return [*self.edits, *self.vocabulary, *self.settings]


def version_changes(before: Snapshot, after: Snapshot) -> VersionChanges:
    found = differences(knowledge_of(before).authored, knowledge_of(after).authored)
    edits, vocabulary, settings = ([d for d in found if d.kind == kind] for kind in ("edit", "vocabulary", "settings"))
    return VersionChanges(edits, vocabulary, settings, _case_changes(before, after))


def _case_changes(before: Snapshot, after: Snapshot) -> str:
    if before.learning.cases_fingerprint == after.learning.cases_fingerprint:
        return ""
    old, new = (np.frombuffer(snapshot.learning.case_keys, "<i8") for snapshot in (before, after))
    added, removed = len(np.setdiff1d(new, old)), len(np.setdiff1d(old, new))
    if not added and not removed:
        return "Some learning cases were corrected."
    return f"{added:,} learning cases were added and {removed:,} removed, which makes {len(new):,}."


def contribution(change: Difference, baseline: Baseline) -> comparison.Difference | None:
    """The version against itself with this one edit undone. None if the vocabulary no longer allows that."""
    undoing = Proposal([change.old] if change.old else [], [change.new.key] if change.new else [])
    try:
        return baseline.impact(undoing.applied_to(baseline.authored)).difference.reversed()
    except Refusal:
        return None
