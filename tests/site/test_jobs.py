from django.utils import timezone

from kb import jobs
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


def test_a_failed_job_shows_why_and_can_be_tried_again(clinic, visitor, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setitem(jobs.WORK, Job.Kind.LEARN, lambda kb, progress: 1 / 0)
        work()
    expert = visitor("Expert")
    assert "division by zero" in expert.get("/kb/clinic/weights/").text
    expert.post("/kb/clinic/progress/learn/0/")
    work()
    assert "Stiffness" in expert.get("/kb/clinic/weights/").text
