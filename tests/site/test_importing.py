import csv
import io
import json

import pytest
from django.core.management import CommandError
from openpyxl import Workbook

from kb.actions.cases import save_case
from kb.draft import vocabulary_of
from kb.models import Case, KnowledgeBase
from tests.made_up import clinic_csv

CLEAN = """case_id,diagnoses,crp,fever,stiffness
a,gout,12.5,yes,None
b,ra; gout?,0,no,très long
c,ra,,no,2-10
"""
STORED = {
    "a": ({"crp": 12.5, "fever": "yes", "stiffness": "None"}, {"gout": 1}),
    "b": ({"crp": 0, "fever": "no", "stiffness": "très long"}, {"ra": 1, "gout": 0.5}),
    "c": ({"fever": "no", "stiffness": "2-10"}, {"ra": 1}),
}


def stored(code="kb"):
    return {case.case_id: (case.answers, case.diagnoses) for case in Case.objects.filter(kb__code=code)}


def delimited(delimiter, text=CLEAN):
    out = io.StringIO()
    csv.writer(out, delimiter=delimiter).writerows(csv.reader(io.StringIO(text)))
    return out.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("cp1252"),
        delimited("\t").encode("utf-16"),
        delimited(";").replace("12.5", "12,5"),
        "Clinic export\n\nMade in May, by hand\n" + CLEAN + ",,,,\n\n",
        CLEAN.replace("\n", ",,\n"),
        CLEAN.replace("case_id,diagnoses", " Case ID , Diagnosis"),
        CLEAN.replace(",yes,", ",TRUE,").replace(",no,", ",0.0,"),
        CLEAN.replace(",yes,", ",+,").replace(",no,", ",-,"),
        CLEAN.replace("ra,,", "RA,not done,").replace("ra; gout?", "ra;gout ?;"),
        CLEAN.replace("gout?", "?gout") + CLEAN.splitlines()[0],
    ],
    ids=range(12),
)
def test_a_file_as_people_save_it_reads_as_the_clean_one(command, saved, content):
    command("import_cases", "kb", saved(content), "--create")
    assert stored() == STORED


def test_a_workbook_reads_as_the_clean_file(command, tmp_path):
    workbook = Workbook()
    workbook.active.append(["Notes about the study"])
    sheet = workbook.create_sheet("Patients")
    for row in csv.reader(io.StringIO(CLEAN)):
        sheet.append([{"12.5": 12.5, "0": 0, "yes": True, "no": False, "": None}.get(cell, cell) for cell in row])
    workbook.save(tmp_path / "cases.xlsx")
    command("import_cases", "kb", tmp_path / "cases.xlsx", "--create")
    assert stored() == STORED


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN.replace("crp", "crpp"), "“crpp” is not a finding. Did you mean “crp”"),
        (CLEAN.replace("stiffness", "Fever"), "“fever” is there 2 times"),
        (CLEAN.replace("c,ra", "a,ra"), "Row 4.*also in row 2"),
        (CLEAN.replace("c,ra", "c,"), "Row 4.*No diagnosis is given"),
        (CLEAN.replace("c,ra", "c,guot"), "Row 4.*Did you mean “gout”"),
        (CLEAN.replace("2-10", "10-Feb"), "Row 4.*looks like a date"),
        (CLEAN.replace("12.5", '"1,250"'), "Row 2, column “crp”.*1250 or 1.250"),
        (CLEAN.replace("12.5", "12,5"), "Row 2.*has no header"),
        (CLEAN.replace("12.5,", ""), "Row 2 has 4 cells under 5 headers"),
        (CLEAN.replace("12.5", "inf"), "Row 2.*not a number"),
        (CLEAN.replace("12.5", "999"), "Row 2.*above the highest plausible value"),
        (CLEAN.replace("yes", "-"), "Row 2.*no or not asked"),
        (CLEAN.replace("b,ra", 'b,"ra'), "Row 3.*quotation mark"),
        (CLEAN.replace("diagnoses", "outcome"), "no column “diagnoses”"),
        ("", "empty"),
        (CLEAN.splitlines()[0], "no rows"),
        (bytes(range(256)) * 4, "not text"),
    ],
    ids=range(17),
)
def test_a_bad_file_is_named_and_writes_nothing(command, saved, content, message):
    command("import_cases", "kb", saved(CLEAN), "--create")
    KnowledgeBase.objects.get().findings.filter(code="crp").update(maximum=500)
    with pytest.raises(CommandError, match=message):
        command(
            "import_cases",
            "kb",
            saved(content + "d,ra,1,no,None\n" if isinstance(content, str) and content.count("\n") > 2 else content),
        )
    assert stored() == STORED


