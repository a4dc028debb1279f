import io

import pandas as pd
import pytest
from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile

from inference import frames
from kb.draft import vocabulary_of
from kb.learning import draft_knowledge
from kb.models import Answer, KnowledgeBase, Upload
from tests.site.helpers import add_rule, override, work

IN_CLINIC = "?_changelist_filters=kb%3Dclinic"


@pytest.fixture
def admin(visitor):
    return visitor("Administrator")


def as_shown(client, address):
    """What a browser would post from this form if nothing were changed."""
    context = client.get(address).context
    forms = [context["adminform"].form]
    for inline in context["inline_admin_formsets"]:
        forms += [inline.formset.management_form, *inline.formset.forms]
    return {f.html_name: f.value() for form in forms for f in form if f.value() is not None and f.value() is not False}


def edit(client, row, **changes):
    address = f"/admin/kb/{row._meta.model_name}/{row.pk}/change/"
    return client.post(address, as_shown(client, address) | changes)


def upload(client, kb, what, data, name, **options):
    address = f"/kb/{kb}/import/{what}/"
    preview = client.post(address, {"file": SimpleUploadedFile(name, data), **options}, follow=True)
    if 'name="confirm"' not in preview.text:
        return preview
    confirmed = client.post(address, {"upload": preview.context["upload"].pk, "confirm": "", **options})
    work()
    return client.get(confirmed.url) if what == "cases" else confirmed


def test_adding_a_finding_records_who_did_it(clinic, admin):
    address = "/admin/kb/finding/add/" + IN_CLINIC
    finding = {"name": "CRP", "code": "crp", "kind": "number", "unit": "mg/l", "bands": "10; 5", "loinc": "1988-5"}
    assert admin.post(address, as_shown(admin, address) | finding).url == "/admin/kb/finding/?kb=clinic"
    assert vocabulary_of(clinic).finding("crp").cuts == (5, 10)
    assert (clinic.changes.first().author, clinic.changes.first().after) == ("user0", "CRP")
    assert "already a finding" in admin.post(address, as_shown(admin, address) | finding | {"code": "CRP"}).text


def test_an_edit_that_would_strand_stored_answers_is_refused(clinic, admin):
    joints = clinic.findings.get(code="joints")
    assert "could no longer hold" in edit(admin, joints, **{"answers-0-DELETE": "on"}).text
    assert "could no longer hold" in edit(admin, joints, kind="number").text
    assert len(vocabulary_of(clinic).finding("joints").answers) == 3


def test_a_finding_that_a_rule_needs_cannot_be_deleted(clinic, admin):
    add_rule(clinic, "if fever then exclude ra")
    address = f"/admin/kb/finding/{clinic.findings.get(code='fever').pk}/delete/"
    assert "would not work" in admin.post(address, {"post": "yes"}, follow=True).text
    assert clinic.findings.filter(code="fever").exists()


def test_merging_answers_recounts_without_rewriting_cases(clinic, admin):
    before, stored = draft_knowledge(clinic).learned.counts, list(clinic.cases.values())
    edit(admin, clinic.findings.get(code="joints"), **{"answers-0-merged_into": Answer.objects.get(code="many").pk})
    after = draft_knowledge(clinic).learned.counts
    few, many, one = before.total[before.grid.rows(before.grid.vocabulary.finding("joints"))]
    assert after.total[after.grid.rows(after.grid.vocabulary.finding("joints"))].tolist() == [few + many, one]
    assert list(clinic.cases.values()) == stored


def test_an_override_whose_band_is_gone_is_flagged_and_kept(clinic, admin):
    override(clinic, "age_at_onset", "30", "ra", 5)
    edit(admin, clinic.findings.get(code="age_at_onset"), bands="16")
    assert len(draft_knowledge(clinic).authored.overrides) == 1
    assert "is gone" in admin.get("/kb/clinic/weights/").text


def test_a_case_is_entered_and_corrected_in_a_form(clinic, admin):
    address = "/admin/kb/case/add/" + IN_CLINIC
    typed = {"case_id": "new", "set": "learning", "answer-age_at_onset": "41,5", "answer-fever": "no"}
    assert "Tick a diagnosis" in admin.post(address, typed).text
    admin.post(address, typed | {"diagnosis-ra": "definite", "diagnosis-gout": "possible"})
    case = clinic.cases.get(case_id="new")
    assert (case.answers, case.diagnoses) == ({"age_at_onset": 41.5, "fever": "no"}, {"ra": 1, "gout": 0.5})

    clinic.findings.filter(code="fever").delete()
    edit(admin, case, **{"answer-age_at_onset": "", "answer-joints": "one"})
    case.refresh_from_db()
    assert case.answers == {"fever": "no", "joints": "one"}
    assert "Give a reason" in edit(admin, case, set="held-out").text


