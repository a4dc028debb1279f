"""Review, and making a snapshot live."""

from dataclasses import dataclass
from typing import Any

from django.utils import timezone

from evaluation.checks import run_checks
from inference.errors import Refusal, refuse_any
from kb import jobs
from kb.actions.writing import record, writing
from kb.case_sets import case_sets
from kb.evaluations import compare_evaluations, current_evaluations
from kb.models import Job, Review, Snapshot
from kb.models.cases import HELD_OUT
from kb.roles import Actor, name_of
from kb.snapshots import knowledge_of


@dataclass(frozen=True)
class Readiness:
    obstacles: list[str]  # nothing gets past these
    concerns: list[str]  # a written waiver does
    comparison: dict[str, Any] | None  # with the live snapshot
    is_tested: bool


def readiness(snapshot: Snapshot) -> Readiness:
    kb, obstacles, comparison = snapshot.kb, [], None
    concerns = [f"It fails the check “{o.name}”." for o in run_checks(knowledge_of(snapshot)) if not o.passed]
    if (review := snapshot.reviews.first()) and review.state == Review.State.DECLINED:
        concerns.append(f"{review.reviewer} declined it: “{review.answer}”")
    held_out = case_sets(kb)[HELD_OUT]
    evaluations = current_evaluations(kb, HELD_OUT, {HELD_OUT: held_out.fingerprint})
    if held_out.size:
        if waiting := [one for one in (snapshot, kb.live) if one and one.number not in evaluations]:
            obstacles.append(f"{waiting[0]} is still being evaluated on the held-out cases.")
        elif kb.live:
            comparison = compare_evaluations(evaluations[kb.live.number], evaluations[snapshot.number])
            if comparison["verdict"] == "worse":
                concerns.append(f"It is worse than the live snapshot, number {kb.live.number}.")
    # Going back to what clinicians already had must not wait for a colleague.
    is_cleared = snapshot.publications.exists() or snapshot.reviews.filter(state=Review.State.APPROVED).exists()
    if kb.needs_second_person and not is_cleared:
        obstacles.append("This knowledge base needs a second person to approve a snapshot.")
    is_tested = snapshot.number in evaluations and evaluations[snapshot.number].summary["cases"] > 0
    return Readiness(obstacles, concerns, comparison, is_tested)


def publish(snapshot: Snapshot, *, user: Actor, waiver: str = "", replaces: int | None = None) -> None:
    """`replaces` is the number that the author saw live, or 0 for none: a waiver holds against that one only."""
    kb, waiver = snapshot.kb, waiver.strip()
    with writing(kb, user, "kb.publish"):
        if kb.live_id == snapshot.pk:
            return
        if kb.live and replaces not in (None, kb.live.number):
            raise Refusal(f"A colleague has just published {str(kb.live).lower()}. Publish again to replace that one.")
        ready = readiness(snapshot)
        refuse_any(ready.obstacles)
        if ready.concerns and not waiver:
            raise Refusal(*ready.concerns, "To publish it all the same, write a waiver that says why.")
        waiver = " ".join([*ready.concerns, f"Waiver: {waiver}" if ready.concerns else waiver])
        record(kb, user, "publication", "Live snapshot", before=str(kb.live or ""), after=str(snapshot), reason=waiver)
        snapshot.publications.create(author=name_of(user), waiver=waiver)
        snapshot.reviews.filter(state=Review.State.OPEN).delete()
        kb.live = snapshot
        kb.save(update_fields=["live"])
        jobs.request(kb, Job.Kind.VALIDATE)  # for what the draft does against it


def request_review(snapshot: Snapshot, *, user: Actor, note: str = "") -> None:
    with writing(snapshot.kb, user, "kb.add_snapshot"):
        if snapshot.reviews.exclude(state=Review.State.DECLINED).exists():
            raise Refusal(f"A review of {str(snapshot).lower()} has already been requested.")
        snapshot.reviews.create(requester=name_of(user), note=note.strip())
        record(snapshot.kb, user, "review", str(snapshot), after="review requested", reason=note)


def answer_review(snapshot: Snapshot, *, user: Actor, approved: bool, note: str = "") -> None:
    with writing(snapshot.kb, user, "kb.add_snapshot"):
        if (review := snapshot.reviews.filter(state=Review.State.OPEN).first()) is None:
            raise Refusal(f"{snapshot} is not waiting for a review.")
        if approved and name_of(user) in (snapshot.author, review.requester):
            raise Refusal("Whoever took a snapshot, or asked for its review, cannot approve it.")
        if not approved and not note.strip():
            raise Refusal("Say what should change.")
        review.state = Review.State.APPROVED if approved else Review.State.DECLINED
        review.reviewer, review.answer, review.time = name_of(user), note.strip(), timezone.now()
        review.save()
        record(snapshot.kb, user, "review", str(snapshot), after=review.state, reason=note)
