"""Made-up patients. None of these numbers is a clinical figure."""

import numpy as np

from inference.authored import Authored
from inference.cases import Cases, answer_array, truth_array
from inference.edits import WrittenRule
from inference.knowledge import Knowledge
from inference.learning import learn
from inference.settings import Settings
from inference.vocabulary import Answer, Diagnosis, Finding, Vocabulary

VOCABULARY = Vocabulary(
    (
        Finding(code="age_at_onset", kind="number"),
        Finding(code="fever"),
        Finding(code="joints", kind="choice", answers=tuple(Answer(code=code) for code in ("one", "few", "many"))),
        Finding(code="stiffness"),
    ),
    tuple(Diagnosis(code=code) for code in ("gout", "juvenile", "ra")),
)
_PROFILES = {
    "gout": (60, 0.4, [0.8, 0.15, 0.05], 0.2),
    "juvenile": (14, 0.3, [0.2, 0.4, 0.4], 0.6),
    "ra": (42, 0.1, [0.05, 0.25, 0.7], 0.8),
}


def patients(count=240, seed=0, several=False, blanks=0.1):
    rng = np.random.default_rng(seed)
    for _ in range(count):
        diagnosis = str(rng.choice(list(_PROFILES), p=[0.35, 0.2, 0.45]))
        age, fever, joints, stiffness = _PROFILES[diagnosis]
        answers = {
            "age_at_onset": float(max(1, round(rng.normal(age, age / 4)))),
            "fever": "yes" if rng.random() < fever else "no",
            "joints": str(rng.choice(["one", "few", "many"], p=joints)),
            "stiffness": "yes" if rng.random() < stiffness else "no",
        }
        diagnoses = {diagnosis: 1.0}
        if several and rng.random() < 0.3:
            diagnoses.setdefault(str(rng.choice(list(_PROFILES))), float(rng.choice([0.5, 1.0])))
        yield {code: value for code, value in answers.items() if rng.random() >= blanks}, diagnoses


def cases_of(rows, vocabulary=VOCABULARY, for_prevalence=None):
    answers, diagnoses = [row[0] for row in rows], [row[1] for row in rows]
    counted = np.ones(len(rows), bool) if for_prevalence is None else np.array(for_prevalence)
    ids = [f"p{at:04}" for at in range(len(rows))]
    return Cases(ids, answer_array(vocabulary, answers), truth_array(vocabulary, diagnoses), counted)


def knowledge_of(cases, vocabulary=VOCABULARY, *, overrides=(), priors=(), rules=(), **settings):
    written = tuple(WrittenRule(text=text) for text in rules)
    authored = Authored(
        vocabulary=vocabulary,
        settings=Settings(**settings),
        overrides=tuple(overrides),
        priors=tuple(priors),
        rules=written,
    )
    authored.check()
    return Knowledge(authored, learn(vocabulary, cases, authored.settings))


def ask(knowledge, method=None, **answers):
    """One patient's probabilities, by diagnosis."""
    predicted = knowledge.predict(answer_array(knowledge.vocabulary, [answers]), method)[0]
    return dict(zip(knowledge.vocabulary.diagnosis_by_code, predicted.tolist(), strict=True))


def clinic_csv(count=240, seed=0):
    columns = list(VOCABULARY.finding_by_code)
    lines = ["case_id,diagnoses," + ",".join(columns)]
    for at, (answers, diagnoses) in enumerate(patients(count, seed)):
        cells = (str(answers.get(code, "")).removesuffix(".0") for code in columns)
        lines.append(",".join([f"p{seed}-{at:03}", *diagnoses, *cells]))
    return "\n".join(lines) + "\n"
