"""A condition on answers, and its effect."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from inference.arrays import Flags, Floats
from inference.conditions import TRUE, Condition, in_quotes, word
from inference.vocabulary import Diagnosis, number_text


@dataclass(frozen=True)
class Rule:
    """It multiplies a diagnosis's odds, where a factor of 0 excludes it; or it raises a red flag."""

    condition: Condition
    diagnosis: Diagnosis | None = None
    column: int = 0
    factor: float = 1.0
    flag: str = ""

    @property
    def excludes(self) -> bool:
        return self.factor == 0

    def fires(self, answers: Floats) -> Flags:
        """An unknown condition does not fire, so a blank never does."""
        fired: Flags = self.condition.truth(answers) == TRUE
        return fired

    def text(self) -> str:
        if self.diagnosis is None:
            effect = f"flag {in_quotes(self.flag)}"
        elif self.excludes:
            effect = f"exclude {word(self.diagnosis.code)}"
        else:
            effect = f"multiply {word(self.diagnosis.code)} by {number_text(self.factor)}"
        return f"if {self.condition.text()} then {effect}"

    def sentence(self) -> str:
        if self.diagnosis is None:
            effect = f"a red flag is raised: “{self.flag}”"
        elif self.excludes:
            effect = f"{self.diagnosis} is excluded."
        else:
            effect = f"the odds of {self.diagnosis} are multiplied by {number_text(self.factor)}."
        return f"If {self.condition.sentence()}, then {effect}"


def rule_effects(rules: Sequence[Rule], answers: Floats, states: int) -> Floats:
    """Patients × states: what the rules add to each log odds. An exclusion is minus infinity."""
    effects = np.zeros((len(answers), states), order="F")
    for rule in rules:
        if rule.diagnosis:
            effects[rule.fires(answers), rule.column] += -math.inf if rule.excludes else math.log(rule.factor)
    return effects
