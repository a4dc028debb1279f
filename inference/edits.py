"""What experts add to learned weights. Each edit has a key: two edits with one key set the same thing."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal

from inference.bands import Band
from inference.vocabulary import Finding

Expectation = Literal["excluded", "not_excluded", "in_first", "above", "below", "flagged"]


@dataclass(frozen=True, kw_only=True)
class Edit:
    kind: ClassVar[str]  # the list that holds such edits, in a draft and in a snapshot document
    keyed_by: ClassVar[tuple[str, ...]]

    reason: str = ""
    source: str = ""
    author: str = ""

    @property
    def signature(self) -> str:
        return f"{self.author}: {self.reason}" + f" ({self.source})" * bool(self.source)

    @property
    def key(self) -> tuple[str, ...]:
        return (self.kind, *(getattr(self, name) for name in self.keyed_by))


@dataclass(frozen=True, kw_only=True)
class Override(Edit):
    """A likelihood ratio for one answer. A band keeps its own edges when the finding's bands move."""

    kind, keyed_by = "overrides", ("finding", "answer", "diagnosis")
    finding: str
    answer: str
    diagnosis: str
    ratio: float

    def covers(self, finding: Finding, given: Any) -> Any:
        """Whether an answer to this finding, or each of an array of them, is the overridden one."""
        if finding.code != self.finding:
            return False
        if finding.is_number:
            band = Band.parse(self.answer)
            return (band.low <= given) & (given < band.high)
        return given == next((at for at, answer in enumerate(finding.answers) if answer.code == self.answer), -1)


@dataclass(frozen=True, kw_only=True)
class PriorOverride(Edit):
    kind, keyed_by = "priors", ("diagnosis",)
    diagnosis: str
    prior: float


@dataclass(frozen=True, kw_only=True)
class SwitchOff(Edit):
    """A finding says nothing about one diagnosis or, with none named, about any. Rules still read it."""

    kind, keyed_by = "switches", ("finding", "diagnosis")
    finding: str
    diagnosis: str = ""


@dataclass(frozen=True, kw_only=True)
class WrittenRule(Edit):
    kind, keyed_by = "rules", ("text",)
    text: str  # spelled the one standard way, with codes


@dataclass(frozen=True, kw_only=True)
class Check(Edit):
    """A made-up patient, and what is expected for them."""

    kind, keyed_by = "checks", ("name",)
    name: str
    answers: Mapping[str, str | float] = field(default_factory=dict, hash=False)
    expectation: Expectation
    diagnosis: str = ""
    value: float = 0.0  # a rank, or a probability


@dataclass(frozen=True, kw_only=True)
class Page(Edit):
    """A reference page in Markdown, where `[text](12)` links to page 12. A question makes it an algorithm's step."""

    kind, keyed_by = "pages", ("number",)
    number: str
    title: str
    text: str = ""
    finding: str = ""  # what it is about, if anything
    diagnosis: str = ""
    question: str = ""
    answers: Sequence[Sequence[str]] = field(default=(), hash=False)  # each answer, and the page that it leads to

    def __post_init__(self) -> None:
        object.__setattr__(self, "answers", tuple(map(tuple, self.answers)))


@dataclass(frozen=True, kw_only=True)
class OutcomeGroup(Edit):
    """Patients with a diagnosis who had one value of an outcome: the mean and deviation of their probabilities."""

    kind, keyed_by = "outcomes", ("outcome", "group")
    outcome: str
    group: str
    diagnosis: str
    mean: float
    deviation: float
    patients: float  # the group's weight among those of its outcome
    sample: float = 0.0  # the patients behind it, where the weight counts something else, such as estimates
    equal_weights: bool = False  # the groups count alike, and `patients` only sets the interval
    shown_as: str = ""  # groups with one name are added up; one with none is not shown


@dataclass(frozen=True, kw_only=True)
class Reported(Edit):
    """A published figure: an answer's rate in a diagnosis or, with no finding, a prior. See `docs/literature.md`."""

    kind, keyed_by = "reported", ("finding", "answer", "diagnosis", "when", "source")
    finding: str = ""
    answer: str = ""  # choices or bands, separated by semicolons
    diagnosis: str = ""  # with none, it is for every diagnosis that has no figure of its own on this finding
    when: str = ""  # a condition on other findings
    form: Literal["rate", "logistic", "gaussian", "beta", "risk"] = "rate"
    count: float | None = None
    patients: float | None = None
    rate: float | None = None
    error: float | None = None
    mean: float | None = None
    deviation: float | None = None
    a: float | None = None  # of a + b x + c x², where x is the number `over`
    b: float | None = None
    c: float | None = None
    over: str = ""
    low: float | None = None
    high: float | None = None
    status: Literal["checked", "unconfirmed"] = "unconfirmed"
    note: str = ""


EDIT_KINDS: dict[str, type[Edit]] = {
    kind.kind: kind for kind in (Override, PriorOverride, SwitchOff, WrittenRule, Check, Page, OutcomeGroup, Reported)
}
