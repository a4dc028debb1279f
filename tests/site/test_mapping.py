"""A clinic's own spreadsheet, as it is."""

import io
import re

import pytest
from django.core.management import CommandError
from hypothesis import example, given
from hypothesis import strategies as st
from openpyxl import load_workbook

from inference.edits import PriorOverride, Reported, SwitchOff
from inference.errors import Refusal
from inference.grammar import parse_rule
from kb.actions.edits import save_edits
from kb.actions.snapshots import take_snapshot
from kb.draft import authored_of
from kb.files.edit_files import read_edits
from kb.files.table import read_table
from kb.files.writing import file_bytes
from kb.models import Answer, Case, KnowledgeBase
from kb.proposals import Proposal
from tests.made_up import VOCABULARY, clinic_csv
from tests.site.helpers import add_rule, override
from tests.site.test_curating import upload
from tests.site.test_importing import stored

REDCAP = "record_id,RA,Gout,sym___1,crp,sex\n1,1,0,1,999,M\n2,0,possible,0,4,male\n3,0,0,0,7,F\n"
MAPPING = ["--column", "RA=diagnosis", "--column", "Gout=diagnosis", "--blank", "crp=999", "--same", "sex", "m", "male"]


def test_a_layout_is_mapped_once_and_remembered_for_import_and_predict(command, saved):
    with pytest.raises(CommandError, match="Say whether unticked means no"):
        command("import_cases", "kb", saved(REDCAP), "--create", *MAPPING)
    command("import_cases", "kb", saved(REDCAP), "--create", *MAPPING, "--unticked", "blank")
    assert stored() == {
        "1": ({"sym___1": "yes", "sex": "male"}, {"RA": 1}),
        "2": ({"crp": 4, "sex": "male"}, {"Gout": 0.5}),
        "3": ({"crp": 7, "sex": "F"}, {}),
    }
    next_month = saved(REDCAP.replace("0,7,F", "0,8,F") + "4,1,1,1,999,M\n")
    assert "1 new, 1 changed, 2 the same. Nothing was written" in command("import_cases", "kb", next_month, "--dry-run")
    assert len(stored()) == 3
    command("snapshot", "kb")
    assert len(command("predict", "kb", next_month).splitlines()) == 5


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ('case_id,diagnoses\na,"RA, gout susp."\nb,gout\n', ["--commas"]),
        ("case_id,Diagnosis 1,Diagnosis 2\na,RA,possible gout\nb,gout,\n", []),
        ("case_id,diagnoses\na,rheum; gout?\nb,gout\n", ["--same", "diagnoses", "rheum", "RA"]),
    ],
)
def test_ways_of_writing_diagnoses(command, saved, text, options):
    command("import_cases", "kb", saved(text), "--create", *options)
    assert stored() == {"a": ({}, {"RA": 1, "gout": 0.5}), "b": ({}, {"gout": 1})}


def test_a_bound_is_used_only_where_it_decides_its_band_and_every_rule(command, saved):
    rows = "case_id,diagnoses,crp\na,x,<0.3\nb,y,0.3\nc,y,50\nd,x,>200\n"
    command("import_cases", "kb", saved(rows), "--create")
    assert 0.29 < stored()["a"][0]["crp"] < 0.3
    assert stored()["d"][0]["crp"] > 200
    with pytest.raises(CommandError, match=r"Row 2.*“<5” is a bound"):
        command("import_cases", "kb", saved(rows.replace("<0.3", "<5")))
    add_rule(KnowledgeBase.objects.get(), "if crp > 300 then exclude x")
    command("snapshot", "kb")
    with pytest.raises(CommandError, match=r"Row 5.*“>200” is a bound"):
        command("predict", "kb", saved(rows))


def test_a_column_or_a_blankness_that_gives_a_diagnosis_away_is_warned_of(command, saved):
    header, *rows = clinic_csv().splitlines()
    lines = [header + ",treated,urate", *(row + (",yes,7" if ",gout," in row else ",no,") for row in rows)]
    command("import_cases", "kb", saved("\n".join(lines)), "--create")
    warnings = [line for line in command.messages.getvalue().splitlines() if "leaked" in line]
    assert [line.split(" all but")[0] for line in warnings] == ["Warning: treated", "Warning: whether urate is blank"]


