import csv
import tomllib
from collections import Counter
from statistics import correlation, fmean

import pytest

from evaluation.checks import run_checks
from inference.cases import answer_array
from inference.edits import Page
from inference.pages import links
from kb.evaluations import current_evaluations
from kb.examples import load_example
from kb.examples.rheumatology.clinic import ANYONE, FOLDER, read_clinic, rows_of
from kb.examples.rheumatology.simulator import case_file
from kb.models import KnowledgeBase
from kb.snapshots import knowledge_of

TABLE_1 = {
    "rheumatoid_arthritis": (93, 95),
    "juvenile_arthritis": (17, 8),
    "systemic_autoimmune": (10, 56),
    "reactive_arthritis": (11, 19),
    "ankylosing_spondylitis": (35, 15),
    "psoriatic_arthritis": (27, 16),
    "bacterial_arthritis": (0, 4),
    "polymyalgia_rheumatica": (8, 12),
    "gout": (18, 41),
    "nonspecific_arthritis": (191, 3),
    "osteoarthrosis": (318, 127),
    "periarthritis": (141, 0),
    "tendinitis_bursitis": (94, 0),
    "other_disease": (90, 7),
    "nonspecific_pain": (799, 0),
}


@pytest.fixture(scope="module")
def cases():
    return list(csv.DictReader(case_file().decode().splitlines()))


@pytest.fixture(scope="module")
def consecutive(cases):
    return [case for case in cases if case["for_prevalence"] == "yes"]


@pytest.fixture(scope="module")
def pages():
    written = tomllib.loads((FOLDER / "pages.toml").read_text(encoding="utf-8"))["pages"]
    return {page["number"]: Page(**page) for page in written}


def test_the_findings_are_the_papers_74_and_age_at_onset():
    asked = [row for row in rows_of("findings.csv") if not row["formula"] and row["code"] != "age_at_onset"]
    sections = Counter(row["section"] for row in asked)
    assert sections == {"History": 32, "Examination": 25, "Blood tests": 7, "Radiographs": 10}
    assert all(row["help_text"] and row["synonyms"] and row["answers"].count(";") < 5 for row in asked)


def test_the_seed_decides_the_cases():
    assert case_file() == case_file() != case_file(1)


def test_the_cases_are_split_as_the_papers_were(cases):
    kinds = Counter((case["split"], case["for_prevalence"]) for case in cases)
    assert kinds == {("learning", "yes"): 1000, ("learning", "no"): 52, ("held-out", "yes"): 570}
    assert {case["diagnoses"] for case in cases if case["for_prevalence"] == "no"} == {"bacterial_arthritis"}
    assert all(case["case_id"].startswith("simulated-") for case in cases)


def test_the_diagnoses_are_those_of_table_1(consecutive):
    made = Counter(code for case in consecutive for code in case["diagnoses"].split("; "))
    assert {row["code"]: (made[row["code"]], made[row["code"] + "?"]) for row in rows_of("diagnoses.csv")} == TABLE_1
    assert sum(";" in case["diagnoses"] for case in consecutive) == 602


def test_ages_and_sexes_are_the_papers(consecutive):
    ages = [int(case["age"]) for case in consecutive]
    assert (min(ages), max(ages), fmean(ages)) == (2, 93, 49)
    assert sum(case["sex"] == "female" for case in consecutive) == 1061


def test_onset_at_16_divides_juvenile_from_rheumatoid_arthritis(cases):
    def ages(code):
        return [(int(case["age"]), int(case["age_at_onset"])) for case in cases if code in case["diagnoses"]]

    assert all(0 <= onset <= age for age, onset in ages(""))
    assert all(onset < 16 for _, onset in ages("juvenile_arthritis"))
    assert all(onset >= 16 for _, onset in ages("rheumatoid_arthritis"))
    assert any(age >= 21 for age, _ in ages("juvenile_arthritis"))


def test_findings_overlap_within_a_diagnosis(cases):
    alike = [case for case in cases if case["diagnoses"] == "nonspecific_pain"]
    both = [case for case in alike if case["widespread_pain"] and case["tender_points"]]
    assert correlation(*([case[code] == "yes" for case in both] for code in ("widespread_pain", "tender_points"))) > 0.1


def test_tests_are_ordered_selectively(cases):
    def tested(red_joint):
        return fmean(bool(case["urate"]) for case in cases if case["red_joint"] == red_joint)

    assert tested("yes") > 2 * tested("no")


def test_each_rate_has_a_source_or_is_marked_as_an_estimate():
    marks = {(row["status"], bool(row["source"])) for row in rows_of("rates.csv")}
    assert marks == {("checked", True), ("unconfirmed", True), ("model's estimate", False)}


def test_a_higher_answer_is_never_likelier_to_be_reached():
    for ladder in read_clinic().ladders.values():
        for diagnosis, rates in ladder.rates.items():
            assert diagnosis in (*TABLE_1, ANYONE)
            assert len(rates) == len(ladder.steps) - 1
            assert rates == sorted(rates, reverse=True)


def test_every_link_leads_to_a_page_and_every_diagnosis_has_one(pages):
    assert set().union(*map(links, pages.values())) <= pages.keys()
    assert sorted(page.diagnosis for page in pages.values() if page.diagnosis) == sorted(TABLE_1)
    assert all(len(page.text.splitlines()) < 20 for page in pages.values())


def test_the_algorithm_ends_on_the_diagnoses_pages(pages):
    def ends(page):
        return {end for _, number in page.answers for end in ends(pages[number])} or {page.diagnosis}

    assert ends(pages["1"]) == TABLE_1.keys()


def test_the_history_tells_the_papers_story(db):
    load_example("rheumatology")
    kb = KnowledgeBase.objects.get()
    assert (kb.simulated, kb.live.number, kb.cases.count()) == (True, 3, 1622)
    steps = [knowledge_of(snapshot) for snapshot in kb.snapshots.order_by("number")]
    assert [step.authored.settings.method for step in steps] == ["classical", "calibrated", "calibrated"]
    assert [[outcome.passed for outcome in run_checks(step)] for step in steps] == [[True], [True], [True] * 3]
    assert {page.source for page in steps[0].authored.pages} == {"Model-written, and not clinically reviewed."}

    scores = {number: evaluation.summary for number, evaluation in current_evaluations(kb).items()}
    assert scores[1]["log_loss"] > scores[2]["log_loss"] >= scores[3]["log_loss"]
    assert scores[1]["calibration_gap"] > 2 * scores[2]["calibration_gap"]

    vocabulary = steps[0].vocabulary
    patient = answer_array(vocabulary, [{"age": 25, "age_at_onset": 12, "symmetric_arthritis": "yes"}])
    before, after = (dict(zip(vocabulary.diagnosis_by_code, s.predict(patient)[0], strict=True)) for s in steps[1:])
    assert before["rheumatoid_arthritis"] > after["rheumatoid_arthritis"] == 0
    assert after["juvenile_arthritis"] > before["juvenile_arthritis"]
