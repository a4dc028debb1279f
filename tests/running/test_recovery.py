"""Processes that are killed half-way, and people who act at the same moment."""

import signal
from concurrent.futures import ThreadPoolExecutor

import pytest
import requests

from tests.installation import Visitor, eventually
from tests.made_up import clinic_csv

STORING_CASES = "kb.files.case_resources:CaseResource.bulk_create"
STATE = """
Case.objects.count(), Snapshot.objects.count(), Publication.objects.count(), Evaluation.objects.count(),
KnowledgeBase.objects.get().live.number, Change.objects.filter(kind__in=["cases", "snapshot", "publication"]).count()
"""


@pytest.mark.parametrize(
    ("address", "step"),
    [("take/", "kb.actions.snapshots:jobs.request"), ("2/publish/", "kb.models:Publication.save")],
)
def test_a_server_killed_in_a_snapshot_or_a_publication_leaves_none_of_it(in_use, address, step):
    in_use.command("snapshot", "clinic")
    before = in_use.shown(STATE)
    with in_use.serving("--servers", 1, "--workers", 0, killed_after=step) as server:
        visitor = Visitor(server.address)
        with pytest.raises(requests.ConnectionError):
            visitor.post(f"/kb/clinic/snapshots/{address}")
    with in_use.serving("--workers", 0) as server:
        assert in_use.shown(STATE) == before
        visitor.address = server.address  # still logged in
        assert visitor.post(f"/kb/clinic/snapshots/{address}").ok
        assert in_use.shown(STATE) != before


def test_a_command_killed_in_an_import_leaves_nothing(installation, saved):
    installation.command("migrate")
    with installation.start(
        "import_cases", "kb", saved(clinic_csv(1500)), "--create", killed_after=STORING_CASES
    ) as one:
        assert one.wait() == -signal.SIGKILL
    assert installation.shown("KnowledgeBase.objects.count(), Case.objects.count()") == "0 0"


def test_a_killed_evaluation_and_a_killed_import_complete_after_a_restart(in_use):
    with in_use.serving("--workers", 0) as server:
        visitor = Visitor(server.address)
        visitor.post("/kb/clinic/snapshots/take/")
        before = in_use.shown(STATE)
        with in_use.start("worker", killed_after="kb.models:Evaluation.save") as worker:
            assert worker.wait() == -signal.SIGKILL
        visitor.confirm_import("clinic", clinic_csv(1500, seed=1))
        with in_use.start("worker", killed_after=STORING_CASES) as worker:
            assert worker.wait() == -signal.SIGKILL
    assert in_use.shown(STATE) == before == "240 2 1 1 1 4"
    with in_use.serving():
        assert eventually(lambda: in_use.shown("Job.objects.count()") == "0")
    assert in_use.shown(STATE) == "1740 2 1 2 1 5"
    held_out = in_use.shown("Case.objects.filter(case_set='held-out').count()")
    assert in_use.shown("{one.summary['cases'] for one in Evaluation.objects.all()}") == f"{{{held_out}}}"


def test_people_who_take_snapshots_and_publish_at_once_on_two_servers_get_a_consistent_result(in_use, tmp_path):
    # With PostgreSQL, the second server shares nothing else.
    other = in_use.elsewhere(BAYESIDE_HOME=str(tmp_path / "other")) if in_use.environment["DATABASE_URL"] else in_use
    with in_use.serving() as one, other.serving() as two, ThreadPoolExecutor(4) as together:
        visitors = [Visitor(one.address) for _ in range(4)]
        visitors[1].address = visitors[3].address = two.address
        taken = list(together.map(lambda visitor: visitor.post("/kb/clinic/snapshots/take/").url, visitors))
        numbers = [int(address.split("/")[-2]) for address in taken]
        assert sorted(numbers) == [2, 3, 4, 5]
        assert eventually(lambda: in_use.shown("Job.objects.count()") == "0")

        def publish(visitor, number):
            return visitor.post(f"/kb/clinic/snapshots/{number}/publish/", {"replaces": 1}).text

        pages = list(together.map(publish, visitors, numbers))
    [winner] = [number for number, page in zip(numbers, pages, strict=True) if f"Snapshot {number} is live." in page]
    assert sum(f"A colleague has just published snapshot {winner}." in page for page in pages) == 3
    assert in_use.shown(STATE) == f"240 5 2 5 {winner} 8"
    assert in_use.shown("KnowledgeBase.objects.get().held_out_looks") == "5"


def test_a_worker_deletes_a_file_that_was_left_long_ago(in_use):
    left = "user=User.objects.get(), kb=KnowledgeBase.objects.get(), data=b'x', time='2020-01-01T00:00Z'"
    assert in_use.shown(f"Upload.objects.create(name='left.csv', {left})") == "left.csv"
    with in_use.serving("--servers", 1, "--workers", 1):
        assert eventually(lambda: in_use.shown("Upload.objects.count()") == "0")
