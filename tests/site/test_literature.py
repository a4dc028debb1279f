import csv
from pathlib import Path

import pytest

from consult.reasons import waterfall
from inference.advice import Possibilities
from inference.cases import answer_array
from inference.normals import with_rest_normal
from kb.actions.edits import stamp
from kb.draft import authored_of
from kb.examples import load_example
from kb.learning import draft_knowledge
from kb.models import KnowledgeBase
from kb.snapshots import knowledge_of
from tests.made_up import ask
from tests.site.helpers import work
from tests.site.test_curating import upload

# Diamond and Forrester 1979, N Engl J Med 300:1350, as reprinted in Table 4b of the ESC's 2006 guideline on stable
# angina. These are 105 of its cells less two that look misprinted, each at the middle of its bands.
POST_TEST = Path(__file__).with_name("posttest_1979.csv")
HERE = "/kb/clinic/literature/"
FEVER = {"finding": "fever", "answer": "Yes", "diagnosis": "gout", "count": "900", "patients": "1000"}
FEVER |= {"form": "rate", "status": "unconfirmed", "source": "A made-up study", "reason": "Few cases"}


def test_the_coronary_example_starts_from_the_literature_alone(db, visitor):
    load_example("coronary")
    kb = KnowledgeBase.objects.get(code="coronary")
    first, second = map(knowledge_of, kb.snapshots.order_by("number"))
    assert (first.learned.counts.cases, kb.live.number) == (0, 2)
    assert second.learned.counts.cases > 150
    assert not any("Cleveland" in entry.source for entry in first.authored.reported)

    cells = list(csv.DictReader(POST_TEST.read_text().splitlines()))
    assert len(cells) == 103
    for cell in cells:
        printed = cell.pop("percent")
        found = 100 * ask(first, **cell | {name: float(cell[name]) for name in ("age", "st_depression")})["cad"]
        assert found == pytest.approx({"<1": 0.5, ">99": 99.5}.get(printed) or float(printed), abs=1.5), cell

    man = {"age": 55.0, "sex": "male"}
    asked = ask(first, **man, any_discomfort="present", substernal="yes", exertional="no", relieved="yes")
    assert asked == ask(first, **man, chest_discomfort="atypical") == pytest.approx({"cad": 0.589, "no_cad": 0.411})
    assert ask(first, **man, any_discomfort="absent")["cad"] == pytest.approx(0.097)
    assert ask(first, **man, r_wave_change=3.0, pulmonary_uptake="none") == pytest.approx(ask(first, **man))

    # A class that was entered directly stands: its questions are neither suggested nor taken as normal.
    entered = answer_array(first.vocabulary, [man | {"chest_discomfort": "typical"}])
    outlook = Possibilities.of(first).outlook(entered, first.predict(entered)[0])
    assert "any_discomfort" not in [finding.code for finding in outlook.findings]
    filled = first.inputs(with_rest_normal(first.authored.normals, entered))[0]
    assert (filled == entered)[0, first.vocabulary.finding_by_code["chest_discomfort"]]

    patient = answer_array(first.vocabulary, [man | {"age": 80.0, "st_depression": 2.0}])
    steps = {step.name: step.basis for step in waterfall(first, patient, first.vocabulary.diagnosis("cad"))}
    assert "outside the range of 30 to 69" in steps["Age: 80 years"]
    assert "300:1350 (unconfirmed)" in steps["ST depression: 2 mm"]

    expert = visitor("Knowledge engineer")
    for address in ("literature/", "weights/diagnosis/cad/", "weights/finding/st_depression/"):
        assert "unconfirmed" in expert.get(f"/kb/coronary/{address}").text
    for address in ("weights/", "review/", "snapshots/1/", "snapshots/compare/1/2/", "snapshots/compare/1/2/edits/"):
        assert expert.get(f"/kb/coronary/{address}").status_code == 200


def test_a_figure_is_added_changed_and_removed(clinic, visitor):
    expert, before = visitor("Expert"), ask(draft_knowledge(clinic), fever="yes")
    assert "count and its patients" in expert.post(HERE + "edit/", FEVER | {"count": "2000"}).text
    assert "900 of 1000" in expert.post(HERE + "edit/", FEVER, follow=True).text
    assert ask(draft_knowledge(clinic), fever="yes")["gout"] > before["gout"] + 0.1
    work()
    assert "A made-up study (unconfirmed)" in expert.get("/kb/clinic/weights/finding/fever/").text

    [old] = authored_of(clinic).reported
    expert.post(f"{HERE}edit/?entry={stamp(old)}", FEVER | {"when": "age_at_onset>40", "status": "checked"})
    [new] = authored_of(clinic).reported
    assert (new.when, new.status, new.answer) == ("age_at_onset > 40", "checked", "yes")
    expert.post(f"/kb/clinic/revert/{stamp(new)}/")
    assert ask(draft_knowledge(clinic), fever="yes") == before


@pytest.mark.parametrize("ending", ["csv", "xlsx"])
def test_a_file_goes_in_whole_or_not_at_all_and_an_export_reads_back(clinic, visitor, ending):
    expert = visitor("Expert")

    def send(data, name="figures.csv"):
        response = upload(expert, "clinic", "literature", data, name)
        return (expert.get(response.url) if response.status_code == 302 else response).text

    good = b"finding,answer,diagnosis,rate,error,source\njoints,many; few,ra,0.9,0.02,One\n,,gout,0.1,0.01,Two\n"
    assert "Row 4" in send(good + b"fever,perhaps,ra,0.1,0.01,Three\n")
    assert not authored_of(clinic).reported
    assert "2 new, 0 changed" in send(good)
    assert [entry.source for entry in authored_of(clinic).reported] == ["Two", "One"]
    draft, expert = authored_of(clinic), visitor("Expert")
    assert "0 changed, 2 the same" in send(expert.get(f"/kb/clinic/export/literature.{ending}").content, f"a.{ending}")
    assert "0 changed, 2 the same" in send(
        good.replace(b"; ", b"&").replace(b",", b"\t").replace(b"&", b";").replace(b".", b",")
    )
    assert authored_of(clinic) == draft
