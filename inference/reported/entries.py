"""What a reported entry means in a vocabulary, and what makes one unusable."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import combinations

import numpy as np

from inference.arrays import Floats, logistic
from inference.bands import Band
from inference.beta import Beta
from inference.conditions import Condition
from inference.derived import derivations
from inference.edits import Reported
from inference.errors import Refusal, quoted, refuse_any
from inference.grammar import parse_condition
from inference.reading import read_choice
from inference.vocabulary import Vocabulary

# What a study that states neither its size nor an error counts as. A judgement, not a measurement.
UNSTATED_PATIENTS = 30
CURVE_STEPS = 8  # a curve is averaged in so many parts when its number is blank
MOST_COMBINATIONS = 1000
DENSITIES = ("gaussian", "beta")
_NUMBERS = ("rate", "error", "count", "patients", "a", "b", "c", "mean", "deviation", "low", "high")
_ALLOWED = {
    "rate": {"rate", "error", "count", "patients", "low", "high"},
    "logistic": {"a", "b", "c", "patients", "low", "high"},
    "gaussian": {"mean", "deviation", "patients", "low", "high"},
    "beta": {"mean", "deviation", "patients", "low", "high"},
    "risk": {"a", "b", "mean", "error", "patients", "low", "high"},
}


@dataclass(frozen=True)
class Entry:
    """Answers are spans of the values that arrays hold, so a choice is a band one wide."""

    edit: Reported
    column: int | None  # none for a prior
    spans: tuple[Band, ...]
    condition: Condition | None
    over: int | None  # the number that `low` and `high` bound

    @cached_property
    def range(self) -> tuple[float, float]:
        low, high = self.edit.low, self.edit.high
        return -math.inf if low is None else low, math.inf if high is None else high

    @cached_property
    def rate(self) -> float:
        edit = self.edit
        if edit.count is None or not edit.patients:
            return edit.rate or 0.0
        # No study is large enough to make an answer impossible.
        return (
            edit.count / edit.patients if 0 < edit.count < edit.patients else (edit.count + 0.5) / (edit.patients + 1)
        )

    @cached_property
    def patients(self) -> float:
        """The effective number: that which would give the standard error."""
        if self.edit.form == "rate" and self.edit.error:
            return self.rate * (1 - self.rate) / self.edit.error**2
        return self.edit.patients or UNSTATED_PATIENTS

    @cached_property
    def edges(self) -> dict[int, set[float]]:
        """By column, the findings that it is conditional on, and where in a number its figure changes."""
        edges = defaultdict[int, set[float]](set)
        for test in self.condition.tests() if self.condition else ():
            edges[test.column].update(test.edges if test.finding.is_number else ())
        if self.over is not None and self.edit.form in ("logistic", "risk"):
            edges[self.over].update(np.linspace(*self.range, CURVE_STEPS + 1)[1:-1].tolist())
        return dict(edges)

    def covers(self, given: Floats) -> Floats:
        inside: Floats = np.max([(span.low <= given) & (given < span.high) for span in self.spans], axis=0) * 1.0
        return inside

    def held(self, rows: Floats) -> Floats:
        return np.zeros(len(rows)) if self.over is None else rows[:, self.over].clip(*self.range)

    def rates(self, rows: Floats) -> Floats:
        if self.edit.form == "rate":
            return np.full(len(rows), self.rate)
        x, edit = self.held(rows), self.edit
        return logistic((edit.a or 0) + (edit.b or 0) * x + (edit.c or 0) * x**2).clip(1e-9, 1 - 1e-9)

    def density(self, rows: Floats) -> tuple[Floats, Floats]:
        """And the variance of its log for one patient studied: a normal curve's, which a beta borrows."""
        x, mean, deviation, (low, high) = self.held(rows), self.edit.mean or 0, self.edit.deviation or 1, self.range
        squared = ((x - mean) / deviation) ** 2
        log = -squared / 2 - math.log(deviation * math.sqrt(2 * math.pi))
        if self.edit.form == "beta":
            # At its very ends a beta is zero or infinite.
            p, middle = ((x - low) / (high - low)).clip(0.001, 0.999), (mean - low) / (high - low)
            log = Beta.of(middle, deviation / (high - low)).log_density(p) - math.log(high - low)
        return np.exp(log.clip(-200, 200)), squared + (squared - 1) ** 2 / 2

    def risk(self, rows: Floats) -> tuple[Floats, Floats]:
        """The term's log factor on the odds, against a patient at `mean` or without the answer; and its variance."""
        given = rows[:, self.column or 0]
        x = self.covers(given) if self.spans else given - (self.edit.mean or 0)
        return ((self.edit.a or 0) + (self.edit.b or 0) * self.held(rows)) * x, ((self.edit.error or 0) * x) ** 2