def test_an_import_is_undone_with_the_vocabulary_it_brought(clinic, command, saved):
    cases, draft = list(clinic.cases.values_list("case_id", "case_set", "answers", "digest")), authored_of(clinic)
    command(
        "import_cases",
        "clinic",
        saved("case_id,diagnoses,joints,rash\np0-000,lupus,all,yes\nnew,ra,one,no\n"),
        "--create",
    )
    command("undo_import", "clinic")
    assert list(clinic.cases.values_list("case_id", "case_set", "answers", "digest")) == cases
    assert authored_of(clinic) == draft
    with pytest.raises(CommandError, match="no import to undo"):
        command("undo_import", "clinic")


@pytest.mark.parametrize("ending", ["csv", "xlsx"])
def test_everything_exported_and_imported_again_gives_the_same_hash(clinic, visitor, ending):
    admin = visitor("Administrator")
    Answer.objects.filter(code="few").update(merged_into=Answer.objects.get(code="many"))
    Answer.objects.filter(code="one").update(name="=one", synonyms="single; 1")
    override(clinic, "age_at_onset", "5", "ra", 1 / 3)
    add_rule(clinic, 'if fever and joints = one then flag "=Hot, ""red"""')
    edits = [
        PriorOverride(diagnosis="ra", prior=0.2),
        SwitchOff(finding="fever"),
        Reported(finding="stiffness", answer="yes", diagnosis="ra", rate=2 / 3, error=0.01, note="=1+1"),
        SwitchOff(finding="joints", diagnosis="ra"),
    ]
    save_edits(clinic, Proposal(edits), user=None, reason="@why", source="-src")
    copy = KnowledgeBase.objects.create(code="copy", name="Copy", exclusive=True)
    for what in ("findings", "answers", "diagnoses", "overrides", "rules", "literature", "cases"):
        data = admin.get(f"/kb/clinic/export/{what}.{ending}").content
        assert upload(admin, "copy", what, data, f"{what}.{ending}").status_code == 302, what
    assert take_snapshot(copy, user=None).hash == take_snapshot(clinic, user=None).hash


def test_the_empty_workbook_has_menus_and_text_columns_and_imports_once_filled(clinic, visitor, command, tmp_path):
    workbook = load_workbook(io.BytesIO(visitor("Expert").get("/kb/clinic/import/cases/empty.xlsx").content))
    sheet = workbook.active
    assert (len(sheet.data_validations.dataValidation), sheet.column_dimensions["F"].number_format) == (5, "@")
    sheet.append(["new", "ra", None, 40, "no", "many", None])
    workbook.save(tmp_path / "filled.xlsx")
    command("import_cases", "clinic", tmp_path / "filled.xlsx")
    assert Case.objects.get(case_id="new").answers == {"age_at_onset": 40, "fever": "no", "joints": "many"}


cell = st.text(st.sampled_from("ab1 ,;\t\"'=+-@é€<\n"), max_size=8).map(str.strip)


@pytest.mark.parametrize("ending", ["csv", "xlsx"])
@given(rows=st.lists(st.tuples(cell, cell), min_size=1, max_size=5))
def test_any_text_survives_being_written_and_read(ending, rows):
    data = file_bytes([["case_id", "a", "b"], *([f"p{at}", *row] for at, row in enumerate(rows))], ending)
    table = read_table(data, f"file.{ending}", ["case id"])
    assert list(zip(table.columns["a"], table.columns["b"], strict=True)) == rows


@pytest.mark.parametrize("name", ["file.csv", "file.xlsx"])
@given(data=st.one_of(st.binary(max_size=200), st.text(",;\t\"'\\\r\nab1", max_size=60).map(str.encode)))
def test_any_bytes_are_read_or_refused(name, data):
    try:
        table = read_table(data, name, ["a"])
    except Refusal as refusal:
        assert refusal.problems
    else:
        assert {len(column) for column in table.columns.values()} == {len(table)}


words = ["at least", *re.split(" ", "fever joints age_at_onset < = >= 16 one ( ) , and or not in ra 2 of points for")]


@given(
    st.lists(st.sampled_from(words), max_size=9), st.sampled_from(["fever", "not fever or", "age_at_onset < 16 and"])
)
def test_any_words_are_a_rule_that_can_be_written_out_or_are_refused(typed, start):
    try:
        rule = parse_rule(f"if {start} {' '.join(typed)} then exclude ra", VOCABULARY)
    except Refusal as refusal:
        assert str(refusal).startswith("At character")
    else:
        assert parse_rule(rule.text(), VOCABULARY) == rule


