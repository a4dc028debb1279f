"""A scratch installation with a simulated knowledge base, and timing of its pages."""

import io
import json
import time
from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np
from django.contrib.auth.models import Group, User
from django.core.management import call_command
from django.test import Client

from consult.models import Token
from inference.arrays import Floats
from inference.cases import answer_array
from inference.vocabulary import Vocabulary
from kb import jobs
from kb.actions.documents import copy_vocabulary
from kb.actions.edits import save_edits
from kb.actions.importing import import_cases
from kb.actions.publishing import publish
from kb.actions.snapshots import take_snapshot
from kb.actions.vocabulary import create_kb
from kb.draft import vocabulary_of
from kb.examples.rheumatology.clinic import read_clinic
from kb.examples.rheumatology.simulator import case_file
from kb.files.choices import Choices
from kb.learning import draft_knowledge
from kb.models import Job, KnowledgeBase
from kb.proposals import ratio_proposal
from kb.snapshots import find_kb


@cache
def administrator() -> Client:
    call_command("migrate", verbosity=0)
    user = User.objects.create_user("benchmark")
    user.groups.add(Group.objects.get(name="Administrator"))
    client = Client(headers={"host": "localhost"})
    client.force_login(user)
    return client


def work() -> None:
    while jobs.run_next():
        pass


def clinic_file(times: int, seed: int) -> bytes:
    """The rheumatology simulator's patients. Once over is the paper's size."""
    clinic, lines = read_clinic(), []
    for own in range(seed, seed + times):
        header, *rows = case_file(own, clinic).splitlines()
        lines += [b"%d-%b" % (own, row) for row in rows]
    return b"\n".join([header, *lines])


def clinic(times: int, seed: int) -> KnowledgeBase:
    """The rheumatology example's vocabulary, rules and pages with other cases, and two snapshots."""
    administrator()
    call_command("examples", "rheumatology", stdout=io.StringIO(), stderr=io.StringIO())
    kb = create_kb(KnowledgeBase(code=f"clinic-{times}-{seed}", name="Simulated", simulated=True), user=None)
    copy_vocabulary(find_kb("rheumatology"), kb, user=None)
    import_cases(kb, clinic_file(times, seed), "simulated.csv", user=None, choices=Choices())
    go_live(kb)
    # Nearly every patient has one of these answers, so that a comparison has everyone to score.
    for finding in kb.findings.filter(kind="yes_no", formula="")[:10]:
        save_edits(
            kb, ratio_proposal(draft_knowledge(kb), finding.code, "no", "gout", 0.9), user=None, reason="A trial"
        )
    go_live(kb)
    return kb


def go_live(kb: KnowledgeBase) -> None:
    snapshot = take_snapshot(kb, user=None)
    jobs.request(kb, Job.Kind.VALIDATE, number=snapshot.number)
    work()
    publish(snapshot, user=None, waiver="A benchmark")
    work()


def partial_records(vocabulary: Vocabulary, answers: Floats) -> list[dict[str, object]]:
    """From none of the answers to all of them."""
    random = np.random.default_rng(0)
    kept = np.where(random.random(answers.shape) < random.random((len(answers), 1)), answers, np.nan)
    return [
        {f.code: f.stored(v) for f, v in zip(vocabulary.findings, row, strict=True) if not np.isnan(v)}
        for row in kept.tolist()
    ]


def clinic_records(kb: KnowledgeBase) -> list[dict[str, object]]:
    vocabulary = vocabulary_of(kb)
    return partial_records(
        vocabulary, answer_array(vocabulary, list(kb.cases.values_list("answers", flat=True)[:1000]))
    )


def seconds(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def request(address: str, posted: dict[str, Any] | None = None, expect: str = "") -> None:
    """Through every layer but the socket. A page that only says "wait" would flatter the timing, so it fails."""
    client = administrator()
    response = client.get(address) if posted is None else client.post(address, posted)
    if response.status_code >= 400 or b"<progress" in response.content or expect.encode() not in response.content:
        raise RuntimeError(f"{address} did not answer as expected: {response.status_code} {response.content[:500]!r}")


def call_api(address: str, body: dict[str, Any] | None = None) -> None:
    address, headers = f"/api/knowledge-bases/{address}", {"Authorization": f"Bearer {_token()}"}
    method, data = ("GET", "") if body is None else ("POST", json.dumps(body))
    if administrator().generic(method, address, data, "application/json", headers=headers).status_code != 200:
        raise RuntimeError(f"{address} refused the request.")


@cache
def _token() -> str:
    return Token.issue(User.objects.get(username="benchmark"), "benchmark")


def timed(action: Callable[[int], object], repeats: int) -> str:
    """Milliseconds: the median, and the slowest. The action is told its turn, so that no two requests are the same."""
    times = [1000 * seconds(partial(action, turn)) for turn in range(repeats)]
    return f"{np.median(times):,.{int(max(times) < 10)}f}" + f" ({max(times):,.0f})" * (repeats > 1)
