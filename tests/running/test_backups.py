"""Backing up, restoring, upgrading and erasing."""

import gzip
import signal
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from inference.cases import stable_hash
from tests.installation import ROOT, Visitor, eventually, new_installation
from tests.made_up import clinic_csv

EVERYTHING = """[
    list(model.objects.order_by("pk").values())
    for model in (KnowledgeBase, Finding, Answer, Diagnosis, Edit, Snapshot, Publication, Change, Group)
], list(Case.objects.order_by("pk").values_list("pk", "case_id", "digest"))"""


def test_a_running_installation_is_backed_up_and_restored(in_use, saved, tmp_path):
    before, patients = in_use.shown(EVERYTHING), saved(clinic_csv(20, seed=3), "patients.csv")
    predicted = in_use.command("predict", "clinic", patients)
    with in_use.serving() as server:
        visitor, backup = Visitor(server.address), Path(in_use.command("backup", "new/folder").strip())
        assert backup.parent == tmp_path / "new/folder"
        assert backup.stat().st_mode & 0o077 == 0
        assert visitor.cookies["sessionid"].encode() not in backup.read_bytes()
        in_use.command("import_cases", "clinic", saved(clinic_csv(seed=1)))
        in_use.command("snapshot", "clinic")
        in_use.command("restore", backup)
        assert in_use.shown(EVERYTHING) == before
        assert "/login/" in visitor.get("/kb/clinic/").url
        assert in_use.command("predict", "clinic", patients) == predicted
        visitor = Visitor(server.address)
        address = visitor.post("/kb/clinic/snapshots/take/").url.removeprefix(server.address)
        assert eventually(lambda: "Calibration gap" in visitor.get(address).text)
    [kept] = tmp_path.glob("home/backups/before-restore-*")
    (tmp_path / "other").mkdir()
    with new_installation(tmp_path / "other", postgresql="") as other:
        other.command("restore", kept)
        assert other.shown("Case.objects.count(), Snapshot.objects.count()") == "480 2"


def test_what_is_no_backup_or_is_from_a_later_release_is_refused_and_changes_nothing(in_use, saved):
    before, backup = in_use.shown(EVERYTHING), Path(in_use.command("backup").strip())
    for content in (b"", b"case_id,diagnoses", backup.read_bytes()[:50_000]):
        with pytest.raises(AssertionError, match="is damaged, or is no backup"):
            in_use.command("restore", saved(content))
    with closing(sqlite3.connect(backup)) as later, later:
        later.execute("INSERT INTO django_migrations (app, name, applied) VALUES ('kb', '9999_later', '2100-01-01')")
    with pytest.raises(AssertionError, match="from a later release"):
        in_use.command("restore", backup)
    with pytest.raises(AssertionError, match="a backup replaces nothing"):
        in_use.command("backup", backup)
    assert in_use.shown(EVERYTHING) == before


def test_serve_backs_sqlite_up_before_it_migrates(tmp_path):
    (home := tmp_path / "home").mkdir()
    (home / "bayeside.sqlite3").write_bytes(gzip.decompress((ROOT / "tests/released/0.1.0.sqlite3.gz").read_bytes()))

    def migrations(path):
        with closing(sqlite3.connect(path)) as database:
            return database.execute("SELECT count(*) FROM django_migrations").fetchone()

    released = migrations(home / "bayeside.sqlite3")
    with new_installation(tmp_path, postgresql="") as installation:
        for _ in range(2):
            with installation.serving("--workers", 0):
                [backup] = home.glob("backups/*")
    assert migrations(backup) == released < migrations(home / "bayeside.sqlite3")


@pytest.mark.parametrize("side", ["learning", "held-out"])
def test_an_erased_case_is_in_no_table_and_no_file_but_the_backups_that_are_named(in_use, saved, tmp_path, side):
    without = in_use.command("backup").strip()
    row = (
        f"case_id,diagnoses,split,age_at_onset,fever,joints,outcome:end\nforget-me,ra,{side},43.25,yes,few,in private\n"
    )
    in_use.command("import_cases", "clinic", saved(row))
    in_use.command("import_cases", "clinic", saved(row.replace("few", "many")))
    in_use.command("snapshot", "clinic")
    patients = saved(clinic_csv(20, seed=3), "patients.csv")
    predicted = in_use.command("predict", "clinic", patients, "--snapshot", 2)
    with in_use.serving() as server:
        visitor = Visitor(server.address)
        answers = {"answer-age_at_onset": "43.25", "answer-fever": "yes", "answer-joints": "many"}
        for comment, changed in (("Seen in private", {}), ("Another", {"answer-age_at_onset": "60"})):
            visitor.post("/consult/clinic/1/feedback/", answers | changed | {"comment": comment})
        visitor.post("/kb/clinic/import/cases/", files={"file": ("again.csv", row)})
        assert eventually(lambda: in_use.shown("Job.objects.count()") == "0")
    holding = Path(in_use.command("backup", "kept.sqlite3").strip())
    traces = [
        b"forget-me",
        b"in private",
        "forget-me".encode("utf-32-le"),
        stable_hash("case", "forget-me").to_bytes(8, "little"),
    ]
    assert sum(trace in holding.read_bytes() for trace in traces) == 3

    with in_use.serving("--workers", 0):  # its open connections keep SQLite's log from being cleared for us
        said = in_use.command("erase_case", "clinic", "forget-me")
        assert (str(holding) in said, without in said) == (True, False)
        in_use.command("backup")
        for path in filter(Path.is_file, (tmp_path / "home").rglob("*")):
            assert not [trace for trace in traces if trace in path.read_bytes()], path
    left = "Upload.objects.count(), Validation.objects.count(), Undo.objects.count(), Feedback.objects.get().comment"
    assert in_use.shown(left) == "0 0 0 Another"
    assert in_use.command("predict", "clinic", patients, "--snapshot", 2) == predicted
    assert "Snapshot 2 against 1" in in_use.command("compare", "clinic", 1, 2)


def test_a_restore_that_is_killed_changes_nothing_and_what_it_leaves_is_named(in_use, saved):
    backup = in_use.command("backup").strip()
    in_use.command("snapshot", "clinic")
    before = in_use.shown(EVERYTHING)
    with in_use.start("restore", backup, killed_after="kb.jobs.request") as restoring:
        assert restoring.wait() == -signal.SIGKILL
    assert in_use.shown(EVERYTHING) == before
    assert "Snapshot 3" in in_use.command("snapshot", "clinic")
    said = in_use.command("erase_case", "clinic", "p0-001")
    assert all(name in said for name in (backup, "before-restore", ".unfinished-"))
    Path(backup).rename(moved := saved(b"", "moved"))
    assert "perhaps the 1 written to" in in_use.command("erase_case", "clinic", "p0-002")
    in_use.command("restore", moved)
    assert "Erasures since this backup: 2." in in_use.messages


def test_the_database_is_its_owners_alone_in_any_folder(tmp_path):
    (tmp_path / "home").mkdir(mode=0o755)
    with new_installation(tmp_path, postgresql="") as installation:
        installation.command("migrate")
    assert {path.stat().st_mode & 0o077 for path in (tmp_path / "home").iterdir()} == {0}
