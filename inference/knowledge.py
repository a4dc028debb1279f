"""The frozen knowledge object: everything that turns answers into probabilities."""

from dataclasses import dataclass, field
from functools import cached_property, partial

import numpy as np

from inference.arrays import Flags, Floats, blocks
from inference.authored import Authored
from inference.calibrated.model import calibrated
from inference.derived import Derivations, blanked
from inference.formulas import classical, modified
from inference.learned import Learned
from inference.model import Explanation, Model
from inference.overrides import priors_in_force
from inference.reported.model import with_reported
from inference.rules import Rule, rule_effects
from inference.settings import Method
from inference.vocabulary import Vocabulary

ANSWERS_AT_A_TIME, FEWEST_AT_A_TIME = 65_000, 256


@dataclass(frozen=True)
class Knowledge:
    """`answers` is always patients × findings, as they were entered."""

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
        """Patients × diagnoses. One patient is a batch of one."""
        model = self.model(method)
        by_state = model.probabilities(*self.inputs(answers)) if len(answers) == 1 else self._in_blocks(model, answers)
        return by_state[:, : len(self.vocabulary.diagnoses)]

    def _in_blocks(self, model: Model, answers: Floats) -> Floats:
        probabilities = np.empty((len(answers), len(model.prior)))
        with np.errstate():  # which restores the buffer's size
            np.setbufsize(2 * FEWEST_AT_A_TIME)  # NumPy copies broadcast rows much shorter than its buffer into it
            for block in blocks(len(answers), max(ANSWERS_AT_A_TIME // (answers.shape[1] or 1), FEWEST_AT_A_TIME)):
                probabilities[block] = model.probabilities(*self.inputs(answers[block]))
        return probabilities

    def explain(self, answers: Floats, method: Method | None = None) -> Explanation:
        return self.model(method).explain(*self.inputs(answers))

    def inputs(self, answers: Floats) -> tuple[Floats, Floats]:
        """What a model scores: the answers that count as evidence, and what the rules add to each state."""
        derivations = self.authored.derivations
        known = self.known(answers)
        evidence = derivations.evidence(blanked(derivations.weighed(known), self.authored.switched_off))
        return evidence, rule_effects(self.authored.parsed_rules, known, len(self.learned.counts.prior))

    def known(self, answers: Floats) -> Floats:
        """With those derived findings filled in that weights and rules read."""
        return self._scored.known(answers)

    def excluded(self, answers: Floats) -> Flags:
        """Patients × diagnoses: which a rule has excluded."""
        return np.isneginf(self.inputs(answers)[1][:, : len(self.vocabulary.diagnoses)])

    def fired(self, patient: Floats) -> list[Rule]:
        """The rules that fire for a batch of one."""
        known = self.known(patient)
        return [rule for rule in self.authored.parsed_rules if rule.fires(known)[0]]

    @cached_property
    def _scored(self) -> Derivations:
        """The derived findings that have weights or that rules read. Criteria sets seldom do, and are slow."""
        derivations, rules = self.authored.derivations, self.authored.parsed_rules
        weighed = (one.column for one in derivations.derived if one.replaces_parts)
        return derivations.needed_for([*weighed, *(test.column for rule in rules for test in rule.condition.tests())])

    def _compile(self, method: Method) -> Model:
        authored, counts, settings = self.authored, self.learned.counts, self.authored.settings
        prior = priors_in_force(counts.prior, authored.priors, self.vocabulary, exclusive=settings.exclusive)
        if authored.reported:
            return with_reported(self.learned, prior, authored, partial(self._learned_model, method))
        return self._learned_model(method, prior)

    def _learned_model(self, method: Method, prior: Floats) -> Model:
        authored, counts = self.authored, self.learned.counts
        if method == "calibrated":
            return calibrated(self.learned, prior, authored)
        return classical(counts, prior, authored) if method == "classical" else modified(counts, prior, authored)
