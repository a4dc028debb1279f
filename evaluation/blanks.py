"""How each method does when only some of the questions were asked."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from evaluation.calibration import headline_measures
from inference.arrays import Floats
from inference.cases import Cases, stable_hash
from inference.knowledge import Knowledge
from inference.settings import Method
from inference.vocabulary import Vocabulary

SHARES = {100: "All answers", 50: "Half of them", 25: "A quarter"}


def partly_answered(vocabulary: Vocabulary, cases: Cases) -> dict[int, Floats]:
    """By percentage kept. What is kept follows from the case's id and the finding's code, so it is the
    same for every snapshot."""
    patients = np.array([stable_hash("blank", case_id) for case_id in cases.ids], np.uint64)
    findings = np.array([stable_hash("blank", code) | 1 for code in vocabulary.finding_by_code], np.uint64)
    # The high bits of a random number times a random odd one are evenly spread.
    draws = (np.multiply.outer(patients, findings) >> np.uint64(40)) * (100 / 2**24)
    return {share: np.where(draws < share, cases.answers, np.nan) for share in SHARES}


def by_method_and_share(knowledge: Knowledge, cases: Cases, whole: Mapping[Method, Floats]) -> dict[str, Any]:
    """`whole` holds each method's predictions from all the answers."""
    kept = partly_answered(knowledge.vocabulary, cases)

    def measures(method: Method, share: int) -> dict[str, Any]:
        return headline_measures(cases.truth, whole[method] if share == 100 else knowledge.predict(kept[share], method))

    return {method: {str(share): measures(method, share) for share in SHARES} for method in whole}
