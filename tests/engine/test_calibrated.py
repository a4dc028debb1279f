"""The calibrated method stays a model that an expert can read and edit."""

import math
from bisect import bisect_right
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit

from evaluation.measures import log_loss
from inference.bands import bands_between
from inference.calibrated import fitting
from inference.calibrated.objective import Values
from inference.cases import Cases, answer_array
from inference.document import Origin, to_document
from inference.edits import Override, PriorOverride, WrittenRule
from inference.given import Given
from inference.knowledge import Knowledge
from inference.normals import looks_present_only, normal_answers
from inference.settings import METHODS
from inference.vocabulary import Diagnosis, Finding, Vocabulary
from tests.made_up import VOCABULARY, ask, cases_of, knowledge_of, patients

AGE_16 = WrittenRule(text="if age_at_onset < 16 then exclude ra")
yes_no = st.sampled_from(["yes", "no"])
a_patient = st.fixed_dictionaries(
    {},
    optional={
        "age_at_onset": st.integers(1, 95).map(float),
        "fever": yes_no,
        "joints": st.sampled_from(["one", "few", "many"]),
        "stiffness": yes_no,
    },
)
a_weight = st.sampled_from([("fever", "yes"), ("joints", "few"), ("stiffness", "no"), ("age_at_onset", "20..45")])
a_diagnosis = st.sampled_from(list(VOCABULARY.diagnosis_by_code))
a_ratio = st.floats(0.01, 100)
both_kinds = pytest.mark.parametrize("exclusive", [True, False])
EVERYONE = cases_of(list(patients(400, seed=9, blanks=0.3))).answers


@cache
def learned(exclusive):
    return knowledge_of(cases_of(list(patients(400, several=not exclusive))), exclusive=exclusive)


def edited(knowledge, **edits):
    return Knowledge(replace(knowledge.authored, **edits), knowledge.learned)


def overriding(knowledge, weight, diagnosis, ratio):
    return edited(
        knowledge, overrides=(Override(finding=weight[0], answer=weight[1], diagnosis=diagnosis, ratio=ratio),)
    )


def odds(p):
    return p / (1 - p)


@both_kinds
@pytest.mark.parametrize("method", METHODS)
@given(patient=a_patient, weight=a_weight, diagnosis=a_diagnosis, ratio=a_ratio, normalised=st.booleans())
def test_the_parts_rebuild_every_probability(exclusive, method, patient, weight, diagnosis, ratio, normalised):
    knowledge = overriding(learned(exclusive), weight, diagnosis, ratio)
    settings = replace(knowledge.authored.settings, modified_normalised=normalised)
    knowledge = edited(
        knowledge, rules=(AGE_16,), settings=settings, priors=(PriorOverride(diagnosis="gout", prior=0.2),)
    )
    answers = answer_array(VOCABULARY, [patient])
    parts = knowledge.explain(answers, method)
    rebuilt = expit(parts.prior + parts.answers.sum(axis=1) + parts.rivals + parts.rules)
    np.testing.assert_allclose(rebuilt, knowledge.predict(answers, method), rtol=1e-10)
    assert np.abs(parts.answers[np.isnan(answers)]).max(initial=0) < 1e-12


