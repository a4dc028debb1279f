"""Where a knowledge base stands, and what to do next."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from django.urls import reverse

from evaluation.differences import Difference, differences
from inference.authored import Authored
from kb.case_sets import case_sets
from kb.draft import authored_of
from kb.evaluations import current_evaluations
from kb.learning import current_learning
from kb.models import Feedback, KnowledgeBase, Review, Snapshot
from kb.models.cases import HELD_OUT, LEARNING
from kb.snapshots import knowledge_of


@dataclass(frozen=True)
class Step:
    text: str
    action: str
    link: str
    permission: str


class Status:
    def __init__(self, kb: KnowledgeBase, user: Any) -> None:
        self.kb, self.user = kb, user
        self.sizes = {name: cases.size for name, cases in case_sets(kb).items()}
        self.summaries = {number: row.summary for number, row in current_evaluations(kb).items()}
        self.newest: Snapshot | None = kb.snapshots.first()

    @cached_property
    def draft(self) -> Authored:
        return authored_of(self.kb)

    @property
    def live_summary(self) -> dict[str, Any] | None:
        return self.summaries.get(self.kb.live.number) if self.kb.live else None

    @property
    def trends(self) -> dict[str, dict[int, float]]:
        scored = {number: report for number, report in self.summaries.items() if report["cases"]}
        measures = {"Log loss": "log_loss", "Calibration gap": "calibration_gap"} if scored else {}
        return {title: {number: report[key] for number, report in scored.items()} for title, key in measures.items()}

    @cached_property
    def unsaved(self) -> list[Difference]:
        """How the draft differs from the newest snapshot."""
        return differences(knowledge_of(self.newest).authored, self.draft) if self.newest else []

    @cached_property
    def relearned(self) -> bool:
        learning = current_learning(self.kb, self.draft)
        return self.newest is not None and (learning is None or learning.pk != self.newest.learning_id)

    @cached_property
    def next_step(self) -> Step:
        kb, newest = self.kb, self.newest

        def page(name: str, *more: str) -> str:
            return reverse(f"kb:{name}", args=[kb.code, *more])

        if not self.sizes[LEARNING] and not kb.inherited_id:
            return Step("There are no cases to learn from yet.", "Import cases", page("import", "cases"), "kb.add_case")
        if Feedback.objects.filter(snapshot__kb=kb).exists():
            return Step("A clinician thinks that a result looks wrong.", "Read why", page("feedback"), "kb.view_edit")
        if waiting := kb.snapshots.filter(reviews__state=Review.State.OPEN).first():
            return Step(
                f"{waiting} is waiting for a review.", "Review it", waiting.get_absolute_url(), "kb.add_snapshot"
            )
        if newest is None or self.unsaved or self.relearned:
            text = "The draft has changed since the last snapshot." if newest else "The draft has not been scored yet."
            return Step(text, "Take a snapshot", page("overview") + "#snapshot", "kb.add_snapshot")
        if kb.live_id != newest.pk:
            return Step(f"{newest} is not live.", "See its result", newest.get_absolute_url(), "kb.view_snapshot")
        if not self.sizes[HELD_OUT]:
            return Step("No held-out cases have tested it.", "Import cases", page("import", "cases"), "kb.add_case")
        return Step("The live snapshot is up to date.", "Review the weights", page("weights"), "kb.view_edit")

    @property
    def may_take_step(self) -> bool:
        return bool(self.user.has_perm(self.next_step.permission))