def conditions_of(entries: Iterable[Entry]) -> dict[int, list[float]]:
    edges = defaultdict[int, set[float]](set)
    for entry in entries:
        for column, own in entry.edges.items():
            edges[column] |= own
    return {column: sorted(own) for column, own in edges.items()}


def studies_of(entries: Iterable[Entry]) -> list[list[Entry]]:
    """The entries that together share out one group of patients among a finding's answers."""
    studies = defaultdict(list)
    for entry in entries:
        edit = entry.edit
        studies[edit.finding, edit.diagnosis, edit.when, edit.source].append(entry)
    return list(studies.values())


def subject(edit: Reported) -> str:
    what = f"{edit.finding} {edit.answer}".strip() or "the prior"
    return f"The reported figure on {what}, for {edit.diagnosis or 'the others'}" + f" if {edit.when}" * bool(edit.when)


@lru_cache(maxsize=32)
def entries_of(edits: tuple[Reported, ...], vocabulary: Vocabulary) -> list[Entry]:
    entries, problems = [], []
    for edit in edits:
        try:
            entries.append(entry_of(edit, vocabulary))
        except Refusal as refusal:
            problems.append(f"{subject(edit)}: {refusal}")
    refuse_any(problems)
    refuse_any(list(dict.fromkeys(_clashes(entries, vocabulary))))
    return entries


def entry_of(edit: Reported, vocabulary: Vocabulary) -> Entry:
    _check_figures(edit)
    if edit.diagnosis and edit.diagnosis not in vocabulary.diagnosis_by_code:
        raise Refusal(f"There is no diagnosis {quoted(edit.diagnosis)}.")
    if not edit.diagnosis and (not edit.finding or edit.form == "risk"):
        raise Refusal("A prior or a risk term needs a diagnosis.")
    column = _column(edit.finding, vocabulary) if edit.finding else None
    is_number = column is not None and vocabulary.findings[column].is_number
    if edit.form in DENSITIES and (not is_number or edit.answer or edit.over):
        raise Refusal("A Gaussian or beta curve is of a number finding, with no answer and over no other number.")
    if column is None and (edit.answer or edit.form == "risk"):
        raise Refusal("Name the finding.")
    per_unit = edit.form == "risk" and is_number and edit.mean is not None
    if column is not None and edit.form not in DENSITIES and bool(edit.answer) == per_unit:
        raise Refusal("Give an answer or band, or for a risk term of a number its reference as the mean.")
    spans = []
    for text in edit.answer.split(";") if column is not None and edit.answer else ():
        at = 0 if is_number else read_choice(vocabulary.findings[column or 0], text.strip())
        spans.append(Band.parse(text) if is_number else Band(at, at + 1))
    over = column if edit.form in DENSITIES else _column(edit.over, vocabulary) if edit.over else None
    if over is not None and not vocabulary.findings[over].is_number:
        raise Refusal(f"{edit.over} is not a number.")
    if over is None and (edit.form == "logistic" or edit.b or edit.low is not None or edit.high is not None):
        raise Refusal("Name the number that it runs over.")
    if over is not None and (edit.low is None or edit.high is None or edit.low >= edit.high):
        raise Refusal("Give the range that was studied, from low to high.")
    entry = Entry(edit, column, tuple(spans), parse_condition(edit.when, vocabulary) if edit.when else None, over)
    parts = derivations(vocabulary).replaced_parts
    for at in entry.edges:
        if at == column or at in parts or not vocabulary.findings[at].has_weights:
            raise Refusal(
                f"It cannot depend on {vocabulary.findings[at].code}: use another finding that has weights of its own."
            )
    return entry


