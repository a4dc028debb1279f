import numpy as np
import pytest
from django.core.exceptions import PermissionDenied

from evaluation.impact import Baseline
from inference.errors import Refusal
from kb import learning
from kb.actions.cases import delete_cases
from kb.actions.documents import import_document
from kb.actions.erasing import erase_cases
from kb.actions.feedback import send_feedback
from kb.actions.publishing import publish
from kb.actions.snapshots import take_snapshot
from kb.case_sets import case_keys
from kb.models import Feedback, Learning, Upload
from tests.site.helpers import work


@pytest.fixture
def case(clinic):
    return next(case for case in clinic.cases.filter(case_set="learning") if len(case.answers) == 4)


def is_known(case):
    stored = Learning.objects.values_list("case_keys", flat=True)
    return [case_keys([case.case_id])[0] in np.frombuffer(keys, "<i8") for keys in stored]


def test_feedback_that_fits_other_patients_too_is_kept_and_named(clinic, case):
    common = {code: value for code, value in case.answers.items() if code != "age_at_onset"}
    snapshot = take_snapshot(clinic, user=None)
    for comment in ("Anyone", f"About {case}."):
        send_feedback(snapshot, user=None, comment=comment, answers=common, note="")
    assert "was kept: “Anyone”" in erase_cases(clinic, [case.case_id], user=None)[1]
    assert Feedback.objects.get().comment == "Anyone"


def test_a_deleted_case_is_erased_from_snapshots_their_copies_and_refusals(clinic, case, person):
    import_document(take_snapshot(clinic, user=None).document.encode(), user=None, code="copy")
    clinic.uploads.create(user=person(), data=b"", state=Upload.State.REFUSED, result=f"{case} is there twice.")
    delete_cases(clinic, clinic.cases.filter(pk=case.pk), user=None)
    assert is_known(case) == [True, True]
    erase_cases(clinic, [case.case_id], user=None)
    assert (is_known(case), Upload.objects.count()) == ([False, False], 0)
    with pytest.raises(Refusal, match="There is no case"):
        erase_cases(clinic, [case.case_id], user=None)


def test_weights_that_were_being_learned_from_an_erased_case_are_not_stored(clinic, case, monkeypatch):
    def erasing_meanwhile(*arguments):
        monkeypatch.undo()
        erase_cases(clinic, [case.case_id], user=None)
        return learning.learn(*arguments)

    monkeypatch.setattr(learning, "learn", erasing_meanwhile)
    learning.draft_knowledge(clinic)
    assert is_known(case) == [False]


def test_a_comparison_that_was_being_made_with_an_erased_case_is_not_stored(clinic, case, monkeypatch):
    def erasing_meanwhile(draft, live):
        monkeypatch.undo()
        erase_cases(clinic, [case.case_id], user=None)
        return draft.against(live)

    snapshot = take_snapshot(clinic, user=None)
    work()
    publish(snapshot, user=None)
    monkeypatch.setattr(Baseline, "against", erasing_meanwhile)
    work()
    assert (clinic.cases.count(), clinic.contrasts.count()) == (239, 0)


def test_erasing_a_held_out_case_takes_held_out_access(clinic, person):
    with pytest.raises(PermissionDenied):
        erase_cases(clinic, [clinic.cases.filter(case_set="held-out")[0].case_id], user=person("Knowledge engineer"))
    assert clinic.cases.count() == 240
