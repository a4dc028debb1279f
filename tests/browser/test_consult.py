import re

from playwright.sync_api import expect


def test_a_record_of_only_abnormal_findings_gets_a_range_until_the_rest_is_settled(page):
    page.goto("/consult/coronary/")
    page.get_by_role("radiogroup", name="Angina on exercise").get_by_label("Yes").check()
    first = page.locator("#result").get_by_role("listitem").first
    expect(first).to_contain_text(re.compile(r"% to \d+%"))
    page.get_by_role("button", name="The rest is normal").click()
    expect(first).not_to_contain_text(" to ")
    expect(page.get_by_role("radiogroup", name="Resting ECG").get_by_label("Normal", exact=True)).to_be_checked()
    expect(page.get_by_label("Age (years)")).to_be_empty()
