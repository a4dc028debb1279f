import json
from dataclasses import replace

import numpy as np
import pytest

from evaluation.charts import prevalence_plot
from evaluation.prevalence import Estimates, prevalence_report
from evaluation.prevalence_curve import PROBABILITIES, curve_measures, prevalence_curve
from evaluation.prevalence_tables import prevalence_layout, prevalence_tables
from evaluation.report import evaluate
from evaluation.resampling import resamples
from evaluation.sections import UNNAMED, section_combinations, sections_of_tests
from evaluation.significance import Group, psi_of_difference
from inference.vocabulary import Vocabulary
from kb.actions.snapshots import take_snapshot
from kb.models import Evaluation
from tests.made_up import VOCABULARY, cases_of, knowledge_of, patients
from tests.site.helpers import work


def with_sections(**changes):
    findings = [replace(f, **changes.get(f.code, {})) for f in VOCABULARY.findings]
    return Vocabulary(tuple(findings), VOCABULARY.diagnoses)


TESTED = with_sections(fever={"section": "Blood", "burden": "test"}, joints={"section": "Scan", "burden": "major_test"})
KNOWLEDGE = knowledge_of(cases_of(list(patients())), TESTED, exclusive=True)


def measures(*groups):
    sums = [[g.size, g.size * g.mean, g.size * (g.deviation**2 + g.mean**2)] for g in groups]
    return curve_measures(np.array(sums).T[:, :, None])[:, 0]


@pytest.mark.parametrize(
    ("having", "others", "difference"),
    [((0.635, 0.332), (0.291, 0.259), 3.4), ((0.704, 0.322), (0.304, 0.321), 3.1), ((0.8, 0.315), (0.253, 0.322), 4.3)],
)
def test_the_mean_differences_of_the_papers_table_3(having, others, difference):
    groups = Group(1, *having), Group(1, *others)
    assert round(100 * np.abs(prevalence_curve(*groups) - PROBABILITIES).mean(), 1) == difference
    assert round(100 * measures(*groups)[2], 1) == difference


def test_psi_for_the_papers_groups():
    assert round(psi_of_difference(Group(72, 0.816, 0.282), Group(64, 0.746, 0.301)), 3) == 0.104
    assert round(psi_of_difference(Group(640, 0.730, 0.323), Group(724, 0.746, 0.331)), 3) == 0.020
    assert 0.999 < psi_of_difference(Group(5000, 0.9, 0.01), Group(5000, 0.1, 0.01)) <= 1
    assert psi_of_difference(Group(20, 0.9, 0), Group(20, 0.1, 0)) is None
    assert psi_of_difference(Group(0, 0.9, 0.1), Group(20, 0.1, 0.1)) is None


def test_each_beta_is_weighted_by_its_group():
    having, others = Group(30, 0.6, 0.3), Group(270, 0.1, 0.15)
    curve, equal = prevalence_curve(having, others), prevalence_curve(having, replace(others, size=30))
    assert curve / (1 - curve) == pytest.approx(equal / (1 - equal) / 9)
    expected = [*np.polyfit(PROBABILITIES, curve, 1), np.abs(curve - PROBABILITIES).mean()]
    assert measures(having, others)[:3] == pytest.approx(expected, abs=1e-5)


def test_the_papers_fit_bends_perfect_calibration_as_the_manual_says():
    # Evenly spread and calibrated, the two groups are Beta(2, 1) and Beta(1, 2).
    differences = measures(Group(1, 2 / 3, 18**-0.5), Group(1, 1 / 3, 18**-0.5))[2:]
    assert (100 * differences).round(1).tolist() == [4.2, 0]


def test_a_combination_covers_those_who_had_it_without_their_other_tests():
    rows = list(patients(300, seed=1, several=True))
    figures = evaluate(KNOWLEDGE, cases_of(rows))[0]["prevalence"]["diagnoses"]["ra"]
    assert [fit["sections"] for fit in figures["combinations"]] == [[], ["Blood"], ["Scan"], ["Blood", "Scan"]]
    alone = cases_of([({k: v for k, v in a.items() if k != "joints"}, d) for a, d in rows if "fever" in a])
    blood, p = figures["combinations"][1], KNOWLEDGE.predict(alone.answers)[:, 2]
    assert blood["patients"] == len(alone) < 300
    assert blood["having"]["mean"] == pytest.approx(np.average(p, weights=alone.truth[:, 2]))
    assert blood["slope"]["low"] < blood["slope"]["value"] < blood["slope"]["high"]
    pooled = figures["pooled"]
    assert pooled["patients"] == 300
    assert pooled["having"]["size"] == sum(fit["having"]["size"] for fit in figures["combinations"])
    assert all(point["low"] is None for point in pooled["observed"])