@pytest.mark.parametrize("ending", ["csv", "xlsx"])
def test_exports_import_again_unchanged(clinic, admin, ending):
    clinic.findings.filter(code="fever").update(name="=1+1", help_text='<b>"hot", or;\nwarm</b>', synonyms="'-x; @y")
    clinic.findings.filter(code="age_at_onset").update(minimum=-0.5, bands="-1; 16")
    copy = KnowledgeBase.objects.create(code="copy", name="Copy")
    for what in ("findings", "diagnoses", "cases"):
        data = admin.get(f"/kb/clinic/export/{what}.{ending}").content
        assert b",=1+1" not in data
        assert upload(admin, "copy", what, data, f"{what}.{ending}").status_code == 302
    assert vocabulary_of(copy) == vocabulary_of(clinic)
    assert list(copy.cases.values_list("case_set", "digest")) == list(clinic.cases.values_list("case_set", "digest"))
    assert not Upload.objects.exists()


def test_a_patients_cases_stay_one_patients_through_an_export(clinic, admin):
    visits = b"case_id,patient_id,diagnoses,split\nv1,H77,ra,learning\nv2,H77,ra,learning\nv3,H78,ra,learning\n"
    learned_from = draft_knowledge(clinic).learned.counts.cases
    upload(admin, "clinic", "cases", visits, "visits.csv")
    assert draft_knowledge(clinic).learned.counts.cases == learned_from + 2
    stored, copy = list(clinic.cases.values()), KnowledgeBase.objects.create(code="copy", name="Copy")
    for what in ("findings", "diagnoses", "cases"):
        data = admin.get(f"/kb/clinic/export/{what}.csv").content
        for code in ("clinic", "copy"):
            assert upload(admin, code, what, data, f"{what}.csv").status_code == 302
    assert b"v2,patient of v1," in data
    assert list(clinic.cases.values()) == stored
    assert draft_knowledge(copy).learned.counts.cases == learned_from + 2
    assert len(frames.predict(draft_knowledge(copy), pd.read_csv(io.BytesIO(data)))) == len(stored)


def test_a_preview_and_a_bad_findings_file_write_nothing(clinic, admin):
    good = b"code,name,kind\nesr,ESR,number\n"
    assert "1 new" in admin.post("/kb/clinic/import/findings/", {"file": SimpleUploadedFile("f.csv", good)}).text
    assert "Row 3, column “kind”" in upload(admin, "clinic", "findings", good + b"x,X,date\n", "f.csv").text
    assert "Did you mean “kind”" in upload(admin, "clinic", "findings", good.replace(b"kind", b"kinds"), "f.csv").text
    assert not clinic.findings.filter(code="esr").exists()


def test_an_administrator_can_delete_a_knowledge_base(clinic, admin, command):
    command("snapshot", "clinic")
    command("publish", "clinic", 1)
    admin.post(f"/admin/kb/knowledgebase/{clinic.pk}/delete/", {"post": "yes"})
    assert not KnowledgeBase.objects.exists()


def test_exporting_and_importing_after_a_merge_and_a_deletion_rewrites_no_case(clinic, admin):
    stored = list(clinic.cases.values())
    edit(admin, clinic.findings.get(code="joints"), **{"answers-0-merged_into": Answer.objects.get(code="many").pk})
    clinic.diagnoses.filter(code="gout").delete()
    assert (
        upload(admin, "clinic", "cases", admin.get("/kb/clinic/export/cases.csv").content, "c.csv").status_code == 302
    )
    assert list(clinic.cases.values()) == stored


def test_a_merge_may_not_widen_a_rule(clinic, admin):
    add_rule(clinic, "if joints = few then exclude ra")
    merge = {"answers-0-merged_into": Answer.objects.get(code="many").pk}
    assert "Change that first" in edit(admin, clinic.findings.get(code="joints"), **merge).text


def test_imported_weights_cannot_be_given_other_bands(clinic, admin, command, saved):
    command("snapshot", "clinic")
    command("import_kb", saved(command("export_kb", "clinic")), "--as", "copy")
    age = KnowledgeBase.objects.get(code="copy").findings.get(code="age_at_onset")
    assert "until there are learning cases" in edit(admin, age, bands="16").text


def test_a_file_neither_changes_nor_reveals_held_out_cases_without_the_permission(clinic, visitor):
    case = clinic.cases.filter(case_set="held-out").first()
    file = f"case_id,diagnoses\n{case},(none)\n".encode()
    engineer = visitor("Knowledge engineer")
    assert "0 new, 0 changed, 0 the same" in engineer.get(upload(engineer, "clinic", "cases", file, "c.csv").url).text
    assert clinic.cases.get(pk=case.pk).diagnoses == case.diagnoses


def test_an_administrator_cannot_lock_everyone_out(admin):
    user = User.objects.get()
    admin.post(f"/admin/auth/user/{user.pk}/change/", {"username": "renamed"})
    assert admin.post(f"/admin/auth/user/{user.pk}/delete/", {"post": "yes"}).status_code == 403
    assert User.objects.filter(username="renamed", is_active=True, groups__name="Administrator").exists()