def test_a_refused_file_creates_no_knowledge_base(command, saved):
    with pytest.raises(CommandError, match="also in row"):
        command("import_cases", "kb", saved(CLEAN + "a,ra,,,\n"), "--create")
    assert not KnowledgeBase.objects.exists()


def test_a_failure_while_writing_undoes_the_whole_import(command, saved, monkeypatch):
    monkeypatch.setattr("kb.files.case_resources.CaseResource.store", lambda *args, **kwargs: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        command("import_cases", "kb", saved(CLEAN), "--create")
    assert not KnowledgeBase.objects.exists()


def test_create_guesses_kinds_and_leaves_out_what_identifies_people(command, saved):
    text = "Name,DOB,diagnoses,ESR (mm/h),Smoker,grade\nA B,1950-01-02,Gout,1,Y,0\nC D,1960-03-04,Lyme disease,22,N,2\n"
    command("import_cases", "kb", saved(text), "--create")
    vocabulary = vocabulary_of(KnowledgeBase.objects.get())
    assert {f.code: f.kind for f in vocabulary.findings} == {
        "esr_mm_h": "number",
        "Smoker": "yes_no",
        "grade": "number",
    }
    assert list(vocabulary.diagnosis_by_code) == ["Gout", "lyme_disease"]
    assert "Name: left out" in command.messages.getvalue()


@pytest.mark.parametrize(
    ("second", "options", "exclusive"),
    [("b", [], True), ("b?", [], False), ("a;b", [], False), ("a", [], False), ("b", ["--no-exclusive"], False)],
)
def test_diagnoses_are_exclusive_if_every_learning_case_has_one(command, saved, second, options, exclusive):
    command(
        "import_cases", "kb", saved(f"diagnoses,split,x\na,learning,1\n{second},learning,0\n"), "--create", *options
    )
    assert KnowledgeBase.objects.get().exclusive is exclusive


def test_importing_twice_makes_no_duplicates_even_without_ids(command, saved):
    twins = saved("diagnoses,fever\nra,yes\nra,yes\ngout,no\n")
    assert "3 new" in command("import_cases", "kb", twins, "--create")
    assert "0 new, 0 changed, 3 the same" in command("import_cases", "kb", twins)


def test_importing_an_id_again_updates_only_the_files_columns(command, saved):
    command("import_cases", "kb", saved(CLEAN), "--create")
    assert "1 changed" in command("import_cases", "kb", saved("case_id,diagnoses,crp\na,ra,\n"))
    assert stored()["a"] == ({"fever": "yes", "stiffness": "None"}, {"ra": 1})


def test_about_a_third_is_held_out_and_a_case_never_changes_sides(command, saved):
    command("import_cases", "kb", saved(clinic_csv(900)), "--create")
    held_out = Case.objects.filter(case_set="held-out")
    assert 260 < held_out.count() < 340
    with pytest.raises(CommandError, match="is learning here, but is stored as held-out"):
        command("import_cases", "kb", saved(f"case_id,diagnoses,split\n{held_out.first()},ra,learning\n"))


@pytest.mark.parametrize(("meaning", "diagnoses"), [("none", {}), ("unknown", None)])
def test_an_empty_diagnoses_cell_means_what_the_user_says(command, saved, meaning, diagnoses):
    command("import_cases", "kb", saved(CLEAN.replace("c,ra", "c,")), "--create", "--empty-diagnoses", meaning)
    assert stored()["c"][1] == diagnoses


def test_a_file_without_ids_cannot_come_in_twice_under_other_columns(command, saved):
    file = saved("\n".join(line.partition(",")[2] for line in clinic_csv().splitlines()))
    command("import_cases", "kb", file, "--create", "--ignore", "fever")
    with pytest.raises(CommandError, match="stored twice"):
        command("import_cases", "kb", file, "--create", "--column", "fever=yes_no")


def test_one_patients_cases_stay_on_one_side(command, saved):
    with pytest.raises(CommandError, match="Row 3 and row 2 are one patient"):
        command(
            "import_cases", "kb", saved("case_id,patient_id,diagnoses,split\n1,x,a,learning\n2,x,b,test\n"), "--create"
        )
    command(
        "import_cases",
        "kb",
        saved("case_id,patient_id,diagnoses\n" + "".join(f"{n},x,a\n" for n in range(30))),
        "--create",
    )
    assert len({case.case_set for case in Case.objects.all()}) == 1


@pytest.mark.parametrize("side", ["learning", "held-out"])
def test_a_patient_keeps_their_side_from_file_to_file(command, saved, side):
    header = "case_id,patient_id,diagnoses,split\n"
    command("import_cases", "kb", saved(f"{header}a,P7,ra,{side}\n"), "--create")
    command("import_cases", "kb", saved(f"{header}b,p7,ra,\n"))
    assert set(Case.objects.values_list("case_set", flat=True)) == {side}
    with pytest.raises(CommandError, match="Row 2 and a stored case are one patient"):
        command("import_cases", "kb", saved(f"{header}c,P7,ra,leiden\n"))
    moved = Case.objects.get(case_id="a")
    moved.case_set = "leiden"
    save_case(moved, user=None, reason="Seen there")
    assert Case.objects.get(case_id="b").case_set == "leiden"


def test_patients_who_had_one_case_each_keep_their_side_when_they_come_back(command, saved):
    command("import_cases", "kb", saved("Patient ID,dx\n" + "".join(f"P{n},ra\n" for n in range(30))), "--create")
    command("import_cases", "kb", saved("case_id,Patient ID,dx\n" + "".join(f"v{n},P{n},ra\n" for n in range(30))))
    sides = dict(Case.objects.values_list("case_id", "case_set"))
    assert [sides[f"v{n}"] for n in range(30)] == [sides[f"P{n}"] for n in range(30)]


def test_a_row_with_no_split_follows_its_patients_later_row(command, saved):
    command("import_cases", "kb", saved("case_id,patient_id,dx,split\na,x,ra,\nb,x,ra,leiden\n"), "--create")
    assert set(Case.objects.values_list("case_set", flat=True)) == {"leiden"}


def test_patients_whose_ids_are_unknown_are_not_taken_for_one(command, saved):
    command("import_cases", "kb", saved("case_id,patient_id,dx\na,n/a,ra\nb,n/a,ra\nc,?,ra\n"), "--create")
    assert set(Case.objects.values_list("patient", flat=True)) == {None}


def test_an_export_keeps_its_patients_apart_and_known_when_the_case_that_names_one_is_gone(command, saved):
    header = "case_id,patient_id,dx\n"
    command("import_cases", "kb", saved(header + "a1,H1,ra\na2,H1,ra\nA1,H2,ra\nA2,H2,ra\n"), "--create")
    Case.objects.filter(case_id="a1").delete()
    stored = dict(Case.objects.values_list("case_id", "patient"))
    command("import_cases", "kb", saved(header + "a2,patient of a1,ra\nA1,patient of A1,ra\nA2,patient of A1,ra\n"))
    assert dict(Case.objects.values_list("case_id", "patient")) == stored


def test_an_export_imports_again_where_the_clinics_patient_id_was_the_cases_id(command, saved, visitor):
    command("import_cases", "kb", saved("patient_id,dx\nP1,ra\n"), "--create", "--column", "patient_id=case_id")
    command("import_cases", "kb", saved("case_id,Subject ID,dx\nv2,P1,ra\n"))
    before, export = stored(), visitor("Administrator").get("/kb/kb/export/cases.csv").getvalue()
    assert b"patient of P1" in export
    command("import_cases", "kb", saved(export))
    assert stored() == before


def test_no_case_of_a_patient_who_was_learned_from_is_scored(command, saved):
    header = "case_id,patient_id,dx,split\n"
    command("import_cases", "kb", saved(header + "a1,A,ra,learning\nb,B,gout,learning\nc,C,ra,held-out\n"), "--create")
    command("snapshot", "kb")
    moved = Case.objects.get(case_id="a1")
    moved.case_set = "held-out"
    save_case(moved, user=None, reason="Moved")
    command("import_cases", "kb", saved(header + "a2,A,ra,\n"))
    report = json.loads(command("evaluate", "kb", "--json"))
    assert (report["cases"], report["left_out_as_learned_from"]) == (1, 2)
