"""A scratch installation with a simulated knowledge base, and timing of its pages."""

import time
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from django.contrib.auth.models import Group, User
from django.core.management import call_command
from django.test import Client

from benchmarks.case_sets import as_case_file, simulated
from kb import jobs
from kb.actions.cases import import_cases
from kb.files.choices import Choices
from kb.models import KnowledgeBase

PAPER_HELD_OUT = 570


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


def knowledge_base(
    learning: int, findings: int = 74, diagnoses: int = 15, held_out: int = PAPER_HELD_OUT
) -> KnowledgeBase:
    administrator()
    kb = KnowledgeBase(code=f"simulated-{learning}-{findings}", name="Simulated", simulated=True)
    data = as_case_file(simulated(learning + held_out, findings, diagnoses, seed=1), learning)
    import_cases(kb, data, "simulated.csv", user=None, choices=Choices(create=True))
    work()
    return kb


def seconds(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def request(address: str, posted: dict[str, Any] | None = None, expect: str = "") -> None:
    """Through every layer but the socket. A page that only says "wait" would flatter the timing, so it fails."""
    client = administrator()
    response = client.get(address) if posted is None else client.post(address, posted)
    if response.status_code >= 400 or "<progress" in response.text or expect not in response.text:
        raise RuntimeError(f"{address} did not answer as expected: {response.status_code} {response.text[:500]}")


def report(name: str, action: Callable[[int], object], repeats: int) -> None:
    """The action is told its turn, so that no two requests are the same. The first is shown on its own."""
    first, *rest = (1000 * seconds(lambda: action(turn)) for turn in range(repeats + 1))  # noqa: B023
    print(f"| {name} | {first:,.0f} | {np.median(rest):,.0f} | {np.quantile(rest, 0.95):,.0f} |", flush=True)


def heading(title: str) -> None:
    print(f"\n| {title} | First, ms | Median | 95th percentile |\n|---|--:|--:|--:|")
