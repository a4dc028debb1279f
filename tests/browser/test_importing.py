import csv

from playwright.sync_api import expect

from kb.files.writing import file_bytes
from tests.made_up import clinic_csv


def test_a_hand_kept_workbook_is_corrected_imported_and_undone(page, saved):
    _, *rows = csv.reader(clinic_csv().splitlines())
    rows[0][2], rows[1][4] = "999", "lots"
    workbook = file_bytes(
        [["Our clinic"], [], ["Nr", "Conclusion", "Onset", "Fever", "Joints", "Stiff"], *rows], "xlsx"
    )
    page.goto("/admin/kb/knowledgebase/add/")
    page.get_by_label("Name").press_sequentially("Hand kept")
    expect(page.get_by_label("Code")).to_have_value("hand-kept")
    page.locator("[name=_save]").click()
    page.get_by_role("link", name="Import cases").first.click()
    page.locator("[type=file]").set_input_files(saved(workbook, "clinic.xlsx"))
    page.get_by_role("button", name="Preview").click()
    expect(page.get_by_text("has no column “diagnoses”")).to_be_visible()

    page.get_by_label("Nr is").select_option("case_id")
    page.get_by_label("Conclusion is").select_option("diagnoses")
    page.get_by_label("Codes for blank in Onset").fill("999")
    page.get_by_text("few, lots").click()
    page.get_by_label("lots (1)").fill("many")
    page.get_by_role("button", name="Preview again").click()
    expect(page.get_by_text("Joints: a choice of few, many, one")).to_be_visible()
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.get_by_text("First diagnosis right").first).to_be_visible()

    page.goto("/kb/hand-kept/import/cases/")
    page.locator("[type=file]").set_input_files(saved(workbook, "next.xlsx"))
    page.get_by_role("button", name="Preview").click()
    expect(page.get_by_text("0 new, 0 changed, 240 the same")).to_be_visible()
    page.goto("/kb/hand-kept/import/cases/")
    page.get_by_role("button", name="Undo that import").click()
    expect(page.get_by_text("The import of clinic.xlsx is undone.")).to_be_visible()


def test_a_mapping_outlasts_files_that_use_only_part_of_it(page, site, saved):
    def imported(text, counts):
        page.goto("/kb/recoded/import/cases/")
        page.locator("[type=file]").set_input_files(saved(text))
        page.get_by_role("button", name="Preview").click()
        page.get_by_role("button", name="Import", exact=True).click()
        expect(page.get_by_text(f"Cases imported: {counts}")).to_be_visible()

    def grades():
        return site.shown("[c.answers['grade'] for c in Case.objects.filter(kb__code='recoded').order_by('case_id')]")

    first, header = "a,ra,1\nb,gout,2\n", "Nr,Conclusion,grade\n"
    mapping = (
        "--column Nr=case_id --column Conclusion=diagnoses --column grade=number --same grade 1.0 0 --same grade 3 2"
    )
    site.command("import_cases", "recoded", saved(header + "a,ra,1\n"), "--create", *mapping.split())
    site.command("import_cases", "recoded", saved(header + first), "--create", "--same", "grade", "2", "1")
    imported(page.request.get("/kb/recoded/export/cases.csv").body(), "0 new, 0 changed, 2 the same")
    imported(header + first, "0 new, 0 changed, 2 the same")
    imported(header + "c,ra,3\n", "1 new")
    assert grades() == "[0.0, 1.0, 2.0]"
