"""Where a knowledge base stands, and what to do next."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from django.db.models import Exists, F, OuterRef, QuerySet, Subquery
from django.urls import reverse

from evaluation.differences import Difference, differences
from inference.authored import Authored
from kb.case_sets import case_sets_of
from kb.draft import drafts_of, grouped
from kb.learning import fingerprint_of
from kb.models import Case, Evaluation, Feedback, KnowledgeBase, Review, Snapshot
from kb.models.cases import HELD_OUT, LEARNING
from kb.snapshots import knowledge_of


@dataclass(frozen=True)
class Step:
    text: str
    action: str
    link: str
    permission: str


def statuses(bases: QuerySet[KnowledgeBase], user: Any) -> list[Status]:
    """In the same few queries, however many there are."""
    snapshots = Snapshot.objects.filter(kb=OuterRef("pk"))
    kbs = list(
        bases.annotate(
            newest_id=Subquery(snapshots.values("pk")[:1]),
            newest_fingerprint=Subquery(snapshots.values("learning__fingerprint")[:1]),
            in_review=Subquery(snapshots.filter(reviews__state=Review.State.OPEN).values("number")[:1]),
            has_feedback=Exists(Feedback.objects.filter(snapshot__kb=OuterRef("pk"))),
            can_learn=Exists(Case.objects.filter(kb=OuterRef("pk"), case_set=LEARNING, diagnoses__isnull=False)),
        )
    )
    sets, newest = case_sets_of(kbs), Snapshot.objects.in_bulk([kb.newest_id for kb in kbs if kb.newest_id])
    scored = Evaluation.objects.filter(snapshot__kb__in=kbs, case_set=HELD_OUT)
    evaluations = grouped(scored.annotate(kb_id=F("snapshot__kb"), number=F("snapshot__number")))
    found = []
    for kb, draft in zip(kbs, drafts_of(kbs), strict=True):
        own, last = sets[kb.pk], newest.get(kb.newest_id)
        if kb.live:
            kb.live.kb = kb
        if last and kb.inherited_id and not kb.can_learn:
            relearned = last.learning_id != kb.inherited_id
        else:
            relearned = bool(last) and kb.newest_fingerprint != fingerprint_of(draft, own[LEARNING])
        summaries = {e.number: e.summary for e in evaluations[kb.pk] if e.fingerprint == own[HELD_OUT].fingerprint}
        sizes = {name: cases.size for name, cases in own.items()}
        found.append(Status(kb, user, draft, sizes, last, relearned, summaries, kb.in_review, kb.has_feedback))
    return found


def status_of(kb: KnowledgeBase, user: Any) -> Status:
    return statuses(KnowledgeBase.objects.with_live().filter(pk=kb.pk), user)[0]


@dataclass(frozen=True)
class Status:
    kb: KnowledgeBase
    user: Any
    draft: Authored
    sizes: dict[str, int]  # by case set
    newest: Snapshot | None
    relearned: bool  # since the newest snapshot
    summaries: dict[int, dict[str, Any]]  # of the current evaluations, by snapshot number
    in_review: int | None  # a snapshot's number
    has_feedback: bool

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
    def next_step(self) -> Step:
        kb, newest = self.kb, self.newest

        def page(name: str, *more: str | int) -> str:
            return reverse(f"kb:{name}", args=[kb.code, *more])

        if not self.sizes[LEARNING] and not kb.inherited_id:
            return Step("There are no cases to learn from yet.", "Import cases", page("import", "cases"), "kb.add_case")
        if self.has_feedback:
            return Step("A clinician thinks that a result looks wrong.", "Read why", page("feedback"), "kb.view_edit")
        if self.in_review:
            text = f"Snapshot {self.in_review} is waiting for a review."
            return Step(text, "Review it", page("snapshot", self.in_review), "kb.add_snapshot")
        if newest is None or self.unsaved or self.relearned:
            text = "The draft has changed since the last snapshot." if newest else "The draft has not been scored yet."
            return Step(text, "Take a snapshot", page("overview") + "#snapshot", "kb.add_snapshot")
        if kb.live_id != newest.pk:
            return Step(f"{newest} is not live.", "See its result", page("snapshot", newest.number), "kb.view_snapshot")
        if not self.sizes[HELD_OUT]:
            return Step("No held-out cases have tested it.", "Import cases", page("import", "cases"), "kb.add_case")
        return Step("The live snapshot is up to date.", "Review the weights", page("weights"), "kb.view_edit")

    @property
    def may_take_step(self) -> bool:
        return bool(self.user.has_perm(self.next_step.permission))
