"""A user's mistake, as opposed to a crash."""

from collections.abc import Iterable
from difflib import get_close_matches

MOST_PROBLEMS_SHOWN = 50


class Refusal(Exception):
    """Input that cannot be accepted, with every problem found in it."""

    def __init__(self, *problems: str) -> None:
        hidden = len(problems) - MOST_PROBLEMS_SHOWN
        self.problems = list(problems[:MOST_PROBLEMS_SHOWN])
        if hidden > 0:
            self.problems.append(f"… and {hidden:,} more.")
        super().__init__("\n".join(self.problems))


def refuse_any(problems: list[str]) -> None:
    if problems:
        raise Refusal(*problems)


def quoted(text: object, limit: int = 60) -> str:
    whole = str(text)
    return f"“{whole if len(whole) <= limit else whole[:limit] + '…'}”"


def suggestion(word: str, known: Iterable[str], cutoff: float = 0.6) -> str:
    """A sentence that names the nearest known word, or nothing if none is near."""
    by_folded = {name.casefold(): name for name in known}
    nearest = get_close_matches(word[:100].casefold(), by_folded, n=1, cutoff=cutoff)
    return f" Did you mean {quoted(by_folded[nearest[0]])}?" if nearest else ""
