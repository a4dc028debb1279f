from django.utils import timezone

from kb import evaluations, jobs
from kb.actions.erasing import erase_cases
from kb.actions.snapshots import take_snapshot
from kb.models import Job
from tests.site.helpers import work


def test_a_snapshot_is_evaluated_without_being_asked_and_the_look_is_counted(clinic):
    snapshot = take_snapshot(clinic, user=None)
    assert not snapshot.evaluations.exists()
    work()
    clinic.refresh_from_db()
    assert snapshot.evaluations.get().report["cases"] > 0
    assert (clinic.held_out_looks, Job.objects.count()) == (1, 0)


def test_a_job_is_taken_up_again_only_once_its_worker_is_silent(clinic):
    Job.objects.update(state=Job.State.RUNNING, heartbeat=timezone.now())
    assert not jobs.run_next()
    Job.objects.update(heartbeat=timezone.now() - 2 * jobs.ABANDONED_AFTER)
    work()
    assert clinic.learnings.exists()


def test_a_job_that_keeps_killing_its_worker_fails_and_says_so(clinic, visitor):
    long_ago = timezone.now() - 2 * jobs.ABANDONED_AFTER
    Job.objects.update(state=Job.State.RUNNING, heartbeat=long_ago, attempts=jobs.MOST_ATTEMPTS)
    work()
    assert "Its worker stopped 3 times" in visitor("Expert").get("/kb/clinic/weights/").text


def test_a_failed_evaluation_shows_why_and_can_be_tried_again(clinic, visitor, monkeypatch):
    address, expert = take_snapshot(clinic, user=None).get_absolute_url(), visitor("Expert")
    with monkeypatch.context() as patch:
        patch.setattr(evaluations, "evaluate", lambda *_: 1 / 0)
        work()
    assert "Evaluating failed: division by zero" in expert.get(address).text
    expert.post("/kb/clinic/progress/evaluate/0/")
    work()
    assert "Calibration gap" in expert.get(address).text


def test_predictions_for_a_case_that_was_erased_meanwhile_are_not_stored(clinic, monkeypatch):
    snapshot, evaluate = take_snapshot(clinic, user=None), evaluations.evaluate
    erased = clinic.cases.filter(case_set="held-out")[0].case_id

    def erasing_meanwhile(*arguments):
        erase_cases(clinic, [erased], user=None)
        return evaluate(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(evaluations, "evaluate", erasing_meanwhile)
        jobs.run_next()
    assert not snapshot.evaluations.exists()
    work()
    assert erased not in snapshot.evaluations.get().opened_predictions.ids
