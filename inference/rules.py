"""A condition on answers, and its effect on a diagnosis."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from inference.arrays import Flags, Floats
from inference.conditions import TRUE, Condition, word
from inference.overrides import Edit
from inference.vocabulary import Diagnosis


@dataclass(frozen=True, kw_only=True)
class WrittenRule(Edit):
    """A rule as it is stored: its text, and who added it and why."""

    text: str


@dataclass(frozen=True)
class Rule:
    condition: Condition
    diagnosis: Diagnosis
    column: int

    def fires(self, answers: Floats) -> Flags:
        """An unknown condition does not fire, so a blank never does."""
        fired: Flags = self.condition.truth(answers) == TRUE
        return fired

    def text(self) -> str:
        return f"if {self.condition.text()} then exclude {word(self.diagnosis.code)}"

    def sentence(self) -> str:
        return f"If {self.condition.sentence()}, then {self.diagnosis} is excluded."


def rule_effects(rules: Sequence[Rule], answers: Floats, states: int) -> Floats:
    """Patients × states: what the rules add to each log odds. An exclusion is minus infinity."""
    effects = np.zeros((len(answers), states))
    for rule in rules:
        effects[rule.fires(answers), rule.column] = -np.inf
    return effects
