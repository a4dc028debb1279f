"""What earlier releases wrote still opens."""

import gzip
import json

import pandas as pd
import pytest

from inference import frames
from inference.settings import METHODS
from tests.installation import PASSWORD, ROOT, Visitor

RELEASED = ROOT / "tests/released"


@pytest.mark.parametrize("name", ["0.1.0-clinic", "0.1.0-coronary"])
@pytest.mark.parametrize("method", METHODS)
def test_a_released_snapshot_gives_the_same_probabilities(name, method):
    expected = [json.loads(line) for line in (RELEASED / f"{name}.expected.jsonl").read_text().splitlines()]
    patients = pd.DataFrame([row["answers"] for row in expected])
    knowledge = frames.load(RELEASED / f"{name}.json")
    for row in expected:
        assert frames.predict_one(knowledge, row["answers"], method) == pytest.approx(row[method], rel=1e-9)
    predicted = frames.predict(knowledge, patients, method)
    pd.testing.assert_frame_equal(predicted, pd.DataFrame([row[method] for row in expected]), rtol=1e-9, atol=1e-12)


@pytest.mark.parametrize("version", ["0.1.0"])
def test_a_released_database_opens_whole(installation, saved, version):
    installation.command("restore", saved(gzip.decompress((RELEASED / f"{version}.sqlite3.gz").read_bytes())))
    document = json.loads((RELEASED / f"{version}-clinic.json").read_text())
    assert json.loads(installation.command("export_kb", "clinic")) == document
    # The draft, read from its tables, is still what the snapshot froze.
    installation.command("snapshot", "clinic")
    assert json.loads(installation.command("export_kb", "clinic"))["hash"] == document["hash"]
    assert installation.shown("Case.objects.count(), Token.objects.count(), Review.objects.count()") == "156 1 1"
    assert installation.shown("all(case.digest == case.current_digest() for case in Case.objects.all())") == "True"
    login = f"u = User.objects.get(); u.username = 'admin'; u.set_password({PASSWORD!r}); u.save()"
    installation.command("shell", "-c", login)
    with installation.serving("--workers", 0) as server:
        visitor = Visitor(server.address)
        assert "Calibration gap" in visitor.get("/kb/clinic/snapshots/2/").text
        shown = {"rules": "is under 16", "checks": "Made-up 1", "feedback": "Made-up", "history": "Made-up 1.csv"}
        for page, text in shown.items():
            assert text in visitor.get(f"/kb/clinic/{page}/").text.partition("<main")[2], page


def test_a_waiting_upload_and_the_undo_of_an_import_outlast_an_upgrade(installation, saved):
    installation.command("restore", saved(gzip.decompress((RELEASED / "0.1.0.sqlite3.gz").read_bytes())))
    installation.command("import_cases", "clinic", saved("case_id,diagnoses,fever\nnew,ra,yes\n"))
    installation.shown("Upload.objects.create(kb=KnowledgeBase.objects.first(), user=User.objects.get(), data=b'')")
    installation.command("migrate", "kb", "0005")
    as_released = "connection.cursor().execute('UPDATE kb_upload SET data = %s', [b'as it was sent'])"
    installation.command("shell", "-c", f"from django.db import connection; {as_released}")
    installation.command("migrate")
    assert installation.shown("Upload.objects.get().data") == "b'as it was sent'"
    installation.command("undo_import", "clinic")
    assert installation.shown("Case.objects.count()") == "156"
