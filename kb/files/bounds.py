"""Laboratory values such as `<0.3`, which can be used only where the bound decides everything."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence

from inference.authored import Authored
from inference.errors import Refusal, quoted
from inference.reading import plain, read_number

BOUND = re.compile(r"([<>]=?|[≤≥]) ?([-+]?[\d.,]+)")


def deciding_edges(authored: Authored, bands: Mapping[str, Sequence[float]]) -> dict[str, list[float]]:
    """By finding: each value from which on a band, a rule or a formula comes out differently."""
    edges = {code: list(cuts) for code, cuts in bands.items()}
    conditions = [rule.condition for rule in authored.parsed_rules] + [
        one.formula for one in authored.derivations.derived
    ]
    for test in (test for condition in conditions for test in condition.tests()):
        own = edges.setdefault(test.finding.code, [])
        # Arithmetic tests no value in particular: every value matters to it.
        own += test.edges if test.values else [-math.inf, math.inf]
    return edges


def read_bound(text: str, edges: Sequence[float], values: Iterable[float], *, decimal_comma: bool) -> float | None:
    """A value just inside the bound. None for text that is no bound. Any other of the `values` may become an edge."""
    if not (match := BOUND.fullmatch(plain(text))):
        return None
    sign, bound = match[1], read_number(match[2], decimal_comma=decimal_comma)
    step = max(abs(bound), 1e-3) * 1e-6 * {"<": -1, ">": 1}.get(sign, 0)
    value = float(f"{bound + step:.12g}")
    edges = [*edges, *(other for other in values if other != value)]
    if any(edge <= value for edge in edges) if sign in ("<", "<=", "≤") else any(edge > value for edge in edges):
        raise Refusal(
            f"{quoted(text)} is a bound that leaves its band, or a rule, undecided. "
            "Say what it counts as, or set band edges that it does not span."
        )
    return value
