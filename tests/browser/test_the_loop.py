import csv
import os
import re
import subprocess
from pathlib import Path

from playwright.sync_api import expect

from kb.files.writing import file_bytes
from tests.installation import COMMAND, ROOT
from tests.made_up import clinic_csv


def go(page, name):
    page.locator("#nav-sidebar-apps").get_by_role("link", name=name).click()


def test_from_a_file_to_a_consultation(page, saved):
    page.get_by_role("link", name="New knowledge base").click()
    page.get_by_label("Name").press_sequentially("Joint clinic")
    page.locator("[name=_save]").click()

    page.get_by_role("link", name="Import cases").first.click()
    page.locator("[type=file]").set_input_files(
        saved(file_bytes(csv.reader(clinic_csv().splitlines()), "xlsx"), "c.xlsx")
    )
    page.get_by_role("button", name="Preview").click()
    expect(page.get_by_text("240 new")).to_be_visible()
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.get_by_role("img", name="Calibration plot").first).to_be_visible()

    go(page, "Weights")
    page.locator("[data-finding=fever][data-answer=yes] [data-diagnosis=gout]").click()
    page.get_by_label("Likelihood ratio").fill("4")
    page.get_by_label("Reason").fill("Attacks are often febrile")
    page.get_by_role("button", name="Save").click()
    expect(page.locator(".heat .edited")).to_have_text("4")

    go(page, "Rules")
    page.get_by_label("Or type it").fill("if age_at_onst < 16 then exclude ra")
    expect(page.get_by_text("Did you mean “age_at_onset”?")).to_be_visible()
    expect(page.locator("mark")).to_have_text("age_at_onst")
    page.get_by_label("Or type it").fill("if age_at_onset < 16 then exclude ra")
    page.get_by_label("Reason").fill("By definition")
    page.get_by_role("button", name="Save the rule").click()

    go(page, "Snapshots")
    page.get_by_role("button", name="Take a snapshot").click()
    expect(page.get_by_text("The calibration gap went from")).to_be_visible()
    expect(page.get_by_role("img", name="Calibration plot").first).to_contain_text("Snapshot 1")
    page.get_by_role("link", name="Publish").click()
    page.get_by_role("button", name="Publish").click()
    expect(page.get_by_text("Snapshot 2 is live.")).to_be_visible()

    go(page, "Consult")
    page.get_by_label("Age at onset").fill("12")
    page.get_by_role("radiogroup", name="Stiffness").get_by_label("Yes").check()
    result = page.locator("#result")
    expect(result).to_contain_text("Stiffness: Yes")
    expect(result.get_by_role("listitem").first).to_contain_text("Juvenile")
    expect(result).to_contain_text("If Age at onset is under 16, then Ra is excluded.")


def test_the_manuals_example_scores_a_data_frame_with_no_django(site):
    (site.folder / "rheumatology.json").write_text(site.command("export_kb", "rheumatology"))
    example = re.search(r"```python\n(.*?)```", (ROOT / "docs/api.md").read_text(), re.DOTALL)[1]
    check = "import sys; assert 'django' not in sys.modules; assert probabilities.rheumatoid_arthritis[0] == 0"
    # An installed command has its Python beside it. The checkout's has to be told where the code is.
    python, path = (Path(COMMAND[0]).with_name("python"), "") if len(COMMAND) == 1 else (COMMAND[0], str(ROOT))
    subprocess.run([python, "-c", example + check], cwd=site.folder, env=os.environ | {"PYTHONPATH": path}, check=True)