def _column(code: str, vocabulary: Vocabulary) -> int:
    if code not in vocabulary.finding_by_code:
        raise Refusal(f"There is no finding {quoted(code)}.")
    if not vocabulary.finding(code).has_weights:
        raise Refusal(f"{code} has no weights: its parts count instead.")
    return vocabulary.finding_by_code[code]


def _check_figures(edit: Reported) -> None:
    if edit.form not in _ALLOWED or edit.status not in ("checked", "unconfirmed"):
        raise Refusal(f"The form must be one of {', '.join(_ALLOWED)}, and the status checked or unconfirmed.")
    if not edit.source:
        raise Refusal("Give its source.")
    given = {name: getattr(edit, name) for name in _NUMBERS if getattr(edit, name) is not None}
    if stray := given.keys() - _ALLOWED[edit.form]:
        raise Refusal(f"The form {edit.form} has no use for {', '.join(sorted(stray))}.")
    if not all(abs(value) <= 1e9 for value in given.values()):
        raise Refusal("A figure is too large.")
    if given.get("patients", 1) < 1 or given.get("error", 1) < 1e-9:
        raise Refusal("The patients must be 1 or more, and a standard error above 0.")
    if edit.form == "rate":
        counted = given.keys() & {"rate", "error"} == set() and 0 <= given.get("count", -1) <= given.get("patients", -1)
        if not counted and ("count" in given or not 0 < given.get("rate", 0) < 1 or given.get("error", 0) >= 0.5):
            raise Refusal("Give a count and its patients, or a rate between 0 and 1 with any error as a proportion.")
    elif edit.form in DENSITIES:
        if "mean" not in given or given.get("deviation", 0) < 1e-9:
            raise Refusal("Give a mean, and a deviation above 0.")
        if edit.form == "beta" and not given.get("low", 0) < given["mean"] < given.get("high", 0):
            raise Refusal("A beta's mean must lie between low and high.")
    elif "a" not in given:
        raise Refusal("Give the coefficient a.")


def _clashes(entries: Sequence[Entry], vocabulary: Vocabulary) -> Iterable[str]:
    for study in studies_of(entries):
        name = f"In {study[0].edit.source}, the figures on {study[0].edit.finding or 'the prior'}"
        for one, other in combinations(study, 2):
            if not (one.spans and other.spans) or any(a.overlaps(b) for a in one.spans for b in other.spans):
                yield f"{name} give one answer twice."
        # Printed rates are rounded.
        if sum(entry.rate for entry in study) > 1.03:
            yield f"{name} add up to more than 1."
    in_prior = conditions_of(entry for entry in entries if entry.column is None)
    for column in {entry.column for entry in entries}:
        own = [entry for entry in entries if entry.column == column]
        code = "the prior" if column is None else vocabulary.findings[column].code
        if column in in_prior or len({entry.edit.form == "risk" for entry in own}) > 1:
            yield f"{code} would be counted twice: it can set the prior, be a risk term or have rates, but only one."
        sizes = (len(vocabulary.findings[at].answers) or len(edges) + 1 for at, edges in conditions_of(own).items())
        if math.prod(sizes) > MOST_COMBINATIONS:
            yield f"The figures on {code} depend on more than {MOST_COMBINATIONS:,} combinations of answers."
