"""Each feature through each interface, at the paper's size and at 100 times its cases."""

import subprocess
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import pandas as pd
from django.conf import settings
from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from benchmarks.installation import administrator, call_api, clinic, clinic_file, clinic_records, request, timed, work
from inference import frames
from kb import learning, snapshots, validations
from kb.models import KnowledgeBase

# A name, what to do on each turn, and how many turns.
Feature = tuple[str, Callable[[int], object], int]
PAGES = {
    "Overview": "",
    "The draft against the live snapshot": "impact/",
    "History": "history/",
    "Weights": "weights/",
    "Weights of a diagnosis": "weights/diagnosis/gout/",
    "Weights of a number": "weights/finding/age_at_onset/",
    "Weight editor": "weights/editor/?finding=fever&answer=yes&diagnosis=gout",
    "Literature": "literature/",
    "Rules": "rules/",
    "Derived findings": "derived/",
    "Checks": "checks/",
    "Review": "review/",
    "Reference pages": "pages/",
    "Outcome curves": "outcomes/",
    "Feedback": "feedback/",
    "Import": "import/cases/",
    "Timeline": "snapshots/",
    "Report": "snapshots/2/",
    "A diagnosis's charts in it": "snapshots/2/charts/gout/",
    "Report as a file": "snapshots/2/report.html",
    "Comparison": "snapshots/compare/1/2/",
    "Each edit's part in it": "snapshots/compare/1/2/edits/",
    "Publishing": "snapshots/1/publish/",
}


def forget_opened() -> None:
    """So that a page's first visit is that of a server which has yet to meet these cases and snapshots."""
    for cache in (validations._baseline, validations._opened, snapshots.opened, learning._stored_part):
        cache.cache_clear()


def pages(kb: KnowledgeBase) -> Iterator[Feature]:
    here, case = f"/kb/{kb.code}/", kb.cases.all()[0].pk
    addresses = {
        "Home": "/admin/",
        **{name: here + page for name, page in PAGES.items()},
        "One patient, compared": f"{here}snapshots/compare/1/2/case/{case}/",
        "Findings": f"/admin/kb/finding/?kb={kb.code}",
        "Cases": f"/admin/kb/case/?kb={kb.code}",
        "Cases, searched": f"/admin/kb/case/?kb={kb.code}&q=0123&set=learning",
        "A case": f"/admin/kb/case/{case}/change/",
        "Before erasing a case": f"{here}cases/{case}/erase/",
        "Before deleting a knowledge base": f"/admin/kb/knowledgebase/{kb.pk}/delete/",
        "Consult": f"/consult/{kb.code}/",
    }

    def visit(address: str, turn: int) -> None:
        if not turn:
            forget_opened()
        request(address)

    return ((name, partial(visit, address), 5) for name, address in addresses.items())


def actions(kb: KnowledgeBase, cases: Path) -> Iterator[Feature]:
    here, records = f"/kb/{kb.code}/", clinic_records(kb)
    findings = list(kb.findings.filter(kind="yes_no", formula="").values_list("code", flat=True))

    def answer(turn: int) -> None:
        request(f"/consult/{kb.code}/2/result/", {f"answer-{k}": v for k, v in records[turn].items()}, "Likeliest")

    def weight(turn: int) -> dict[str, str]:
        return {"finding": findings[turn], "answer": "yes", "diagnosis": "gout", "value": "2", "reason": "A trial"}

    def preview(page: str, **typed: str) -> None:
        request(f"{here}{page}/preview/", typed, "95% interval")

    def opening(turn: int) -> None:
        forget_opened()
        request(f"{here}weights/preview/", weight(turn) | {"value": ""})

    def snapshot(turn: int) -> None:
        address = administrator().post(f"{here}snapshots/take/")["Location"]
        work()
        request(address, expect="Calibration gap")

    def upload(turn: int) -> None:
        file = SimpleUploadedFile(cases.name, cases.read_bytes())
        address = administrator().post(f"{here}import/cases/", {"file": file})["Location"]
        work()
        request(address, expect="0 changed")

    yield "An answer on the consult page", answer, 100
    yield "An editor's empty preview, with nothing in memory", opening, 3
    yield "Preview of an override", lambda turn: preview("weights", **weight(turn)), 20
    yield "Preview of a prior", lambda turn: preview("weights", diagnosis="gout", value=str(1 + turn)), 20
    yield "Preview of a rule", lambda turn: preview("rules", text=f"if age < {20 + 3 * turn} then exclude gout"), 20
    yield "Saving an override", lambda turn: request(f"{here}weights/save/", weight(turn)), 5
    yield "From a snapshot to its report", snapshot, 2
    yield "From an upload to its preview", upload, 1
    yield "Exporting the cases", lambda turn: request(f"{here}export/cases.csv"), 1


