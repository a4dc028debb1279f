"""Telling someone how far a long piece of work has come."""

from collections.abc import Callable

Progress = Callable[[float], None]  # told the share of the work that is done


def no_progress(done: float) -> None:
    """For callers with nobody to tell."""


def part_of(progress: Progress, start: float, end: float) -> Progress:
    return lambda done: progress(start + (end - start) * done)
