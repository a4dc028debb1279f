from playwright.sync_api import expect


def test_clearing_a_search_or_a_filter_stays_in_the_knowledge_base(page, clinic):
    cases = f"/admin/kb/case/?kb={clinic.get_attribute('aria-label')}"
    page.goto(f"{cases}&q=p0-001")
    page.get_by_role("link", name="Show all").click()
    expect(page).to_have_url(cases)

    page.goto(f"{cases}&q=p0-001")
    page.get_by_text("Filters").first.click()
    page.get_by_role("link", name="Clear all filters").click()
    expect(page.get_by_role("link", name="p0-002")).to_be_visible()


def test_typing_in_a_list_chooses_from_it_and_sets_off_no_shortcut(page, clinic):
    page.goto(f"/admin/kb/finding/?kb={clinic.get_attribute('aria-label')}")
    page.get_by_role("link", name="Age at onset").click()
    page.wait_for_load_state()
    page.evaluate("addEventListener('click', (event) => (event.preventDefault(), window.clicked = true), true)")
    page.get_by_label("Kind").press("c")
    expect(page.get_by_label("Kind")).to_have_value("choice")
    assert page.evaluate("window.clicked") is None
