import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

RHEUMATOLOGY = "/consult/rheumatology/"


def settled(page):
    expect(page.locator("#result")).not_to_have_attribute("aria-busy", "true")
    return page.locator("#result")


def test_thirty_findings_take_at_most_forty_keys(page):
    page.goto(RHEUMATOLOGY)
    keys = []
    for question in page.locator(".question").all()[:30]:
        is_number = question.locator("input.number").count()
        keys += ["4", "0", "Enter"] if is_number else ["n"] if question.locator("[value=no]").count() else ["1"]
    for key in keys:
        page.keyboard.press(key)
    expect(settled(page)).to_contain_text("From 30 answers")
    assert len(keys) <= 40


def test_search_the_age_16_rule_and_undoing_a_normal_section(page):
    page.goto(RHEUMATOLOGY)
    page.keyboard.type("/age at onset\n12\n")
    expect(settled(page)).to_contain_text("then Rheumatoid arthritis is excluded")
    page.keyboard.press("r")
    expect(settled(page)).to_contain_text(re.compile(r"From \d\d answers"))
    page.keyboard.press("u")
    expect(settled(page)).to_contain_text("From 1 answer.")


def test_an_impossible_value_is_flagged_in_place_and_no_probability_is_shown(page):
    page.goto("/consult/coronary/")
    top = page.locator(".question").nth(3).bounding_box()
    page.keyboard.type("500\n")
    expect(page.locator(".question").first).to_contain_text("above the highest plausible value")
    expect(page.locator("#first")).to_be_hidden()
    assert page.locator(".question").nth(3).bounding_box() == top


def test_a_slow_reply_never_replaces_a_later_one(page):
    page.goto("/consult/dermatology/")
    held = []
    page.route("**/result/", lambda route: route.continue_() if held else held.append(route))
    page.keyboard.type("40\nn")
    expect(page.locator("#result")).to_contain_text("From 2 answers")
    held[0].continue_()
    page.wait_for_load_state("networkidle")
    expect(settled(page)).to_contain_text("From 2 answers")


def test_a_record_of_only_abnormal_findings_gets_a_range_until_the_rest_is_settled(page):
    page.goto("/consult/dermatology/")
    page.get_by_label("Scaling", exact=True).fill("2")
    first = page.locator("#first li b").first
    expect(first).to_contain_text(re.compile(r"% to \d+%"))
    page.get_by_role("button", name="normal", exact=True).click()
    expect(first).not_to_contain_text(" to ")
    expect(page.get_by_label("Erythema")).to_have_value("0")
    expect(page.get_by_label("Age (years)")).to_be_empty()


def test_a_note_is_copied_and_a_case_sent_to_the_curators(page):
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.goto("/consult/dermatology/")
    page.keyboard.type("40\n")
    expect(settled(page)).to_contain_text("From 1 answer")
    page.get_by_role("button", name="Copy the note").click()
    assert "Age: 40 years" in page.evaluate("navigator.clipboard.readText()")
    page.get_by_role("button", name="This looks wrong").click()
    page.keyboard.type("Surely not, run it again")
    page.get_by_role("button", name="Send").click()
    expect(page.get_by_text("Sent to the curators")).to_be_visible()
    page.goto("/kb/dermatology/feedback/")
    expect(page.get_by_text("Surely not, run it again")).to_be_visible()


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_the_accessibility_check_is_clean(page, scheme):
    page.emulate_media(color_scheme=scheme)
    page.goto(RHEUMATOLOGY)
    page.keyboard.type("25\n")
    page.locator(".question:has([value=yes])").first.get_by_label("Yes").check()
    for tab in ("Why", "Ask next", "Tests", "Criteria", "The rest"):
        settled(page).get_by_role("button", name=tab, exact=True).click()
        found = Axe().run(page)
        assert not found.violations_count, found.generate_report()


def test_the_algorithm_leads_from_page_to_page_and_the_api_documents_itself(page):
    page.goto(RHEUMATOLOGY + "pages/?q=1")
    page.locator("article a.button").first.click()
    expect(page.get_by_text("Reached from")).to_be_visible()
    page.goto("/api/docs")
    expect(page.get_by_text("/consultation").first).to_be_visible()


def test_on_a_phone_the_likeliest_diagnosis_stays_in_view_until_an_answer_is_wrong(page):
    page.set_viewport_size({"width": 390, "height": 760})
    page.goto(RHEUMATOLOGY)
    page.keyboard.type("25\n")
    expect(settled(page)).to_contain_text("From 1 answer")
    glance = page.locator("#glance")
    expect(glance).to_be_in_viewport()
    expect(glance).to_contain_text(page.locator("#first li b").first.inner_text())
    expect(glance).to_contain_text("from simulated cases")
    page.locator("input.number").first.fill("old")
    page.keyboard.press("Enter")
    expect(glance).to_contain_text("No probabilities until this is corrected")
    expect(glance).not_to_contain_text("%")


def test_the_theme_chosen_in_the_admin_holds_on_the_consult_page(page):
    page.get_by_text("admin", exact=True).click()
    page.get_by_text("Dark", exact=True).click()
    page.goto(RHEUMATOLOGY)
    expect(page.locator("html")).to_contain_class("dark")
