from playwright.sync_api import expect

from tests.browser.conftest import clicks


def test_from_a_verdict_to_a_patient_and_back_to_the_old_snapshot_in_three_clicks(page, site, clinic):
    code = clinic.get_attribute("aria-label")
    for words in (
        ["snapshot"],
        ["publish", "1"],
        ["override", "stiffness=yes", "gout", "2000", "--reason", "A bad idea"],
        ["snapshot"],
    ):
        site.command(words[0], code, *words[1:])
    site.command("publish", code, "2", "--waiver", "To be rolled back")
    clinic.get_by_role("link", name="Snapshots").click()
    page.get_by_role("link", name="Roll back to this").click()
    page.get_by_role("button", name="Publish").click()
    expect(page.get_by_text("Snapshot 1 is live.")).to_be_visible()
    assert clicks(page) == 3

    page.goto(f"/kb/{code}/snapshots/2/")
    panel = page.locator("details:has([hx-get*='of=curves'])").first
    page.route("**/*of=curves*", lambda route: route.fulfill(body="<p>Not this time.</p>"), times=1)
    panel.locator("summary").click()
    expect(panel).to_contain_text("Not this time.")
    panel.locator("summary").click()
    panel.locator("summary").click()  # a panel that has no charts yet asks again
    expect(panel.get_by_role("img", name="ROC curve")).to_be_visible()

    page.goto(f"/kb/{code}/snapshots/")
    page.get_by_role("button", name="Compare B against A").click()
    expect(page.locator("#edits table")).to_contain_text("Its part in log loss")
    expect(page.get_by_text("Snapshot 2 is worse than snapshot 1.")).to_be_visible()
    expect(page.get_by_role("row").filter(has_text="A bad idea")).to_contain_text("worse")
    page.get_by_role("link", name="Open").first.click()
    expect(page.get_by_text("Your look has been logged.")).to_be_visible()
