"""Why a diagnosis has its probability: the steps from its prior, and what stands behind each."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import SupportsInt

import numpy as np

from evaluation.tables import count, ratio
from inference.arrays import Floats, logistic
from inference.knowledge import Knowledge
from inference.reported import wording
from inference.vocabulary import Diagnosis, Finding

MOST_STEPS = 10
NEGLIGIBLE = 0.005


@dataclass(frozen=True)
class Step:
    name: str
    factor: float  # on the odds
    before: float
    after: float
    basis: str = ""
    override: str = ""


def waterfall(knowledge: Knowledge, patient: Floats, diagnosis: Diagnosis) -> list[Step]:
    """The prior, the findings for, those against, and the rest. The last step ends on the probability."""
    at, findings = knowledge.vocabulary.diagnosis_by_code[diagnosis.code], knowledge.vocabulary.findings
    explanation, counted = knowledge.explain(patient), knowledge.inputs(patient)[0]
    effects, cells = explanation.answers[0, :, at], knowledge.learned.counts.grid.cells(counted)[0]
    strongest = sorted(np.flatnonzero(~np.isnan(counted[0])), key=lambda column: -abs(effects[column]))
    shown = sorted(strongest[:MOST_STEPS], key=lambda column: (effects[column] < 0, -abs(effects[column])))
    parts = [("Before any answer", explanation.prior[at], *_prior_basis(knowledge, diagnosis, at))]
    for column in shown:
        finding, value = findings[column], counted[0, column]
        reported = wording.basis(knowledge.authored, counted, int(column))
        basis = _answer_basis(knowledge, cells[column], at, reported), _override(knowledge, finding, value, diagnosis)
        parts.append((f"{finding}: {finding.describe(value)}", effects[column], *basis))
    if rest := strongest[MOST_STEPS:]:
        parts.append((f"{len(rest)} weaker answers", effects[rest].sum(), _rest_basis(knowledge, counted, rest), ""))
    if abs(explanation.rivals[0, at]) > NEGLIGIBLE:
        parts.append(
            ("Rival diagnoses", explanation.rivals[0, at], "How the others fare, on all answers and rules.", "")
        )
    else:
        # Too small for a step of its own, but the steps must still add up.
        name, score, counted_in, overridden = parts.pop()
        parts.append((name, score + explanation.rivals[0, at], counted_in, overridden))
    if explanation.rules[0, at]:
        fired = (rule.sentence() for rule in knowledge.fired(patient) if rule.diagnosis == diagnosis)
        parts.append(("Rules", explanation.rules[0, at], " ".join(fired), ""))
    scores = np.array([part[1] for part in parts]).clip(-np.inf, 700)
    after = logistic(scores.cumsum()).tolist()
    return [
        Step(name, float(np.exp(score)), start, end, basis, override)
        for (name, _, basis, override), score, start, end in zip(parts, scores, [0.0, *after], after, strict=False)
    ]


def _prior_basis(knowledge: Knowledge, diagnosis: Diagnosis, at: int) -> tuple[str, str]:
    counts, authored = knowledge.learned.counts, knowledge.authored
    basis = f"{count(counts.prevalence[at])} of {counts.prevalence_cases:,} learning cases had it."
    basis += " Those that were sought out are left out here." * (counts.prevalence_cases < counts.cases)
    if reported := wording.basis(authored, np.full((1, len(authored.vocabulary.findings)), np.nan), None):
        basis = f"{reported} {basis}" if counts.prevalence_cases else reported
    edit = authored.prior_override(diagnosis.code)
    return basis, f"Set by {edit.signature}" if edit else ""


def _rest_basis(knowledge: Knowledge, counted: Floats, columns: Iterable[SupportsInt]) -> str:
    entries = (entry for column in columns for entry in wording.bearing_on(knowledge.authored, counted, int(column)))
    named = wording.sources(entry.edit for entry in entries)
    return f"Reported: {named}." if named else ""


def _answer_basis(knowledge: Knowledge, cell: int, at: int, reported: str) -> str:
    counts = knowledge.learned.counts
    if not counts.informed[cell, at]:
        return reported or "No learning cases bear on this."
    with_it = f"{count(counts.positive[cell, at])} of {count(counts.answered_positive[cell, at])}"
    without = f"{count(counts.negative[cell, at])} of {count(counts.answered_negative[cell, at])}"
    return f"Seen in {with_it} with it, and {without} without. {reported}".strip()


def _override(knowledge: Knowledge, finding: Finding, value: float, diagnosis: Diagnosis) -> str:
    authored = knowledge.authored
    if switch := authored.edits.get(("switches", finding.code, diagnosis.code)):
        return f"Switched off by {switch.signature}"
    for override in authored.overrides:
        if (override.diagnosis == diagnosis.code or authored.two_sided) and override.covers(finding, value):
            scope = knowledge.vocabulary.diagnosis(override.diagnosis)
            return f"Likelihood ratio for {scope} set to {ratio(override.ratio)} by {override.signature}"
    return ""
