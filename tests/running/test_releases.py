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
