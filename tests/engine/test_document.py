import json

import numpy as np
import pytest

from inference.document import Origin, digest, from_document, to_document
from inference.edits import Override, PriorOverride
from inference.errors import Refusal
from inference.settings import METHODS
from tests.made_up import cases_of, knowledge_of, patients

CASES = cases_of([*patients(several=True), ({"fever": "no"}, {})])
KNOWLEDGE = knowledge_of(
    CASES,
    overrides=[Override(finding="age_at_onset", answer="<16", diagnosis="juvenile", ratio=9, reason="By definition")],
    priors=[PriorOverride(diagnosis="gout", prior=0.1)],
    rules=["if age_at_onset < 16 then exclude ra"],
)
ORIGIN = Origin(code="clinic", name="Clinic", number=3)
TEXT = json.dumps(to_document(KNOWLEDGE, ORIGIN))


@pytest.mark.parametrize("method", METHODS)
def test_a_document_gives_the_same_probabilities_to_the_last_digit(method):
    opened, origin = from_document(TEXT)
    np.testing.assert_array_equal(opened.predict(CASES.answers, method), KNOWLEDGE.predict(CASES.answers, method))
    assert to_document(opened, origin)["hash"] == json.loads(TEXT)["hash"]


def test_a_document_names_no_patient():
    assert not any(case_id in TEXT for case_id in CASES.ids)


def test_positions_in_a_document_mean_nothing():
    document = json.loads(json.dumps(json.loads(TEXT), sort_keys=True))
    for part in ("findings", "diagnoses"):
        document["content"][part].reverse()
    document["hash"] = digest(document["content"])
    np.testing.assert_array_equal(
        from_document(json.dumps(document))[0].predict(CASES.answers), KNOWLEDGE.predict(CASES.answers)
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (TEXT[:-50], "not valid JSON"),
        ("[]", "not a snapshot"),
        (TEXT.replace('"format": 1', '"format": 2'), "Upgrade"),
        (TEXT.replace('"ratio": 9', '"ratio": 8'), "does not match its hash"),
        (TEXT.replace('"ratio": 9', '"ratio": NaN'), "overrides.0.ratio"),
        (TEXT.replace('"kind": "number"', '"kind": "date"'), "findings.0.kind"),
    ],
    ids=lambda value: value[:12],
)
def test_a_damaged_document_is_refused(text, message):
    with pytest.raises(Refusal, match=message):
        from_document(text)
