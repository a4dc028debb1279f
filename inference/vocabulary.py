"""The questions a knowledge base asks, and the diagnoses it chooses between.

Everything is held in order of its code, so that the order of a file or a page never changes a
result. `order` says only where a thing is shown.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from operator import attrgetter
from typing import Literal

from inference.errors import Refusal, quoted, refuse_any, suggestion

Kind = Literal["yes_no", "choice", "number"]
Burden = Literal["question", "examination", "test", "major_test"]
CODE = re.compile(r"[A-Za-z0-9_]{1,100}")
CASE_COLUMNS = ("case_id", "diagnoses", "split", "for_prevalence")


def folded(text: str) -> str:
    """Text with the differences that people do not mean taken out: case, spacing, underscores."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().replace("_", " ").split())


def number_text(value: float) -> str:
    """The shortest text that reads back as exactly this number."""
    return repr(float(value) + 0.0).removesuffix(".0")


@dataclass(frozen=True, kw_only=True)
class Term:
    code: str
    name: str = ""
    order: int = 0
    synonyms: tuple[str, ...] = ()

    def __str__(self) -> str:
        return self.name or self.code


def positions_by_spelling(terms: Iterable[Term]) -> dict[str, int]:
    """Codes win over names, and names over synonyms. A spelling that two terms share names neither."""
    listed = list(terms)
    positions: dict[str, int] = {}
    for spellings in (lambda t: t.synonyms, lambda t: [t.name], lambda t: [t.code]):
        pairs = {(folded(text), at) for at, term in enumerate(listed) for text in spellings(term) if text}
        uses = Counter(text for text, _ in pairs)
        positions |= {text: at for text, at in pairs if uses[text] == 1}
    return positions


@dataclass(frozen=True, kw_only=True)
class Answer(Term):
    merged: tuple[str, ...] = ()  # codes that stored cases may hold, and that now count as this answer


YES_NO = (Answer(code="no", name="No", order=1), Answer(code="yes", name="Yes"))


@dataclass(frozen=True, kw_only=True)
class Finding(Term):
    kind: Kind = "yes_no"
    answers: tuple[Answer, ...] = ()
    section: str = ""
    help_text: str = ""
    unit: str = ""
    minimum: float | None = None
    maximum: float | None = None
    cuts: tuple[float, ...] = ()  # band edges that an expert set; none means automatic
    normal: str = ""  # the answer of a patient in whom nothing is wrong here; "no", for a yes/no finding without one
    burden: Burden = "question"
    snomed: str = ""
    loinc: str = ""
    formula: str = ""  # how a derived finding is computed from others
    replaces_parts: bool = False  # a derived finding counts in place of its parts; otherwise only they do
    also_asked: bool = False  # a derived finding may be entered directly too
    criteria_for: str = ""  # the diagnosis that a criteria set classifies

    def __post_init__(self) -> None:
        answers = {"yes_no": YES_NO, "choice": self.answers, "number": ()}[self.kind]
        object.__setattr__(self, "answers", tuple(sorted(answers, key=attrgetter("code"))))

    @property
    def is_number(self) -> bool:
        return self.kind == "number"

    @property
    def is_test(self) -> bool:
        return self.burden in ("test", "major_test")

    @property
    def is_asked(self) -> bool:
        return not self.formula or self.also_asked

    @property
    def has_weights(self) -> bool:
        return not self.formula or self.replaces_parts

    @cached_property
    def shown_answers(self) -> list[Answer]:
        return sorted(self.answers, key=attrgetter("order"))

    @cached_property
    def answer_by_code(self) -> dict[str, int]:
        return {code: at for at, answer in enumerate(self.answers) for code in (*answer.merged, answer.code)}

    @cached_property
    def answer_by_spelling(self) -> dict[str, int]:
        return positions_by_spelling(self.answers) | {folded(code): at for code, at in self.answer_by_code.items()}

    def unmerged(self) -> Finding:
        """With each merged answer standing on its own again, as cases store it."""
        apart = [replace(answer, merged=()) for answer in self.answers]
        return replace(
            self, answers=(*apart, *(Answer(code=code) for answer in self.answers for code in answer.merged))
        )

    def stored(self, value: float) -> str | float:
        """An answer as a case keeps it: the number itself, or the choice's code."""
        return float(value) if self.is_number else self.answers[int(value)].code

    def describe(self, value: float) -> str:
        return f"{number_text(value)} {self.unit}".strip() if self.is_number else str(self.answers[int(value)])

    def problems(self) -> list[str]:
        found = _repeats(self.answers, f"answers of {self.code}")
        if folded(self.code) in map(folded, CASE_COLUMNS):
            found.append(f"{quoted(self.code)} is a column of the case file, so it cannot be a finding.")
        if self.minimum is not None and self.maximum is not None and self.minimum >= self.maximum:
            found.append(f"The minimum of {self.code} must be below its maximum.")
        if self.criteria_for and not (self.formula and self.kind == "yes_no"):
            found.append(f"As a criteria set, {self.code} must be a derived yes/no finding.")
        if any(low >= high for low, high in pairwise(self.cuts)):
            found.append(f"The band edges of {self.code} must rise from left to right.")
        return found


