"""scikit-learn's linear models, MLPs and gradient boosting."""

from typing import Any

from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.linear_model import LogisticRegression, RidgeCV
from sklearn.neural_network import MLPClassifier, MLPRegressor

KINDS = {
    "linear": (RidgeCV, LogisticRegression),
    "mlp": (MLPRegressor, MLPClassifier),
    "boosting": (HistGradientBoostingRegressor, HistGradientBoostingClassifier),
}


def estimator(classify: bool, seed: int, kind: str, **options: Any) -> Any:
    model = KINDS[kind][classify](**options)
    return model if kind == "linear" else model.set_params(random_state=seed)