def test_a_million_blank_rows_are_no_cases(command, saved):
    command("import_cases", "kb", saved("case_id,diagnoses,fever\na,ra,yes\n" + ",,\n" * 1_000_000), "--create")
    assert list(stored()) == ["a"]


def test_a_diagnosis_without_a_column_stays_and_an_unknown_one_is_no_negative(command, saved):
    command("import_cases", "kb", saved("id,RA,Gout\n1,1,1\n2,0,unknown\n"), "--create", *MAPPING[:4])
    command("import_cases", "kb", saved("id,RA\n1,0\n"))
    assert stored() == {"1": ({}, {"Gout": 1}), "2": ({}, None)}


def test_which_columns_are_tick_boxes_and_codes_for_blank_hold_from_file_to_file(command, saved):
    first = "id,dx,fever,rash,crp\n1,a,y,x,999.00\n2,b,n,,3\n3,b,n,?,4\n"
    command("import_cases", "kb", saved(first), "--create", "--unticked", "no", "--blank", "crp=999")
    command("import_cases", "kb", saved("id,dx,fever,rash,crp\n4,a,y,,99\n5,b,,,999\n"), "--blank", "crp=99")
    answers = {case_id: case[0] for case_id, case in stored().items()}
    assert (answers["1"], answers["3"]) == ({"fever": "yes", "rash": "yes"}, {"fever": "no", "crp": 4})
    assert (answers["4"], answers["5"]) == ({"fever": "yes", "rash": "no"}, {"rash": "no"})


def test_a_bound_is_held_against_the_stored_values_too(command, saved):
    command("import_cases", "kb", saved("id,dx,crp\n1,a,<0.3\n2,b,300\n"), "--create")
    command("import_cases", "kb", saved("id,dx,crp\n3,a,<0.3\n"))
    with pytest.raises(CommandError, match="is a bound"):
        command("import_cases", "kb", saved("id,dx,crp\n4,a,<500\n"))


def test_a_dipsticks_minus_and_a_lone_f_are_answers(command, saved):
    command(
        "import_cases", "kb", saved("id,dx,protein,sex,form_complete\n1,a,++,F,2\n2,b,-,F,2\n3,b,+,F,0\n"), "--create"
    )
    assert stored()["2"][0] == {"protein": "-", "sex": "F"}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@given(text=st.text("aeLTs -ëôéçöäüßñ€µ°", min_size=1, max_size=16).map(str.strip).filter(bool))
@example(text="Laë Tôsé-Leçlölä")
def test_a_few_accents_in_a_plain_file_are_read_as_they_were_typed(encoding, text):
    data = clinic_csv(60).replace("p0-000", text).encode(encoding)
    assert read_table(data, "file.csv", ["case id"]).columns["case_id"][0] == text


@pytest.mark.parametrize("row", [",yes,ra,3,0.2", "fever,yes,ra,3,0.2", "fever,yes,ra,off,"])
def test_a_cell_that_an_override_would_ignore_is_refused(row):
    with pytest.raises(Refusal, match=r"Row 2: .* would be ignored"):
        read_edits(f"finding,answer,diagnosis,ratio,prior,reason\n{row},Why".encode(), "a.csv", "overrides", VOCABULARY)


@pytest.mark.parametrize(
    ("recoding", "grades"),
    [("--same grade 1 0 --same grade 2 1 --same grade 3 2", [0, 1, 2]), ("--same grade 1 3 --blank 3", [3, 2, None])],
)
def test_recoding_holds_for_the_clinics_files_but_not_again_for_our_own(command, saved, visitor, recoding, grades):
    def imported(*words):
        command("import_cases", "kb", *words)
        return [answers.get("grade") for _, (answers, _) in sorted(stored().items())]

    clinics, admin = saved("id,dx,grade\na,ra,1\nb,ra,2\nc,gout,3\n"), visitor("Administrator")
    assert imported(clinics, "--create", "--column", "grade=number", *recoding.split()) == grades
    assert imported(saved(admin.get("/kb/kb/export/cases.csv").content, "export.csv")) == grades
    assert "grade: not recoded" in command.messages.getvalue()
    assert imported(clinics) == grades
    assert "grade: recoded, 1 as" in command.messages.getvalue()
    workbook, filled = load_workbook(io.BytesIO(admin.get("/kb/kb/import/cases/empty.xlsx").content)), io.BytesIO()
    workbook.active.append(["d", "ra", None, 1])
    workbook.save(filled)
    assert imported(saved(filled.getvalue(), "filled.xlsx")) == [*grades, 1]
