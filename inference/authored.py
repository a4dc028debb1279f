"""The part of a knowledge base that people write."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Any

from inference.arrays import Floats
from inference.checks import check_problems
from inference.derived import Derivations, derivations
from inference.edits import (
    EDIT_KINDS,
    Check,
    Edit,
    OutcomeGroup,
    Override,
    Page,
    PriorOverride,
    Reported,
    SwitchOff,
    WrittenRule,
)
from inference.errors import Refusal, quoted, refuse_any
from inference.grammar import parse_rule
from inference.normals import normal_answers
from inference.outcomes import outcome_problems
from inference.overrides import check_overrides
from inference.pages import page_problems
from inference.reported.entries import Entry, entries_of
from inference.rules import Rule
from inference.settings import Settings
from inference.vocabulary import Vocabulary

Key = tuple[str, ...]
_parsed = lru_cache(maxsize=4096)(parse_rule)


@dataclass(frozen=True, kw_only=True)
class About:
    """What people should know about the source of the knowledge."""

    description: str = ""
    population: str = ""
    credit: str = ""
    simulated: bool = False


@dataclass(frozen=True, kw_only=True)
class Authored:
    vocabulary: Vocabulary
    settings: Settings = field(default_factory=Settings)
    about: About = field(default_factory=About)
    overrides: tuple[Override, ...] = ()
    priors: tuple[PriorOverride, ...] = ()
    switches: tuple[SwitchOff, ...] = ()
    rules: tuple[WrittenRule, ...] = ()
    checks: tuple[Check, ...] = ()
    pages: tuple[Page, ...] = ()
    outcomes: tuple[OutcomeGroup, ...] = ()
    reported: tuple[Reported, ...] = ()

    @cached_property
    def edits(self) -> dict[Key, Edit]:
        return {edit.key: edit for kind in EDIT_KINDS for edit in getattr(self, kind)}

    def with_edits(self, put: Iterable[Edit] = (), drop: Iterable[Key] = ()) -> Authored:
        dropped = set(drop)
        edits = {key: edit for key, edit in self.edits.items() if key not in dropped} | {edit.key: edit for edit in put}
        kinds: dict[str, Any] = {
            kind: tuple(edits[key] for key in sorted(edits) if key[0] == kind) for kind in EDIT_KINDS
        }
        return replace(self, **kinds)

    @cached_property
    def parsed_rules(self) -> list[Rule]:
        parsed, problems = [], []
        for rule in self.rules:
            try:
                parsed.append(_parsed(rule.text, self.vocabulary))
            except Refusal as refusal:
                problems.append(f"The rule {quoted(rule.text, 200)} would not work. {refusal}")
        refuse_any(problems)
        return parsed

    @cached_property
    def derivations(self) -> Derivations:
        return derivations(self.vocabulary)

    @cached_property
    def normals(self) -> Floats:
        return normal_answers(self.vocabulary)

    @property
    def unconfirmed(self) -> int:
        """How many reported figures nobody has checked against their publication."""
        return sum(entry.status == "unconfirmed" for entry in self.reported)

    @cached_property
    def reported_entries(self) -> list[Entry]:
        return entries_of(self.reported, self.vocabulary)

    @property
    def two_sided(self) -> bool:
        """With two exclusive diagnoses, whatever is said of one is said of the other."""
        return self.settings.exclusive and len(self.vocabulary.diagnoses) == 2

    @cached_property
    def switched_off(self) -> list[int]:
        """The findings that say nothing about any diagnosis."""
        codes = {switch.finding for switch in self.switches if not switch.diagnosis or self.two_sided}
        return sorted(self.vocabulary.finding_by_code[code] for code in codes)

    def prior_override(self, diagnosis: str) -> PriorOverride | None:
        return next((edit for edit in self.priors if edit.diagnosis == diagnosis or self.two_sided), None)

    def orphans(self) -> list[Edit]:
        """Overrides and switches of a finding or diagnosis that is gone."""
        findings, diagnoses = {"", *self.vocabulary.finding_by_code}, {"", *self.vocabulary.diagnosis_by_code}
        edits: list[Override | PriorOverride | SwitchOff] = [*self.overrides, *self.priors, *self.switches]
        return [e for e in edits if e.diagnosis not in diagnoses or getattr(e, "finding", "") not in findings]

    def check(self) -> None:
        self.vocabulary.check()
        self.settings.check()
        normal_answers(self.vocabulary)
        refuse_any(
            [f"An edit names a finding or diagnosis that does not exist: {' '.join(e.key)}." for e in self.orphans()]
        )
        if len(self.edits) < sum(len(getattr(self, kind)) for kind in EDIT_KINDS):
            raise Refusal("Two edits set the same thing.")
        check_overrides(self.vocabulary, self.overrides, self.priors, exclusive=self.settings.exclusive)
        refuse_any([problem for check in self.checks for problem in check_problems(check, self.vocabulary)])
        refuse_any([problem for page in self.pages for problem in page_problems(page)])
        refuse_any(outcome_problems(self.outcomes, self.vocabulary))
        # Compiling them is the check.
        _ = self.derivations, self.parsed_rules, self.reported_entries
