"""The evaluation of Diamond and others (1983): prevalence against probability, for each combination of tests."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np

from evaluation.breakdowns import FEWEST_CASES
from evaluation.calibration import Tally
from evaluation.measures import band_totals, clipped
from evaluation.prevalence_curve import MEASURES, curve_measures, moments
from evaluation.resampling import with_interval
from evaluation.sections import by_combination, sections_of_tests
from evaluation.significance import Group, psi_of_difference
from inference.arrays import Floats, Indices
from inference.cases import Cases
from inference.knowledge import Knowledge

# Fewer than the other intervals have, since there is a curve for each diagnosis, combination and resample.
MOST_RESAMPLES = 400


@dataclass(frozen=True)
class Estimates:
    """Some patients' probabilities. Column 0 is all diagnoses together, and the others are each diagnosis."""

    rows: Indices  # the patients
    sums: Floats  # (1, p, p²) × (having, others) × columns × the patients themselves and then each resample
    bands: Floats  # columns × (pairs, expected, observed) × probability bands

    @classmethod
    def of(cls, rows: Indices, truth: Floats, predicted: Floats, times: Floats) -> Estimates:
        p, sides = clipped(predicted).T, np.array([truth.T, 1 - truth.T])
        terms = np.array([sides * p**power for power in range(3)])
        sums = np.tensordot(terms, times if len(rows) == len(times) else times[rows], axes=1)
        bands = np.array([band_totals(y, x) for y, x in zip(truth.T, predicted.T, strict=True)])
        return cls(
            rows,
            np.concatenate([sums.sum(axis=2, keepdims=True), sums], axis=2),
            np.concatenate([bands.sum(axis=0, keepdims=True), bands]),
        )

    @classmethod
    def pooled(cls, parts: Sequence[Estimates]) -> Estimates:
        """The parts share their resamples, so all of a patient's estimates are drawn together."""
        rows = np.unique(np.concatenate([part.rows for part in parts]))
        return cls(rows, np.sum([part.sums for part in parts], axis=0), np.sum([part.bands for part in parts], axis=0))


def prevalence_report(knowledge: Knowledge, cases: Cases, predicted: Floats, drawn: Floats) -> dict[str, Any]:
    truth, sections = cases.truth, sections_of_tests(knowledge.vocabulary, cases.answers)
    times = np.hstack([np.ones((len(cases), 1)), drawn[:, :MOST_RESAMPLES]])
    whole = _fits(Estimates.of(np.arange(len(cases)), truth, predicted, times), truth)
    parts = {
        kept: Estimates.of(
            rows, truth[rows], predicted[rows] if len(kept) == len(sections) else knowledge.predict(answers), times
        )
        for kept, rows, answers in by_combination(sections, cases.answers)
    }
    each = {kept: _fits(part, truth) for kept, part in parts.items()}
    pooled = _fits(Estimates.pooled(list(parts.values())), truth, independent=False) if parts else None
    overall, *diagnoses = (
        {
            "all_answers": fit,
            "combinations": [{"sections": list(kept), **fits[at]} for kept, fits in each.items()],
            "pooled": pooled[at] if pooled else None,
        }
        for at, fit in enumerate(whole)
    )
    return {
        "sections": list(sections),
        "every_combination": not sections or len(parts) == 2 ** len(sections),
        "overall": overall,
        "diagnoses": dict(zip(knowledge.vocabulary.diagnosis_by_code, diagnoses, strict=True)),
    }


def _fits(estimates: Estimates, truth: Floats, independent: bool = True) -> list[dict[str, Any]]:
    own = truth[estimates.rows]
    sides = np.array([own > 0, own < 1])
    # However many estimates a patient has, they are one patient.
    patients = np.column_stack([sides.any(axis=2).sum(axis=1), sides.sum(axis=1)]).T.tolist()
    return [
        {"patients": len(own), "cases": counts[0]}
        | _fit(estimates.sums[:, :, at], estimates.bands[at], counts, independent)
        for at, counts in enumerate(patients)
    ]


def _fit(sums: Floats, bands: Floats, patients: list[int], independent: bool) -> dict[str, Any]:
    if min(patients) < FEWEST_CASES:
        return {"fitted": False, "too_few": True}
    size, mean, variance = moments(sums[:, :, 0])
    if np.isnan(variance).any():
        return {"fitted": False, "too_few": False}
    groups = [Group(*row) for row in np.column_stack([size, mean, np.sqrt(variance)]).tolist()]
    observed = Tally(0, 0, bands).curve()
    if not independent:
        # Wilson's intervals would take each estimate for another patient.
        observed = [point | {"low": None, "high": None} for point in observed]
    return {
        "fitted": True,
        "too_few": False,
        "having": asdict(groups[0]),
        "others": asdict(groups[1]),
        **{name: with_interval(row[0], row[1:]) for name, row in zip(MEASURES, curve_measures(sums), strict=True)},
        "psi": psi_of_difference(*(replace(g, size=min(g.size, n)) for g, n in zip(groups, patients, strict=True))),
        "observed": observed,
    }
