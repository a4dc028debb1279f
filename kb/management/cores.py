"""Giving each web server cores of its own, where the system allows it.

While a worker computes, Linux finds no idle core, and would often queue both servers on the same one.
"""

import os


def usable_cores() -> list[int]:
    """Empty where a process cannot choose its cores."""
    return sorted(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else []


def shares(cores: list[int], servers: int) -> list[list[int]]:
    return [cores[number::servers] if len(cores) >= servers else cores for number in range(servers)]


def keep_to(cores: list[int]) -> None:
    """For this thread, and the threads and processes that it starts from now on."""
    if cores:
        os.sched_setaffinity(0, cores)
