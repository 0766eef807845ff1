"""DoubleML (Bach et al. 2022), with the model that suits a `Question`, and five folds."""

from typing import Any

import doubleml as dml
import numpy as np
import pandas as pd
from lightgbm import LGBMClassifier, LGBMRegressor
from sklearn.linear_model import LinearRegression, LogisticRegression

from ..datasets.designs import Question


def estimate(question: Question, trees: dict[str, Any] | None = None) -> dict[str, Any]:
    """Its learners are least squares and logistic regression, or LightGBM with settings `trees`."""
    np.random.seed(0)  # noqa: NPY002 (It draws its folds from the global generator.)
    q = question
    table, covariates = q.numbers()
    t, y = table[q.treatment], table[q.outcome]

    def learner(target: pd.Series) -> Any:
        binary = target.isin([0, 1]).all()
        if trees is None:
            return LogisticRegression(C=100, max_iter=1000) if binary else LinearRegression()
        return (LGBMClassifier if binary else LGBMRegressor)(**trees, verbose=-1, n_jobs=1)

    if not covariates:
        table["constant"], covariates = 1.0, ["constant"]
    data = dml.DoubleMLData(table, q.outcome, q.treatment, covariates, q.instrument, q.cluster)
    if q.instrument:
        number = learner(pd.Series([0.5]))
        model = dml.DoubleMLPLIV(data, number, number, number)
    elif t.isin([0, 1]).all():
        weights = (table[q.weights] / table[q.weights].mean()).to_numpy() if q.weights else None
        model = dml.DoubleMLIRM(data, learner(y), learner(t), weights=weights, normalize_ipw=True)
    else:
        model = dml.DoubleMLPLR(data, learner(y), learner(t))
    model.fit()
    if given := q.effect.get("given"):
        inside = (table[list(given)] == pd.Series(given)).all(axis=1)
        groups = pd.DataFrame({"inside": inside, "outside": ~inside})
        low, value, high = model.gate(groups).confint().iloc[0]
    else:
        value, (low, high) = model.coef[0], model.confint().iloc[0]
    return {"estimate": value, "low": low, "high": high}
