from playwright.sync_api import expect

from tests.browser.conftest import clicks


def choose(page, label, option):
    """A browser's own list takes one click to open and one to choose."""
    page.get_by_label(label, exact=True).hover()
    page.get_by_label(label, exact=True).select_option(label=option)
    page.evaluate("sessionStorage.clicks = +sessionStorage.clicks + 2")


def test_a_weight_is_changed_in_four_clicks_and_reverted_in_one(page, clinic):
    clinic.get_by_role("link", name="Weights").click()
    page.locator("[data-finding=stiffness][data-answer=yes] [data-diagnosis=gout]").click()
    expect(page.get_by_label("Likelihood ratio")).to_be_focused()
    page.keyboard.type("50")
    expect(page.get_by_text("This makes the probabilities worse.")).to_be_visible()
    page.get_by_label("Reason").click()
    page.keyboard.type("A bad idea")
    page.get_by_role("button", name="Save").click()
    expect(page.locator(".heat .edited")).to_have_text("50")
    assert clicks(page) <= 4

    page.get_by_role("link", name="Gout").click()
    page.get_by_label("Strongest first").check()
    expect(page.locator("tbody[data-words]").first).to_contain_text("Overridden by admin: A bad idea")
    page.get_by_label("Filter").fill("stiff")
    expect(page.locator("tbody[data-words]:visible")).to_have_count(1)
    page.get_by_role("button", name="Revert").click()
    expect(page.get_by_text("A bad idea")).to_have_count(0)
    expect(page.locator("tbody[data-words]:visible")).to_have_count(1)


def test_the_age_16_rule_is_added_in_six_clicks(page, clinic):
    clinic.get_by_role("link", name="Rules").click()
    choose(page, "Finding", "Age at onset")
    page.keyboard.type("16")
    choose(page, "Diagnosis", "Ra")
    page.keyboard.type("By definition")
    expect(page.get_by_text("16 → does not fire")).to_be_visible()
    page.get_by_role("button", name="Save the rule").click()
    expect(page.locator("#current")).to_contain_text("If Age at onset is under 16, then Ra is excluded.")
    assert clicks(page) <= 6
