"""Fifty clinicians on a real server, each answering once a second, while an import and an evaluation run."""

import re
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import numpy as np
import requests
from django.contrib.auth.models import Group, User
from django.test import Client

from benchmarks.installation import clinic, clinic_file, clinic_records
from kb.models import Job

CLINICIANS = 50
TIMES = 62  # the paper's size, which makes 100,000 cases


def logged_in(name: str, role: str) -> requests.Session:
    user, client, session = User.objects.create_user(name), Client(), requests.Session()
    user.groups.add(Group.objects.get(name=role))
    client.force_login(user)
    session.trust_env = False
    session.cookies.update({"sessionid": client.cookies["sessionid"].value, "csrftoken": "x" * 32})
    session.headers["X-CSRFToken"] = "x" * 32
    return session


def under_load(address: str, seed: int, code: str, records: list[dict[str, object]]) -> None:
    engineer, stop = logged_in("engineer", "Knowledge engineer"), threading.Event()
    sessions = [logged_in(f"clinician-{number}", "Clinician") for number in range(CLINICIANS)]
    importing, file = f"{address}/kb/{code}/import/cases/", clinic_file(TIMES, seed + TIMES)
    start, random = time.perf_counter(), np.random.default_rng(seed)

    def consult(session: requests.Session, offset: float) -> list[tuple[float, bool]]:
        """A wait counts from when the answer was due, so a slow server cannot thin its own load."""
        waits = []
        for turn in count():
            if stop.wait((due := start + offset + turn) - time.perf_counter()):
                break
            answers = {f"answer-{k}": v for k, v in records[int(offset * 1000 + turn) % len(records)].items()}
            response = session.post(f"{address}/consult/{code}/2/result/", answers, timeout=60)
            waits.append((time.perf_counter() - due, response.ok and "Likeliest" in response.text))
        return waits

    with ThreadPoolExecutor(CLINICIANS) as clinicians:
        results = clinicians.map(consult, sessions, random.random(CLINICIANS))
        try:
            upload = engineer.post(importing, files={"file": ("more.csv", file)}).url.split("/")[-2]
            engineer.post(f"{address}/kb/{code}/snapshots/take/").raise_for_status()
            engineer.post(importing, {"upload": upload, "confirm": ""}).raise_for_status()
            while Job.objects.exclude(state=Job.State.FAILED).exists():
                time.sleep(0.5)
        finally:
            stop.set()
        waits, answered = np.array([pair for result in results for pair in result]).T
    if Job.objects.exists() or "Cases imported" not in engineer.get(f"{importing}{upload}/").text:
        raise RuntimeError("The background work failed, so the server was not under load.")
    figures = [
        time.perf_counter() - start,
        len(waits),
        (answered == 0).sum(),
        *1000 * np.quantile(waits, [0.5, 0.95, 1]),
    ]
    print("| Seconds | Answers | Errors | Median, ms | 95th percentile | Slowest |\n|--:|--:|--:|--:|--:|--:|")
    print(f"| {' | '.join(f'{figure:,.0f}' for figure in figures)} |")


def main(seed: int) -> None:
    kb = clinic(TIMES, seed)
    command = [sys.executable, "-m", "bayeside", "serve", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            under_load(re.findall(r"http://[^/]+", server.stdout.readline())[0], seed, kb.code, clinic_records(kb))
        finally:
            server.terminate()