def api(kb: KnowledgeBase) -> Iterator[Feature]:
    records = clinic_records(kb)
    yield "Questions", lambda turn: call_api(f"{kb.code}/questions"), 10
    yield "A consultation", lambda turn: call_api(f"{kb.code}/consultation", {"answers": records[turn]}), 100
    yield "1,000 predictions", lambda turn: call_api(f"{kb.code}/predictions", {"patients": records}), 5
    yield "Snapshots", lambda turn: call_api(f"{kb.code}/snapshots"), 10
    yield "A document", lambda turn: call_api(f"{kb.code}/snapshots/2"), 5
    yield "An evaluation", lambda turn: call_api(f"{kb.code}/snapshots/2/evaluation"), 5


def commands(kb: KnowledgeBase, cases: Path) -> Iterator[Feature]:
    backup, document = cases.with_suffix(".sqlite3"), cases.with_suffix(".json")

    def run(words: list[object], turn: int) -> None:
        subprocess.run([sys.executable, "-m", "bayeside", *map(str, words)], check=True, capture_output=True)

    lines: list[list[object]] = [
        ["override", kb.code, "fever=no", "gout", 0.9, "--reason", "A trial"],
        ["add_rule", kb.code, "if age < 5 then exclude gout", "--reason", "A trial"],
        ["snapshot", kb.code],
        ["evaluate", kb.code],
        ["compare", kb.code, 1, 2],
        ["publish", kb.code, 3, "--waiver", "A trial"],
        ["predict", kb.code, cases],
        ["export_kb", kb.code],
        ["import_kb", document, "--as", f"{kb.code}-copy"],
        ["backup", backup],
        ["import_cases", f"{kb.code}-copy", cases],
        ["undo_import", f"{kb.code}-copy"],
        ["erase_case", kb.code, kb.cases.all()[0].case_id],
        ["restore", backup],
    ]
    return ((f"`{words[0]}`", partial(run, words), 1) for words in lines)


def python(cases: Path) -> Iterator[Feature]:
    document = cases.with_suffix(".json")
    knowledge, patients = frames.load(document), pd.read_csv(cases, keep_default_na=False, na_values=[""])
    yield "Loading a snapshot", lambda turn: frames.load(document), 5
    yield "Scoring every case", lambda turn: frames.predict(knowledge, patients), 5
    yield "Scoring a frame of one patient", lambda turn: frames.predict(knowledge, patients.iloc[[turn]]), 100


def main(seed: int) -> None:
    tables: dict[str, dict[str, list[str]]] = {}
    reverse("admin:index")  # loads every page's code, as a server does before it listens
    for times in (1, 100):
        kb, cases = clinic(times, seed), settings.HOME / f"cases-{times}.csv"
        administrator().force_login(User.objects.get())  # a restore logs everyone out
        cases.write_bytes(clinic_file(times, seed))
        cases.with_suffix(".json").write_text(kb.snapshots.all()[0].document)
        interfaces = {"Page": pages(kb), "Action on a page": actions(kb, cases), "API": api(kb)}
        for interface, features in (interfaces | {"Python": python(cases), "Command": commands(kb, cases)}).items():
            for name, action, repeats in features:
                tables.setdefault(interface, {}).setdefault(name, []).append(timed(action, repeats))
    for interface, rows in tables.items():
        print(f"\n| {interface} | The paper's size | 100 times its cases |\n|---|--:|--:|")
        print("\n".join(f"| {' | '.join([name, *cells])} |" for name, cells in rows.items()))
