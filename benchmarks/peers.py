"""Other tools, at their defaults. Each learns from cases and gives a function from answers to probabilities."""

from collections.abc import Callable
from typing import Any

import numpy as np
from interpret.glassbox import ExplainableBoostingClassifier
from sklearn.compose import ColumnTransformer
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegressionCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from inference.arrays import Floats
from inference.cases import Cases
from inference.vocabulary import Vocabulary

Predict = Callable[[Floats], Floats]


def _fitted(make: Callable[[], Any], cases: Cases) -> Predict:
    """One model for exclusive diagnoses, and otherwise one for each. A possible diagnosis counts as made."""
    made = cases.truth > 0
    if (made.sum(axis=1) == 1).all():
        model = make().fit(cases.answers, made.argmax(axis=1))
        return lambda answers: model.predict_proba(answers) @ np.eye(made.shape[1])[model.classes_]
    models = [make().fit(cases.answers, column) for column in made.T]
    return lambda answers: np.column_stack([model.predict_proba(answers)[:, 1] for model in models])


def logistic(vocabulary: Vocabulary, cases: Cases) -> Predict:
    """A blank number is the mean, and a blank choice is no category."""
    numbers = [at for at, finding in enumerate(vocabulary.findings) if finding.is_number]
    choices = [at for at, finding in enumerate(vocabulary.findings) if not finding.is_number]
    categories = [np.arange(float(len(vocabulary.findings[at].answers))) for at in choices]

    def make() -> Any:
        columns = [
            ("numbers", make_pipeline(SimpleImputer(), StandardScaler()), numbers),
            ("choices", OneHotEncoder(categories=categories, handle_unknown="ignore", sparse_output=False), choices),
        ]
        return make_pipeline(ColumnTransformer(columns), LogisticRegressionCV(scoring="neg_log_loss", max_iter=1000))

    return _fitted(make, cases)


def ebm(vocabulary: Vocabulary, cases: Cases) -> Predict:
    """Without interactions, so that its weights can be read."""
    kinds = ["continuous" if finding.is_number else "nominal" for finding in vocabulary.findings]
    return _fitted(lambda: ExplainableBoostingClassifier(feature_types=kinds, interactions=0, n_jobs=-1), cases)


def boosting(vocabulary: Vocabulary, cases: Cases) -> Predict:
    """Trees, which nobody can read or edit, trained on copies with blanks. A ceiling rather than a rival."""
    random = np.random.default_rng(0)
    copies = [
        np.where(random.random(cases.answers.shape) < kept, cases.answers, np.nan) for kept in (1, 0.75, 0.5, 0.25)
    ]
    blanked = Cases([], np.vstack(copies), np.tile(cases.truth, (len(copies), 1)), cases.for_prevalence)
    return _fitted(lambda: HistGradientBoostingClassifier(learning_rate=0.05, max_depth=4, random_state=0), blanked)


PEERS = {"logistic": logistic, "ebm": ebm, "boosting": boosting}
