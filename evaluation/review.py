"""Everything in a draft that deserves a second look, all at once."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from evaluation.checks import run_checks
from evaluation.differences import override_subject
from evaluation.rule_trials import trials
from inference.arrays import Floats
from inference.knowledge import Knowledge
from inference.rules import Rule, rule_effects
from inference.weights import Weights

STRONG_OVERLAP = 0.6
NEGLIGIBLE_RATIO = 1.2
Z_99 = 2.576
TOPICS = {
    "checks": "Checks that fail",
    "contradictions": "Contradictory rules",
    "exclusions": "Rules that exclude confirmed cases",
    "idle": "Rules that never fire",
    "contradicted": "Overrides that the cases contradict",
    "stranded": "Overrides whose band or answer is gone",
    "muted": "Overrides that do not take full effect",
    "overlap": "Findings that overlap strongly",
    "useless": "Findings that add nothing",
}


@dataclass(frozen=True)
class Remark:
    topic: str
    text: str
    finding: str = ""  # the code of the finding whose page deals with it


def review(knowledge: Knowledge, known: Floats, truth: Floats) -> dict[str, list[Remark]]:
    """By topic. `known` and `truth` are the learning cases'."""
    weights = Weights(knowledge)
    remarks = [
        *(Remark("checks", f"{o.name}. {o.sentence} Found: {o.found}.") for o in run_checks(knowledge) if not o.passed),
        *_contradictions(knowledge),
        *_rules_on_cases(knowledge, known, truth),
        *_overrides(weights),
        *_findings(weights),
    ]
    return {title: [remark for remark in remarks if remark.topic == topic] for topic, title in TOPICS.items()}


def _contradictions(knowledge: Knowledge) -> Iterator[Remark]:
    vocabulary, rules = knowledge.vocabulary, knowledge.authored.parsed_rules

    def asks(rule: Rule) -> set[int]:
        return {test.column for test in rule.condition.tests()}

    for one, other in combinations(rules, 2):
        opposed = one.diagnosis == other.diagnosis and (one.factor - 1) * (other.factor - 1) < 0
        # Factors on unrelated findings simply multiply. An exclusion silences the other rule, whatever it reads.
        if opposed and (one.excludes or other.excludes or asks(one) & asks(other)):
            tried = trials([one, other], vocabulary).answers
            if (one.fires(tried) & other.fires(tried)).any():
                yield Remark("contradictions", f"One patient can meet both: {one.sentence()} {other.sentence()}")
    exclusions, diagnoses = [rule for rule in rules if rule.excludes], len(vocabulary.diagnoses)
    if exclusions and len({rule.column for rule in exclusions}) == diagnoses:
        tried = trials(exclusions, vocabulary).answers
        for row in np.flatnonzero(np.isneginf(rule_effects(exclusions, tried, diagnoses)).all(axis=1))[:1]:
            together = " ".join(rule.sentence() for rule in exclusions if rule.fires(tried[[row]])[0])
            yield Remark("contradictions", f"Together these can exclude every diagnosis: {together}")


def _rules_on_cases(knowledge: Knowledge, known: Floats, truth: Floats) -> Iterator[Remark]:
    for rule in knowledge.authored.parsed_rules:
        fires = rule.fires(known)
        if not fires.any():
            tried = trials([rule], knowledge.vocabulary)
            if tried.exhaustive and not rule.fires(tried.answers).any():
                yield Remark("idle", f"{rule.sentence()} No plausible answers can meet this.")
            elif len(known):
                yield Remark("idle", f"{rule.sentence()} No learning case meets this.")
        elif rule.excludes and (confirmed := int((truth[fires, rule.column] == 1).sum())):
            yield Remark("exclusions", f"{rule.sentence()} Learning cases that meet this and had it: {confirmed:,}.")


def _overrides(weights: Weights) -> Iterator[Remark]:
    vocabulary, (counted, variance) = weights.knowledge.vocabulary, weights.counted
    for override in weights.knowledge.authored.overrides:
        finding, subject = vocabulary.finding(override.finding), override_subject(override, vocabulary)
        if override in weights.stranded:
            effect = "It stays in force on its own range." if finding.is_number else "It has no effect."
            yield Remark("stranded", f"{subject}. {effect}", finding.code)
            continue
        cell = (
            weights.counts.grid.rows_for(finding, override.answer)[0],
            vocabulary.diagnosis_by_code[override.diagnosis],
        )
        if replacing := weights.replaced_by.get(finding.code):
            yield Remark("muted", f"{subject}: it counts only while {replacing} is blank.", finding.code)
        elif abs(np.log(weights.in_force[cell] / override.ratio)) > np.log(NEGLIGIBLE_RATIO):
            why = "the finding is switched off, or other overrides of this answer pull against it"
            yield Remark(
                "muted",
                f"{subject}: set to {override.ratio:.3g}, but is {weights.in_force[cell]:.3g}, since {why}.",
                finding.code,
            )
        low, high = np.exp(counted[cell] + Z_99 * np.sqrt(variance[cell]) * np.array([-1, 1]))
        if weights.counts.informed[cell] and not low <= override.ratio <= high:
            text = f"{subject}: set to {override.ratio:.3g}, but the cases give {low:.2g} to {high:.3g} (99% interval)."
            yield Remark("contradicted", text, finding.code)


def _findings(weights: Weights) -> Iterator[Remark]:
    knowledge = weights.knowledge
    findings, calibration, off = (
        knowledge.vocabulary.findings,
        knowledge.learned.calibration,
        knowledge.authored.switched_off,
    )
    correlation = np.triu(np.sqrt(calibration.overlap * calibration.overlap.T))
    for one, other in np.argwhere(correlation >= STRONG_OVERLAP):
        if one not in off and other not in off:
            text = f"{findings[one]} and {findings[other]}: their evidence correlates {correlation[one, other]:.2f}."
            yield Remark("overlap", text, findings[one].code)
    overridden = {override.finding for override in knowledge.authored.overrides}
    for at, finding in enumerate(findings):
        rows = calibration.grid.rows(finding)
        if at in off or finding.code in overridden or not finding.has_weights:
            continue
        if not calibration.total[rows].any():
            yield Remark("useless", f"{finding}: no learning case answered it, and it has no override.", finding.code)
            continue
        alone = calibration.weights[rows][calibration.total[rows] > 0]
        in_full = weights.share_that_counts[at] * alone + calibration.corrections[rows][calibration.total[rows] > 0]
        if max(np.ptp(table, axis=0).max() for table in (alone, in_full)) < np.log(NEGLIGIBLE_RATIO):
            yield Remark(
                "useless", f"{finding}: its answers differ by less than a fifth in every diagnosis.", finding.code
            )
