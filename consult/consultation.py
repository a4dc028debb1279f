"""What the knowledge says about one patient. The page shows this, and the API returns it."""

from dataclasses import dataclass

import numpy as np

from consult.reasons import Step, waterfall
from consult.source import Source, TrackRecord
from consult.sureness import Distribution, Stage, distribution, path_through_tests
from evaluation.differences import answer_name
from inference.arrays import Floats
from inference.conditions import AtLeast, Points
from inference.expressions import YesNo
from inference.knowledge import Knowledge
from inference.normals import looks_present_only, with_rest_normal
from inference.outcomes import Estimate, estimates
from inference.uncertainty import uncertain
from inference.vocabulary import number_text

MOST_SUGGESTIONS = 6
WORTH_ASKING = 0.01  # how far the two readings of a record must differ
LEAST_INFORMATION = 1e-4


@dataclass(frozen=True)
class Likelihood:
    diagnosis: str
    name: str
    probability: float
    low: float  # its 95% interval, over both readings if there are two
    high: float
    if_rest_normal: float | None  # given while it is unclear whether the blanks were skipped as normal
    dangerous: bool
    excluded_by: list[str]

    @property
    def readings(self) -> list[float]:
        return sorted([self.probability, self.probability if self.if_rest_normal is None else self.if_rest_normal])

    @property
    def span(self) -> list[float]:
        return [self.low, self.high]


@dataclass(frozen=True)
class Question:
    finding: str
    name: str
    bits: float
    burden: str


@dataclass(frozen=True)
class Support:
    finding: str
    name: str
    answer: str
    probability: float


@dataclass(frozen=True)
class TestRange:
    finding: str
    name: str
    lowest: float
    highest: float


@dataclass(frozen=True)
class Criteria:
    finding: str
    name: str
    diagnosis: str
    state: str  # met, not met or open
    points: str
    missing: list[str]


@dataclass(frozen=True)
class Focus:
    """More about one diagnosis."""

    diagnosis: str
    name: str
    why: list[Step]
    track_record: TrackRecord | None
    support: list[Support]
    tests: list[TestRange]
    distribution: Distribution | None
    path: list[Stage]


@dataclass(frozen=True)
class Consultation:
    snapshot: int
    simulated: bool
    unconfirmed_figures: int
    population: str
    learned_from: int
    tested_on: int
    answered: int
    present_only: bool
    diagnoses: list[Likelihood]  # the likeliest first, and the excluded last
    red_flags: list[str]
    ask_next: list[Question]
    criteria: list[Criteria]
    outcomes: list[Estimate]
    focus: Focus


def consultation(source: Source, patient: Floats, focus: str = "", *, rest_not_asked: bool = False) -> Consultation:
    """`focus` is a diagnosis's code; by default, the likeliest."""
    knowledge = source.knowledge
    vocabulary, normals, rules = knowledge.vocabulary, knowledge.authored.normals, knowledge.fired(patient)
    sureness = uncertain(knowledge, np.vstack([patient, with_rest_normal(normals, patient)]))
    (entered, filled), (lows, highs) = sureness.probability, sureness.interval
    matters = np.abs(filled - entered).max() >= WORTH_ASKING
    present_only = bool(matters and not rest_not_asked and looks_present_only(normals, patient)[0])
    readings = 2 if present_only else 1
    lowest, highest = lows[:readings].min(axis=0).tolist(), highs[:readings].max(axis=0).tolist()
    ranked = [
        Likelihood(
            d.code,
            str(d),
            float(entered[at]),
            lowest[at],
            highest[at],
            float(filled[at]) if present_only else None,
            d.dangerous,
            [rule.sentence() for rule in rules if rule.excludes and rule.column == at],
        )
        for at, d in enumerate(vocabulary.diagnoses)
    ]
    ranked.sort(key=lambda one: (bool(one.excluded_by), -one.readings[-1]))
    chosen, outlook = vocabulary.diagnosis(focus or ranked[0].diagnosis), source.possibilities.outlook(patient, entered)
    at, answered = vocabulary.diagnosis_by_code[chosen.code], int((~np.isnan(patient)).sum())
    tests = (TestRange(f.code, str(f), float(low[at]), float(high[at])) for f, low, high in outlook.ranges())
    return Consultation(
        snapshot=source.number,
        simulated=knowledge.authored.about.simulated,
        unconfirmed_figures=knowledge.authored.unconfirmed,
        population=knowledge.authored.about.population,
        learned_from=knowledge.learned.counts.cases,
        tested_on=source.tested_on,
        answered=answered,
        present_only=present_only,
        diagnoses=ranked,
        red_flags=list(dict.fromkeys(rule.flag for rule in rules if rule.flag)),
        ask_next=[
            Question(f.code, str(f), bits, f.burden) for f, bits in outlook.best_questions() if bits > LEAST_INFORMATION
        ][:MOST_SUGGESTIONS],
        criteria=_criteria(knowledge, patient),
        outcomes=[
            estimate
            for one in ranked
            if not one.excluded_by
            for estimate in estimates(knowledge.authored.outcomes, one.diagnosis, one.probability)
        ],
        focus=Focus(
            chosen.code,
            str(chosen),
            waterfall(knowledge, patient, chosen),
            source.track_record(float(entered[at]), answered),
            [Support(f.code, str(f), answer_name(f, code), p) for f, code, p in outlook.support(at)[:MOST_SUGGESTIONS]],
            sorted(tests, key=lambda test: test.lowest - test.highest),
            distribution(float(entered[at]), float(sureness.deviation[0, at])),
            path_through_tests(knowledge, patient, at),
        ),
    )


def _criteria(knowledge: Knowledge, patient: Floats) -> list[Criteria]:
    vocabulary, derivations = knowledge.vocabulary, knowledge.authored.derivations
    known, found = derivations.known(patient), []
    is_blank = np.isnan(known[0]).tolist()
    for one in sorted(derivations.derived, key=lambda one: vocabulary.findings[one.column].order):
        finding = vocabulary.findings[one.column]
        if not (finding.criteria_for and isinstance(one.formula, YesNo)):
            continue
        condition, points = one.formula.condition, ""
        for part in condition.parts if isinstance(condition, AtLeast) else [condition]:
            if isinstance(part, Points):
                fewest, most = (number_text(bound[0]) for bound in part.bounds(known))
                points = (
                    f"{fewest if fewest == most else f'{fewest} to {most}'} points; {number_text(part.needed)} needed"
                )
        state = "open" if is_blank[one.column] else "met" if known[0, one.column] else "not met"
        blanks = (vocabulary.findings[at] for at in one.parts if is_blank[at] and state == "open")
        missing = [finding.code for finding in sorted(blanks, key=lambda blank: blank.order) if finding.is_asked]
        found.append(Criteria(finding.code, str(finding), finding.criteria_for, state, points, missing))
    return found
