"""Scoring with reported terms, which take the place of a method's learned ones where they apply."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from inference.arrays import Flags, Floats, Indices, log_odds, logistic, share
from inference.authored import Authored
from inference.calibrated.model import CalibratedModel, CoexistingModel, calibrated
from inference.given import Given
from inference.learned import Learned
from inference.model import Explanation, IndependentModel, Model, with_blank_row
from inference.overrides import Overriding, neutralised
from inference.reported.cells import Cells, cell_values
from inference.reported.entries import Entry
from inference.reported.pooling import Pool
from inference.reported.priors import Priors

LARGEST_RISK = 30.0  # of a risk term's log factor, whatever number is typed


@dataclass(frozen=True, kw_only=True)
class ReportedModel(Model):
    """Terms that depend on other findings are worked out for each patient.

    The tables of `Model` hold what each answer says on its own, for the editor and for advice.
    """

    base: Model
    cells: Cells
    pools: Mapping[int, Mapping[int, Pool]]  # by finding, and then by state
    priors: Priors
    overriding: Overriding  # on the grid of `base`

    def probabilities(self, answers: Floats, rules: Floats) -> Floats:
        given = Given.on(self.base.grid, answers)
        evidence, shift = self._terms(answers, given)[0].sum(axis=1), self._shift(self._for_priors(answers, given))
        if self._sums_to_one:
            return self.base.finish(evidence + shift, rules, given)
        with np.errstate(divide="ignore"):
            return logistic(log_odds(self.base.finish(evidence, rules, given)) + shift)

    def explain(self, answers: Floats, rules: Floats) -> Explanation:
        """Each finding that sets the prior is shown as the move that it makes, after those asked before it."""
        given = Given.on(self.base.grid, answers)
        each, read = self._terms(answers, given)[0], self._for_priors(answers, given)
        moves, so_far, before = np.zeros_like(each), np.full_like(answers, np.nan), np.zeros_like(rules)
        for column in self.priors.columns:
            so_far[:, column] = read[:, column]
            moves[:, column] = (after := self._shift(so_far)) - before
            before = after
        if self._sums_to_one:
            return self.base.explained(each + moves, rules, given)
        explanation = self.base.explained(each, rules, given)
        return replace(explanation, answers=explanation.answers + moves)

    def score_variances(self, answers: Floats) -> Floats:
        given = Given.on(self.base.grid, answers)
        summed: Floats = self._terms(answers, given)[1].sum(axis=1)
        read = self._for_priors(answers, given)
        for column in self.priors.columns:
            # Averaging over a blank takes its answers' shares from the local cases, and with none it guesses them.
            moves, cases = self.weights[self.grid.finding_of == column], self.cells.cases[self.cells.rows(column)].sum()
            summed += np.isnan(read[:, [column]]) * moves.var(axis=0) / (cases + 1)
        return summed + self.priors.of(read)[1]

    def tabulated(self) -> ReportedModel:
        """With the tables filled in for the findings that have reported terms."""
        grid, weights, ratios = self.grid, self.weights.copy(), self.ratios.copy()
        rows = np.flatnonzero(np.isin(grid.finding_of, [*self.pools, *self.priors.columns]))
        alone = np.full((len(rows), len(grid.widths)), np.nan)
        alone[np.arange(len(rows)), grid.finding_of[rows]] = cell_values(grid)[rows]
        given = Given.on(self.base.grid, alone)
        weights[rows] = self._terms(alone, given)[0].sum(axis=1) + self._shift(self._for_priors(alone, given))
        ratios[rows] = np.exp(self.explain(alone, np.zeros_like(weights[rows])).answers.sum(axis=1))
        return replace(self, weights=weights, ratios=ratios)

    @property
    def _sums_to_one(self) -> bool:
        return not isinstance(self.base, CoexistingModel | IndependentModel)

    def _is_edited(self, cells: Indices) -> Flags:
        edited: Flags = np.append((~np.isnan(self.overriding.ratios) | self.overriding.off).any(axis=1), False)[cells]
        return edited

    def _for_priors(self, answers: Floats, given: Given) -> Floats:
        """An overridden answer counts by its override, so to the prior it is blank."""
        return np.where(self._is_edited(given.cells), np.nan, answers)

    def _shift(self, answers: Floats) -> Floats:
        """Patients × states: from the priors before any answer to each patient's own."""
        priors = self.priors.of(answers)[0]
        if self._sums_to_one:
            shift: Floats = np.log(priors / priors.sum(axis=1, keepdims=True) / self.prior)
            return shift
        return log_odds(priors) - self.prior_log_odds

    def _terms(self, answers: Floats, given: Given) -> tuple[Floats, Floats]:
        """Patients × findings × states: what each answer adds to each score, and to its variance."""
        base, counts, cells = self.base, self.cells.counts, given.cells
        each, discounts = base.contributions(given), base.discounts(given)
        is_edited, is_learned = self._is_edited(cells), counts.grid.totals(counts.total) > 0
        variances = (discounts * is_learned)[..., None] * with_blank_row(base.variances)[cells]
        for column in self.priors.columns:
            each[~is_edited[:, column], column] = variances[~is_edited[:, column], column] = 0
        for column, pools in self.pools.items():
            is_risk = next(iter(pools.values())).entries[0].edit.form == "risk"
            rows = np.flatnonzero(~np.isnan(answers[:, column]) & ~(is_risk & is_edited[:, column]))
            if not len(rows):
                continue
            if is_risk:
                self._add_risks(pools, column, answers[rows], rows, each[:, column], variances[:, column])
                continue
            weights, unsure, local = self._rates(pools, column, answers[rows], cells[rows, column])
            applies = local < 1
            rows, weights, unsure, local = rows[applies], weights[applies], unsure[applies], local[applies, None]
            # Only cases can show overlap. A fitted correction belongs to the learned share of a weight.
            discount = discounts[rows, column, None] if is_learned[column] else 1.0
            correction = each[rows, column] - discounts[rows, column, None] * base.padded_weights[cells[rows, column]]
            each[rows, column] = discount * weights + local * correction * isinstance(base, CalibratedModel)
            variances[rows, column] = discount * unsure
        return each, variances

    def _add_risks(
        self, pools: Mapping[int, Pool], column: int, answers: Floats, rows: Indices, each: Floats, variances: Floats
    ) -> None:
        """The learned weight gives way to the term, by the numbers of patients behind each."""
        cases, estimates = self.cells.cases[self.cells.rows(column)].sum(), {}
        for state, pool in pools.items():
            estimate = pool.estimate(answers)
            estimates[state] = estimate, share(estimate.patients, estimate.patients + cases * estimate.alike)
        learned = 1 - np.max([reported for _, reported in estimates.values()], axis=0)[:, None]
        each[rows] *= learned
        variances[rows] *= learned**2
        for state, (estimate, reported) in estimates.items():
            each[rows, state] += reported * estimate.value.clip(-LARGEST_RISK, LARGEST_RISK)
            variances[rows, state] += reported**2 * estimate.detail

    def _rates(
        self, pools: Mapping[int, Pool], column: int, answers: Floats, cells: Indices
    ) -> tuple[Floats, Floats, Floats]:
        """The weights of one finding's answers, their variances, and the local cases' share of the patients."""
        at, counts = self.cells.cell(column, answers[:, column]), self.cells.counts
        cases, gave = counts.answered_positive[self.cells.parents[at]], counts.positive[self.cells.parents[at]]
        frequency = self.cells.frequency[at, None]
        patients, in_cell, in_answer = np.zeros((3, *cases.shape))
        for state, pool in pools.items():
            estimate = pool.estimate(answers)
            patients[:, state] = estimate.patients
            in_cell[:, state], in_answer[:, state] = estimate.patients * [estimate.value, estimate.detail]
            for local in (cases, gave):
                local[:, state] *= np.where(estimate.patients > 0, estimate.alike, 1)
        # Without a reported rate to lean on, a state's own cases lean on one case like everybody's.
        lean = (patients == 0) * (cases > 0)
        everyone = patients + cases + lean
        rates = share(in_cell + gave * self.cells.part[at, None] + lean * frequency, everyone)
        rates = neutralised(rates, everyone == 0, self.prior)
        variances = (
            share(np.ones_like(rates), in_answer + gave + lean / 2) - share(np.ones_like(rates), everyone)
        ).clip(0)
        own = replace(
            self.overriding,
            parents=np.arange(len(at)),
            ratios=self.overriding.ratios[cells],
            off=self.overriding.off[cells],
        )
        rates, ratios = own.applied(rates, self.prior)
        if isinstance(self.base, IndependentModel):
            rates = ratios
        else:
            rates = rates / (frequency if self._sums_to_one else rates @ self.prior[:, None] / self.prior.sum())
        local_share = 1 - share(patients.sum(axis=1), (patients + cases).sum(axis=1))
        return np.log(rates), variances * ~own.off, local_share