@dataclass(frozen=True, kw_only=True)
class Diagnosis(Term):
    description: str = ""
    icd10: str = ""
    dangerous: bool = False  # it stays in view however unlikely it is


@dataclass(frozen=True)
class Vocabulary:
    findings: tuple[Finding, ...]
    diagnoses: tuple[Diagnosis, ...]

    def __post_init__(self) -> None:
        for terms in ("findings", "diagnoses"):
            object.__setattr__(self, terms, tuple(sorted(getattr(self, terms), key=attrgetter("code"))))

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        return hash((self.findings, self.diagnoses))

    @cached_property
    def finding_by_code(self) -> dict[str, int]:
        return {finding.code: at for at, finding in enumerate(self.findings)}

    @cached_property
    def diagnosis_by_code(self) -> dict[str, int]:
        return {diagnosis.code: at for at, diagnosis in enumerate(self.diagnoses)}

    @cached_property
    def finding_by_spelling(self) -> dict[str, int]:
        return positions_by_spelling(self.findings)

    @cached_property
    def diagnosis_by_spelling(self) -> dict[str, int]:
        return positions_by_spelling(self.diagnoses)

    @cached_property
    def shown_findings(self) -> list[Finding]:
        return sorted(self.findings, key=attrgetter("order"))

    @cached_property
    def asked_findings(self) -> list[Finding]:
        return [finding for finding in self.shown_findings if finding.is_asked]

    @cached_property
    def shown_diagnoses(self) -> list[Diagnosis]:
        return sorted(self.diagnoses, key=attrgetter("order"))

    def position(self, spelling: str) -> int:
        """Where the finding with this code, name or synonym is."""
        if spelling in self.finding_by_code:
            return self.finding_by_code[spelling]
        if (at := self.finding_by_spelling.get(folded(spelling))) is None:
            raise Refusal(f"There is no finding {quoted(spelling)}.{suggestion(spelling, self.finding_by_code)}")
        return at

    def finding(self, spelling: str) -> Finding:
        return self.findings[self.position(spelling)]

    def diagnosis(self, spelling: str) -> Diagnosis:
        if (at := self.diagnosis_by_spelling.get(folded(spelling))) is None:
            raise Refusal(f"There is no diagnosis {quoted(spelling)}.{suggestion(spelling, self.diagnosis_by_code)}")
        return self.diagnoses[at]

    def check(self) -> None:
        """Refuse, naming every problem at once, a vocabulary that could be read in two ways."""
        found = _repeats(self.findings, "findings") + _repeats(self.diagnoses, "diagnoses")
        for term in (*self.findings, *self.diagnoses):
            if not CODE.fullmatch(term.code):
                found.append(f"{quoted(term.code)} is not a code: use up to 100 letters, digits and underscores.")
        if "case_id" in self.diagnosis_by_code:
            found.append("“case_id” is a column of the predictions, so it cannot be a diagnosis.")
        refuse_any(found + [problem for finding in self.findings for problem in finding.problems()])


def _repeats(terms: Iterable[Term], what: str) -> list[str]:
    uses = Counter(folded(term.code) for term in terms)
    return [f"Two {what} have the code {quoted(code)}, ignoring case." for code, count in uses.items() if count > 1]
