"""No failure leaves an old answer standing, or loses what was typed."""

from playwright.sync_api import expect

from tests.installation import eventually

RULE = "if age_at_onset < {} then exclude ra"


def test_a_preview_that_fails_says_so_in_place_of_the_last_one(page, clinic):
    clinic.get_by_role("link", name="Rules").click()
    rule, preview = page.get_by_label("Or type it"), page.locator(".preview")
    for failure, message in [
        (lambda route: route.fulfill(status=403, body="<h1>A whole page</h1>"), "The server did not answer."),
        (lambda route: route.abort(), "The server did not answer."),
        (None, "You have been logged out."),
    ]:
        rule.fill(RULE.format(16))
        expect(preview).to_contain_text("16 → does not fire")
        if failure:
            page.route("**/preview/", failure, times=1)
        else:
            page.context.clear_cookies(name="sessionid")
        rule.fill(RULE.format(18))
        expect(preview.get_by_role("alert")).to_contain_text(message)
        expect(preview).not_to_contain_text("does not fire")
        expect(rule).to_have_value(RULE.format(18))


def test_a_preview_that_waits_for_the_worker_asks_again(page, clinic):
    page.route("**/preview/", lambda route: route.fulfill(body="<p data-ask-again>Waiting</p>"), times=2)
    page.goto(f"/kb/{clinic.get_attribute('aria-label')}/weights/")
    page.locator("[data-finding=stiffness][data-answer=yes] [data-diagnosis=gout]").click()
    expect(page.locator(".preview")).to_have_text("Waiting")
    expect(page.locator(".preview")).not_to_contain_text("Waiting")


def test_failed_learning_says_why_and_the_page_opens_once_it_is_tried_again(page, site, clinic):
    code = clinic.get_attribute("aria-label")
    assert eventually(lambda: site.shown("Job.objects.exists()") == "False")
    site.command(
        "shell",
        "-c",
        f"kb = KnowledgeBase.objects.get(code={code!r}); Learning.objects.filter(kb=kb).delete();"
        "kb.jobs.create(kind='learn', state='failed', error='The disk is full.')",
    )
    page.goto(f"/kb/{code}/weights/")
    expect(page.get_by_role("alert")).to_contain_text("Learning failed: The disk is full.")
    page.get_by_role("button", name="Try again").click()
    expect(page.locator(".heat")).to_be_visible()
