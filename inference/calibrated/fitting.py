"""Learning the calibrated method's parameters from cases."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import block_diag, csr_array
from threadpoolctl import threadpool_limits

from inference.arrays import Floats, Indices, Real, log_odds, share
from inference.calibrated.cuts import fine_cuts
from inference.calibrated.objective import Objective, Values
from inference.calibrated.overlap import overlap
from inference.calibrated.parameters import Calibration, completeness
from inference.calibrated.shapes import choice_shapes, correction_shape, number_parts, number_shapes
from inference.calibrated.smoothing import Smoothed, smooth
from inference.cases import Cases, stable_hash
from inference.counts import Counts, count
from inference.derived import derivations
from inference.grid import Grid
from inference.model import with_blank_row
from inference.progress import Progress, part_of
from inference.rivals import rival_shares
from inference.vocabulary import Vocabulary

# Weights are learned from every case. Discounts and corrections are fitted on a sample, which bounds time and memory.
MOST_CASES, MOST_NUMBERS = 20_000, 30_000_000
ROWS_WANTED, FEWEST_COPIES, MOST_COPIES = 6000, 3, 12
WHOLE_COPY_COUNTS_AS = 0.4

# Prior standard deviations. A correction's is CORRECTION × (FLOOR + the size of the finding's own weights).
OVERLAP_SPREAD, RIVALRY_SPREAD = 1.5, 0.35
CORRECTION_SPREAD, CORRECTION_FLOOR = 0.28, 0.6
# A correction may also shift all of a finding's answers alike, since who was asked can say something too.
CORRECTION_LEVEL = 1.0
# The cases then widen or narrow the corrections' prior, by MacKay's update. Corrections share their
# information with each other and with the weights, so each is credited with only part of its curvature.
ROUNDS, OWN_CURVATURE, SPREAD_PSEUDO_COUNT = 3, 0.4, 4
CAUTION = 4
MOST_STEPS = 60
DIGITS = 6


def calibrate(counts: Counts, cases: Cases, states: Floats, progress: Progress, *, exclusive: bool) -> Calibration:
    # The matrices are small, so threads only cost time, and would make the last digits depend on the machine.
    with threadpool_limits(1):
        fine, shapes, correction_shapes = _fine_counts(counts.grid, cases, states)
        progress(0.15)
        smoothed = smooth(fine, shapes)
        progress(0.3)
        findings = len(shapes)
        # Plain Bayes, which is where it stays when there is nothing to fit.
        calibration = Calibration(
            grid=fine.grid,
            total=fine.total,
            weights=smoothed.weights,
            variances=smoothed.variances.round(DIGITS),
            corrections=np.zeros_like(smoothed.weights),
            overlap=np.zeros((findings, findings)),
            overlap_strength=0.0,
            crowding=0.0,
            rivalry=np.ones(states.shape[1]),
        )
        if counts.prevalence_cases and fine.informed.any():
            prior = counts.prior / counts.prior.sum() if exclusive else counts.prior
            rows = _sample(cases, findings * states.shape[1])
            basis, finding_of_curve = _basis(fine, correction_shapes)
            objective = _objective(calibration, smoothed, cases.answers[rows], states[rows], prior, basis, exclusive)
            sizes = _weight_sizes(calibration)
            values = _fit(objective, sizes, finding_of_curve, part_of(progress, 0.4, 1))
            strength, crowding = objective.strength_and_crowding(values)
            calibration = replace(
                calibration,
                corrections=(basis @ values.corrections)[:-1] * fine.informed,
                overlap=objective.overlap,
                overlap_strength=round(strength, DIGITS),
                crowding=round(crowding, DIGITS),
                rivalry=np.exp(values.rivalry).round(DIGITS),
            )
    progress(1)
    # A handful of cases cannot show which findings overlap, so what they teach is held back.
    trust = counts.cases**2 / max(counts.cases**2 + CAUTION * calibration.learned_findings.sum(), 1)
    weights, corrections = ((trust * table).round(DIGITS) for table in (calibration.weights, calibration.corrections))
    return replace(calibration, weights=weights, corrections=corrections)


def _fine_counts(bands: Grid, cases: Cases, states: Floats) -> tuple[Counts, list[Floats], list[Floats]]:
    """Counts on a finer grid than the bands, with the shapes that each finding's weights and corrections may take."""
    findings, cuts = bands.vocabulary.findings, {}
    thresholds: dict[str, Sequence[float]] = {}
    for at, finding in enumerate(findings):
        if finding.is_number:
            # An expert's bands are used as they are, and each of their edges may be a threshold.
            fine, thresholds[finding.code] = (
                ([], finding.cuts) if finding.cuts else fine_cuts(cases.answers[:, at], states, cases.shares)
            )
            cuts[finding.code] = sorted({*fine, *bands.cuts[finding.code]})
    counts = count(Grid(bands.vocabulary, cuts), cases, states)
    shapes, corrections = [], []
    for finding in findings:
        total = counts.total[counts.grid.rows(finding)]
        if finding.is_number:
            parts = number_parts(total, np.isin(cuts[finding.code], thresholds[finding.code]))
            shapes.append(number_shapes(parts))
            corrections.append(correction_shape(parts) + CORRECTION_LEVEL**2)
        else:
            shapes.append(choice_shapes(len(total)))
            corrections.append(np.eye(len(total)) + CORRECTION_LEVEL**2)
    return counts, shapes, corrections


