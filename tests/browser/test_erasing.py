from playwright.sync_api import expect


def test_a_case_is_erased_from_its_page_and_the_backup_that_holds_it_is_named(page, site, clinic):
    backup = site.command("backup").strip()
    clinic.get_by_role("heading").get_by_role("link").click()
    page.get_by_role("link", name="Cases").first.click()
    page.get_by_role("link", name="p0-001").click()
    page.get_by_role("link", name="erase the case for good").click()
    page.get_by_role("button", name="Erase for good").click()
    expect(page.get_by_text(f"A backup still holds it: {backup}")).to_be_visible()
    page.get_by_role("link", name="Back to the cases").click()
    expect(page.get_by_role("link", name="p0-002")).to_be_visible()
    expect(page.get_by_role("link", name="p0-001")).to_have_count(0)
