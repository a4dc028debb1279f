"""A clinician's "this looks wrong", and a curator's dealing with it."""

from inference.cases import StoredAnswers
from inference.errors import Refusal
from kb.actions.writing import record, writing
from kb.models import Feedback, Snapshot
from kb.roles import Actor, name_of

LONGEST_COMMENT = 5000


def send_feedback(snapshot: Snapshot, *, user: Actor, comment: str, answers: StoredAnswers, note: str) -> None:
    if not 0 < len(comment.strip()) <= LONGEST_COMMENT:
        raise Refusal(f"Say what looks wrong, in up to {LONGEST_COMMENT:,} characters.")
    with writing(snapshot.kb, user, "kb.consult"):
        snapshot.feedback.create(author=name_of(user), comment=comment.strip(), answers=answers, note=note)


def close_feedback(feedback: Feedback, *, user: Actor) -> None:
    """The patient's answers go with it."""
    kb = feedback.snapshot.kb
    with writing(kb, user, "kb.change_edit"):
        record(kb, user, "feedback", f"{feedback}, from {feedback.author}", after="dealt with and deleted")
        feedback.delete()