def _sample(cases: Cases, numbers_each: int) -> Indices:
    """Cases that are not for prevalence are left out, or the fit would learn their false prevalence back."""
    rows = cases.one_each(cases.for_prevalence)
    most = min(MOST_CASES, max(MOST_NUMBERS // numbers_each, 500))
    return rows if len(rows) <= most else np.sort(np.random.default_rng(0).choice(rows, most, replace=False))


def _basis(counts: Counts, shapes: list[Floats]) -> tuple[csr_array, Indices]:
    """Curves whose weights are independent under the prior, and nearly so under the cases; and each one's finding."""
    blocks = []
    for finding, shape in zip(counts.grid.vocabulary.findings, shapes, strict=True):
        total = counts.total[counts.grid.rows(finding)]
        sizes, directions = np.linalg.eigh(shape)
        root = directions * np.sqrt(sizes.clip(0)) * (total > 0)[:, None]
        support, directions = np.linalg.eigh(root.T @ (total[:, None] * root))
        blocks.append((root @ directions)[:, support > 1e-3])
    basis = block_diag([*blocks, csr_array((1, 0))], "csr", np.float32)
    return basis, np.repeat(np.arange(len(blocks)), [block.shape[1] for block in blocks])


def _objective(
    calibration: Calibration,
    smoothed: Smoothed,
    answers: Floats,
    states: Floats,
    prior: Floats,
    basis: csr_array,
    exclusive: bool,
) -> Objective:
    def single(array: Floats) -> Real:
        return array.astype(np.float32)

    grid = calibration.grid
    cells = grid.cells(answers)
    unseen = single(with_blank_row(smoothed.unseen_with - smoothed.unseen_without))[cells]
    unseen *= single(states)[:, None]
    unseen += single(with_blank_row(smoothed.unseen_without))[cells]
    answered, counts_as = _blanked_copies(answers, grid.vocabulary)
    copies = len(answered) // len(answers)
    complete = completeness(answered, single(calibration.learned_findings))[:, None]
    fading = grid.indicator(np.repeat(cells, copies, axis=0), answered * complete)
    fading.eliminate_zeros()
    return Objective(
        unseen_weights=unseen,
        answered=answered,
        completeness=complete,
        fading=fading,
        basis=basis,
        truth=np.repeat(single(states), copies, axis=0),
        counts_as=counts_as,
        prior_log_odds=single(log_odds(prior)),
        rival_shares=rival_shares(single(prior)),
        overlap=overlap(single(with_blank_row(smoothed.weights))[cells.T], cells < grid.size, states, prior).round(3),
        exclusive=exclusive,
        learned_findings=int(calibration.learned_findings.sum()),
    )


def _blanked_copies(answers: Floats, vocabulary: Vocabulary) -> tuple[Real, Real]:
    """Which answers each copy keeps: the first all of them, and the others from a tenth to nine tenths."""
    cases, findings = answers.shape
    partial = int(np.clip(ROWS_WANTED // cases, FEWEST_COPIES, MOST_COPIES)) - 1
    random = np.random.default_rng(0)
    kept = np.column_stack(
        [np.ones(cases), 0.1 + 0.8 * (np.arange(partial) + random.random((cases, partial))) / partial]
    )
    # Each finding has its own stream of chance, so that adding one leaves the others' blanks as they were.
    draws = [
        np.random.default_rng(stable_hash(code)).random(kept.shape, np.float32) for code in vocabulary.finding_by_code
    ]
    keeps, derived = np.stack(draws, axis=-1) < kept[..., None], derivations(vocabulary)
    copies = (derived.known(np.where(keep, answers, np.nan)) for keep in keeps.swapaxes(0, 1))
    answered = np.stack([~np.isnan(derived.evidence(derived.weighed(copy))) for copy in copies], axis=1)
    counts_as = np.tile([WHOLE_COPY_COUNTS_AS, *[(1 - WHOLE_COPY_COUNTS_AS) / partial] * partial], cases)
    return answered.reshape(-1, findings).astype(np.float32), counts_as.astype(np.float32)[:, None]


def _weight_sizes(calibration: Calibration) -> Floats:
    """Findings × states: the root mean square of the weights."""
    grid, total = calibration.grid, calibration.total[:, None]
    return np.sqrt(share(grid.totals(total * calibration.weights**2), grid.totals(total)))


def _fit(objective: Objective, weight_sizes: Floats, finding_of_curve: Indices, progress: Progress) -> Values:
    cases, _, states = objective.unseen_weights.shape
    usual_spread = CORRECTION_SPREAD * (CORRECTION_FLOOR + weight_sizes[finding_of_curve])
    values, widening = Values(np.zeros(2), np.zeros(states), np.zeros_like(usual_spread)), 1.0
    for done in range(ROUNDS):
        curvature = OWN_CURVATURE * objective.curvature(values)
        if done:
            informed = curvature * (widening * usual_spread) ** 2
            seen = ((values.corrections / usual_spread) ** 2).sum() + SPREAD_PSEUDO_COUNT
            widening = float(np.sqrt(seen / ((informed / (1 + informed)).sum() + SPREAD_PSEUDO_COUNT)))
        spread = Values(np.full(2, OVERLAP_SPREAD), np.full(states, RIVALRY_SPREAD), widening * usual_spread)
        rough_curvature = Values(np.full(2, 0.01 * cases), 0.1 * objective.truth.mean(axis=0) * cases, curvature)
        values = _minimise(objective, values, spread.packed(), rough_curvature.packed())
        progress((done + 1) / ROUNDS)
    return values


def _minimise(objective: Objective, start: Values, spread: Floats, curvature: Floats) -> Values:
    # In units in which the loss is about equally steep every way, L-BFGS needs only a few dozen steps.
    unit, states = 1 / np.sqrt(spread**-2 + curvature), len(start.rivalry)

    def penalised(scaled: Floats) -> tuple[float, Floats]:
        packed = scaled * unit
        loss, gradient = objective.loss_and_gradient(Values.unpacked(packed, states))
        return loss + 0.5 * float(((packed / spread) ** 2).sum()), (gradient.packed() + packed / spread**2) * unit

    found = minimize(
        penalised, start.packed() / unit, jac=True, method="L-BFGS-B", options={"maxiter": MOST_STEPS, "ftol": 1e-5}
    )
    return Values.unpacked(found.x * unit, states)