@given(patient=a_patient)
def test_the_manuals_formula_gives_the_same_from_the_document_alone(patient):
    stored = to_document(learned(False), Origin(code="a", name="A", number=1))["content"]["learned"]
    fit, codes = stored["calibration"], list(stored["prevalence"])
    prior = {d: (stored["prevalence"][d] + 0.5) / (stored["prevalence_cases"] + 1) for d in codes}
    complete, evidence = max(len(patient) - 1, 0) / 3, dict.fromkeys(codes, 0.0)
    for finding, answer in patient.items():
        if cuts := fit["cuts"].get(finding):
            answer = bands_between(cuts)[bisect_right(cuts, answer)].code
        others = patient.keys() - {finding}
        load = sum(
            fit["overlap_strength"] * fit["overlap"][finding].get(other, 0) + fit["crowding"] for other in others
        )
        for d in codes:
            evidence[d] += fit["weights"][finding][answer].get(d, 0) / (1 + load)
            evidence[d] += complete * fit["corrections"][finding][answer].get(d, 0)
    for d, probability in ask(learned(False), **patient).items():
        rivals = [k for k in codes if k != d]
        against = math.log(sum(prior[k] * math.exp(evidence[k]) for k in rivals) / sum(prior[k] for k in rivals))
        score = math.log(odds(prior[d])) + evidence[d] - (1 + (fit["rivalry"][d] - 1) * complete) * against
        assert probability == pytest.approx(expit(score), rel=1e-9)


@both_kinds
@given(weight=a_weight, diagnosis=a_diagnosis, ratio=a_ratio, factor=st.floats(1.1, 50))
def test_raising_an_override_raises_those_with_the_answer_and_changes_nobody_else(
    exclusive, weight, diagnosis, ratio, factor
):
    knowledge, column = learned(exclusive), VOCABULARY.diagnosis_by_code[diagnosis]
    low, high = (overriding(knowledge, weight, diagnosis, r).predict(EVERYONE) for r in (ratio, ratio * factor))
    finding, given_answers = VOCABULARY.finding(weight[0]), EVERYONE[:, VOCABULARY.finding_by_code[weight[0]]]
    has_it = (
        (given_answers >= 20) & (given_answers < 45)
        if finding.is_number
        else given_answers == finding.answer_by_code[weight[1]]
    )
    assert (high[has_it, column] > low[has_it, column]).all()
    np.testing.assert_array_equal(high[~has_it], knowledge.predict(EVERYONE)[~has_it])


@both_kinds
@given(weight=a_weight, diagnosis=a_diagnosis, ratio=a_ratio)
def test_an_overridden_answer_alone_multiplies_the_prior_odds_by_its_ratio(exclusive, weight, diagnosis, ratio):
    knowledge = overriding(learned(exclusive), weight, diagnosis, ratio)
    alone = ask(knowledge, **{weight[0]: 30.0 if weight[0] == "age_at_onset" else weight[1]})
    assert odds(alone[diagnosis]) == pytest.approx(ratio * odds(ask(knowledge)[diagnosis]))


@both_kinds
def test_an_override_drops_its_correction_keeps_its_discount_and_refits_nothing(exclusive):
    before, after = learned(exclusive).model(), overriding(learned(exclusive), ("fever", "yes"), "ra", 5).model()
    cell = (before.grid.rows_for(VOCABULARY.finding("fever"), "yes")[0], VOCABULARY.diagnosis_by_code["ra"])
    assert before.corrections[cell] != 0 == after.corrections[cell]
    for table in ("weights", "corrections"):
        assert np.argwhere(getattr(before, table) != getattr(after, table)).tolist() == [list(cell)]
    given = Given.on(before.grid, EVERYONE)
    np.testing.assert_array_equal(after.discounts(given), before.discounts(given))


@both_kinds
@given(patient=a_patient, age=st.integers(1, 15))
def test_an_exclusion_gives_exactly_zero_and_frees_probability(exclusive, patient, age):
    patient |= {"age_at_onset": float(age)}
    before, after = ask(learned(exclusive), **patient), ask(edited(learned(exclusive), rules=(AGE_16,)), **patient)
    assert after["ra"] == 0
    assert after["juvenile"] > before["juvenile"]


def test_excluding_every_rival_does_not_make_a_coexisting_diagnosis_certain():
    rules = tuple(WrittenRule(text=f"if fever then exclude {code}") for code in ("ra", "gout"))
    assert ask(edited(learned(False), rules=rules), fever="yes")["juvenile"] < 0.99


