"""The frozen knowledge object: everything that turns answers into probabilities."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from inference.arrays import Flags, Floats
from inference.calibrated.model import calibrated
from inference.errors import Refusal, quoted, refuse_any
from inference.formulas import classical, modified
from inference.grammar import parse_rule
from inference.learning import Learned
from inference.model import Explanation, Model
from inference.normals import normal_answers
from inference.overrides import Override, PriorOverride, check_overrides, priors_in_force
from inference.rules import Rule, WrittenRule, rule_effects
from inference.settings import Method, Settings
from inference.vocabulary import Vocabulary

# Patients are scored in blocks that fit the processor's cache, which also bounds memory.
BLOCK = 4096


@dataclass(frozen=True, kw_only=True)
class About:
    """What people should know about the source of the knowledge."""

    description: str = ""
    population: str = ""
    credit: str = ""
    simulated: bool = False


@dataclass(frozen=True, kw_only=True)
class Authored:
    """The part of a knowledge base that people write."""

    vocabulary: Vocabulary
    settings: Settings = field(default_factory=Settings)
    overrides: tuple[Override, ...] = ()
    priors: tuple[PriorOverride, ...] = ()
    rules: tuple[WrittenRule, ...] = ()
    about: About = field(default_factory=About)

    @cached_property
    def parsed_rules(self) -> list[Rule]:
        parsed, problems = [], []
        for rule in self.rules:
            try:
                parsed.append(parse_rule(rule.text, self.vocabulary))
            except Refusal as refusal:
                problems.append(f"The rule {quoted(rule.text, 200)} would not work. {refusal}")
        refuse_any(problems)
        return parsed

    def check(self) -> None:
        self.vocabulary.check()
        normal_answers(self.vocabulary)
        self.settings.check()
        check_overrides(self.vocabulary, self.overrides, self.priors, exclusive=self.settings.exclusive)
        self.parsed_rules  # noqa: B018  (parsing them is the check)


@dataclass(frozen=True)
class Knowledge:
    authored: Authored
    learned: Learned
    _models: dict[Method, Model] = field(default_factory=dict, init=False, repr=False, compare=False)

    @property
    def vocabulary(self) -> Vocabulary:
        return self.authored.vocabulary

    def model(self, method: Method | None = None) -> Model:
        """The table of terms for a method, by default the knowledge base's own."""
        method = method or self.authored.settings.method
        if method not in self._models:
            self._models[method] = self._compile(method)
        return self._models[method]

    def predict(self, answers: Floats, method: Method | None = None) -> Floats:
        """Patients × diagnoses, from patients × findings. One patient is a batch of one."""
        model = self.model(method)
        probabilities = np.empty((len(answers), len(model.prior)))
        for start in range(0, len(answers), BLOCK):
            block = answers[start : start + BLOCK]
            probabilities[start : start + BLOCK] = model.probabilities(block, self.rule_effects(block))
        return probabilities[:, : len(self.vocabulary.diagnoses)]

    def explain(self, answers: Floats, method: Method | None = None) -> Explanation:
        return self.model(method).explain(answers, self.rule_effects(answers))

    def rule_effects(self, answers: Floats) -> Floats:
        return rule_effects(self.authored.parsed_rules, answers, len(self.learned.counts.prior))

    def excluded(self, answers: Floats) -> Flags:
        """Patients × diagnoses: which a rule has excluded."""
        return np.isneginf(self.rule_effects(answers)[:, : len(self.vocabulary.diagnoses)])

    def _compile(self, method: Method) -> Model:
        authored, counts = self.authored, self.learned.counts
        prior = priors_in_force(counts.prior, authored.priors, self.vocabulary, exclusive=authored.settings.exclusive)
        if method == "calibrated":
            return calibrated(self.learned.calibration, prior, authored.overrides, authored.settings)
        if method == "classical":
            return classical(counts, prior, authored.overrides)
        return modified(counts, prior, authored.overrides, authored.settings)