def with_reported(learned: Learned, prior: Floats, authored: Authored, method: Callable[[Floats], Model]) -> Model:
    """`prior` is the one in force without reported entries, and `method` compiles the learned terms for a prior."""
    vocabulary, counts, states = authored.vocabulary, learned.counts, len(prior)
    cells = Cells.of(counts, authored.reported_entries)
    grouped = defaultdict[int | None, dict[int, list[Entry]]](lambda: defaultdict(list))
    for entry in authored.reported_entries:
        grouped[entry.column][vocabulary.diagnosis_by_code.get(entry.edit.diagnosis, -1)].append(entry)
    pools = {}
    for column, by_state in grouped.items():
        # An entry that names no diagnosis is for those that have none of their own.
        own = {state: by_state.get(state) or by_state.get(-1) for state in range(states)}
        pools[column] = {state: Pool(entries, cells) for state, entries in own.items() if entries}
    overridden = np.isin(np.arange(states), [vocabulary.diagnosis_by_code[p.diagnosis] for p in authored.priors])
    in_force = {s: pool for s, pool in pools.get(None, {}).items() if not overridden[s]}
    priors = Priors(
        {} if authored.two_sided and authored.priors else in_force,
        overridden,
        counts,
        calibrated(learned, prior, replace(authored, overrides=(), switches=())),
        authored.settings.exclusive,
    )
    prior = priors.of(np.full((1, len(vocabulary.findings)), np.nan))[0][0]
    base = method(prior)
    base = base if isinstance(base, CoexistingModel | IndependentModel) else replace(base, prior=prior / prior.sum())
    grid, parents = base.grid.refined(cells.grid.cuts)
    return ReportedModel(
        grid=grid,
        prior=base.prior,
        ratios=base.ratios[parents],
        weights=base.weights[parents],
        variances=base.variances[parents],
        prior_variances=base.prior_variances,
        base=base,
        cells=cells,
        pools={column: own for column, own in pools.items() if column is not None and own},
        priors=priors,
        overriding=Overriding.on(base.grid, authored.overrides, authored.switches, states),
    ).tabulated()