def test_exclusive_diagnoses_sum_to_one_and_others_to_how_many_a_patient_has():
    np.testing.assert_allclose(learned(True).predict(EVERYONE).sum(axis=1), 1)
    unseen = cases_of(list(patients(2000, seed=3, several=True)))
    assert unseen.truth.sum(axis=1).mean() > 1.1
    assert learned(False).predict(unseen.answers).sum() == pytest.approx(unseen.truth.sum(), rel=0.04)


@given(st.randoms(use_true_random=False))
def test_the_order_of_findings_answers_diagnoses_and_cases_changes_nothing(random):
    def shuffled(items):
        return tuple(random.sample(list(items), len(items)))

    findings = shuffled(
        [replace(f, answers=shuffled(f.answers), order=random.randint(0, 9)) for f in VOCABULARY.findings]
    )
    vocabulary = Vocabulary(findings, shuffled(VOCABULARY.diagnoses))
    cases = cases_of(list(patients(400, several=True)), vocabulary).take(np.array(shuffled(range(400))))
    np.testing.assert_array_equal(knowledge_of(cases, vocabulary).predict(EVERYONE), learned(False).predict(EVERYONE))


@both_kinds
def test_with_no_cases_it_is_plain_bayes(exclusive):
    overrides = [
        Override(finding=f, answer="yes", diagnosis="ra", ratio=r) for f, r in (("fever", 3), ("stiffness", 4))
    ]
    knowledge = knowledge_of(cases_of([]), overrides=overrides, exclusive=exclusive)
    assert odds(ask(knowledge, fever="yes", stiffness="yes", joints="one")["ra"]) == pytest.approx(
        12 * odds(ask(knowledge)["ra"])
    )


@both_kinds
@pytest.mark.parametrize("count", [1, 2, 5, 10, 30])
def test_few_cases_of_pure_noise_give_no_confident_answer(exclusive, count):
    vocabulary = Vocabulary(
        tuple(Finding(code=f"f{at}", kind="number" if at < 10 else "yes_no") for at in range(60)), VOCABULARY.diagnoses
    )
    random = np.random.default_rng(count)
    answers = np.column_stack([random.normal(size=(500, 10)), random.integers(2, size=(500, 50))])
    cases = Cases([str(at) for at in range(500)], answers, np.eye(3)[np.arange(500) % 3], np.ones(500, bool))
    predicted = knowledge_of(cases.take(np.arange(count)), vocabulary, exclusive=exclusive).predict(answers[count:])
    assert (predicted > 0.95).mean() < 0.005


def test_more_cases_never_do_much_worse_than_the_prior_and_soon_do_better():
    unseen = cases_of(list(patients(1000, seed=4)))
    losses = [
        log_loss(unseen.truth, knowledge_of(cases_of(list(patients(count))), exclusive=True).predict(unseen.answers))
        for count in (0, 3, 10, 30, 300)
    ]
    assert max(losses) < 1.25 * losses[0]
    assert losses[4] < losses[3] < losses[2] < losses[0]


def test_a_finding_asked_five_times_is_not_counted_five_times():
    copies = [f"stiffness{at}" for at in range(4)]
    vocabulary = Vocabulary((*VOCABULARY.findings, *(Finding(code=code) for code in copies)), VOCABULARY.diagnoses)
    rows = [(a | dict.fromkeys(copies, a["stiffness"]), made) for a, made in patients(1500, blanks=0)]
    knowledge, repeated = (
        knowledge_of(cases_of(rows, vocabulary), vocabulary, exclusive=True),
        dict.fromkeys(copies, "yes"),
    )
    once = ask(knowledge, stiffness="yes")["gout"]
    assert ask(knowledge, stiffness="yes", **repeated)["gout"] == pytest.approx(once, abs=0.03)
    assert ask(knowledge, "classical", stiffness="yes", **repeated)["gout"] < once / 20