def test_repeating_a_patients_estimates_does_not_narrow_an_interval():
    cases = cases_of(list(patients(200, seed=1)))
    once = Estimates.of(np.arange(200), cases.truth, KNOWLEDGE.predict(cases.answers), resamples(200))
    repeated = Estimates.pooled([once] * 8)
    assert curve_measures(repeated.sums[:, :, 1]) == pytest.approx(curve_measures(once.sums[:, :, 1]), abs=1e-5)


def test_which_sections_are_tests():
    answers = np.zeros((1, 4))
    assert sections_of_tests(VOCABULARY, answers) == {}
    unmarked = with_sections(fever={"section": "History"}, joints={"section": "Examination"})
    assert sections_of_tests(unmarked, answers) == {"Examination": [2]}
    mixed = with_sections(
        fever={"section": "A"}, joints={"section": "A", "burden": "test"}, stiffness={"burden": "test"}
    )
    assert sections_of_tests(mixed, answers) == {"A": [2], UNNAMED: [3]}
    assert sections_of_tests(TESTED, np.array([[1, np.nan, 1, 1]])) == {"Scan": [2]}
    assert [len(section_combinations(list(map(str, range(n))))) for n in (0, 1, 5, 60)] == [0, 2, 32, 32]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("count", [1, 12, 90])
@pytest.mark.parametrize("kind", ["constant", "certain", "coin", "nearly constant", "tests never together"])
def test_degenerate_cases_give_no_nan(count, kind):
    cases, random = cases_of(list(patients(count, seed=2))), np.random.default_rng(0)
    noise = random.random(cases.truth.shape)
    kinds = {"constant": 0 * noise + 0.3, "certain": cases.truth, "coin": noise.round()}
    predicted = (kinds | {"nearly constant": 0.3 + noise / 1e4}).get(kind, noise)
    if kind == "tests never together":
        cases.answers[::2, 1] = cases.answers[1::2, 2] = np.nan
    figures = prevalence_report(KNOWLEDGE, cases, predicted, resamples(count))
    report = json.loads(json.dumps({"prevalence": figures}, allow_nan=False))
    fit = figures["overall"]["all_answers"]
    assert fit["too_few"] == (count == 1)
    assert fit["fitted"] == (count > 1 and kind not in ("constant", "certain"))
    shown = [cell for table in prevalence_tables(report, TESTED) for row in table.rows for cell in row]
    shown += [prevalence_plot(fit) for _, fit in prevalence_layout(report, TESTED).overall.main]
    assert "nan" not in "".join(shown)


@pytest.mark.parametrize(("of", "heading"), [("curves", "ROC: area"), ("prevalence", "All answers")])
def test_a_diagnosis_panel_opens_on_the_charts_that_the_file_has(clinic, visitor, of, heading):
    take_snapshot(clinic, user=None)
    work()
    expert, here = visitor("Expert"), "/kb/clinic/snapshots/1/"
    assert f'hx-get="{here}charts/ra/?of={of}"' in expert.get(here).text
    panel = expert.get(f"{here}charts/ra/?of={of}").text
    assert heading in panel
    assert panel.strip() in expert.get(f"{here}report.html").text
    assert panel != expert.get(f"{here}charts/gout/?of={of}").text
    assert expert.get(f"{here}charts/unheard_of/").status_code == 404

    clinic.cases.filter(case_set="held-out").delete()
    assert "<progress" in expert.get(f"{here}charts/ra/?of={of}").text
    work()
    assert "too few cases" in expert.get(f"{here}charts/ra/?of={of}").text


def test_every_form_of_the_report_has_it(clinic, visitor, command):
    clinic.findings.filter(code="joints").update(section="Scan", burden="test")
    take_snapshot(clinic, user=None)
    work()
    engineer, addresses = visitor("Knowledge engineer"), ("", "report.html", "tables.csv")

    def forms():
        pages = [engineer.get(f"/kb/clinic/snapshots/1/{address}").text for address in addresses]
        return [*pages, command("evaluate", "clinic")]

    assert all("Before testing" in text and "All estimates pooled" in text for text in forms())
    report = json.loads(command("evaluate", "clinic", "--json"))
    assert report.pop("prevalence")["sections"] == ["Scan"]
    Evaluation.objects.update(report=report)
    assert all("Log loss" in text and "Before testing" not in text for text in forms())