def test_a_threshold_in_the_tail_is_found():
    vocabulary = Vocabulary((Finding(code="level", kind="number"),), (Diagnosis(code="high"), Diagnosis(code="well")))
    rows = [({"level": float(x)}, {"high" if x >= 977 else "well": 1.0}) for x in range(1000)]
    knowledge = knowledge_of(cases_of(rows, vocabulary), vocabulary, exclusive=True)
    assert ask(knowledge, level=976.0)["high"] < 0.2 < 0.8 < ask(knowledge, level=977.0)["high"]


def test_cases_that_are_not_for_prevalence_do_not_inflate_their_diagnosis():
    rows, sought = list(patients(600)), [row for row in patients(3000, seed=1) if "juvenile" in row[1]]
    knowledge = knowledge_of(
        cases_of(rows + sought, for_prevalence=[True] * 600 + [False] * len(sought)), exclusive=True
    )
    unseen = cases_of(list(patients(3000, seed=2, blanks=0.4)))
    assert knowledge.predict(unseen.answers)[:, 1].mean() == pytest.approx(unseen.truth[:, 1].mean(), abs=0.02)


def test_the_gradient_is_the_slope_of_the_loss(monkeypatch):
    seen = []
    monkeypatch.setattr(fitting, "_minimise", lambda objective, start, *rest: seen.append((objective, start)) or start)
    knowledge_of(cases_of(list(patients(100, several=True))))
    objective, start = seen[0]
    point = np.random.default_rng(0).normal(0, 0.3, start.packed().shape)
    gradient = objective.loss_and_gradient(Values.unpacked(point, 3))[1].packed()
    for at, step in enumerate(0.01 * np.eye(len(point))[:12]):
        up, down = (objective.loss_and_gradient(Values.unpacked(point + sign * step, 3))[0] for sign in (1, -1))
        assert (up - down) / 0.02 == pytest.approx(gradient[at], rel=0.01, abs=0.002)


@pytest.mark.parametrize(
    ("answers", "noticed"),
    [
        ({"fever": "yes"}, True),
        ({"fever": "yes", "stiffness": "no"}, False),
        ({"fever": "yes", "stiffness": "yes"}, False),
        ({"age_at_onset": 40.0}, False),
    ],
)
def test_a_record_of_only_abnormal_answers_is_noticed(answers, noticed):
    assert looks_present_only(normal_answers(VOCABULARY), answer_array(VOCABULARY, [answers])).tolist() == [noticed]


@pytest.mark.parametrize("method", ["calibrated", "classical"])
def test_overrides_of_one_answer_hold_together_or_give_way_together(method):
    def achieved(**ratios):
        overrides = tuple(Override(finding="fever", answer="yes", diagnosis=d, ratio=r) for d, r in ratios.items())
        knowledge = edited(learned(True), overrides=overrides)
        before, after = ask(knowledge, method), ask(knowledge, method, fever="yes")
        found = {d: odds(after[d]) / odds(before[d]) for d in ratios}
        model = knowledge.model(method)
        shown = model.ratios[model.grid.rows_for(VOCABULARY.finding("fever"), "yes")[0]]
        assert found == pytest.approx({d: shown[VOCABULARY.diagnosis_by_code[d]] for d in ratios})
        return found

    assert achieved(gout=3, ra=0.1) == pytest.approx({"gout": 3, "ra": 0.1})
    assert all(1 < ratio < 10 for ratio in achieved(gout=10, ra=10).values())


def test_four_cases_give_no_certainty_however_many_findings_agree():
    vocabulary = Vocabulary(
        tuple(Finding(code=f"f{at}") for at in range(20)), (Diagnosis(code="a"), Diagnosis(code="b"))
    )
    rows = [(dict.fromkeys(vocabulary.finding_by_code, a), {d: 1.0}) for a, d in (("yes", "a"), ("no", "b"))] * 2
    assert 0.5 < ask(knowledge_of(cases_of(rows, vocabulary), vocabulary, exclusive=True), **rows[0][0])["a"] < 0.9999
