"""Effects for single rows by LightGBM: the S- and X-learners (Künzel et al. 2019), and the
R-learner (Nie and Wager 2021). Cross-validation chooses each model's leaves and rounds.
"""

from collections.abc import Callable
from typing import Any

import lightgbm as lgb
import numpy as np
import pandas as pd

from ..datasets.designs import Question

LEAVES, RATE, MOST_ROUNDS, PATIENCE, FOLDS = (4, 8, 16), 0.1, 1000, 20, 3
Predictor = Callable[[np.ndarray], np.ndarray]


def by_row(question: Question, rows: pd.DataFrame, learner: str) -> np.ndarray:
    table, new = question.table, rows[question.covariates].to_numpy()
    x, t, y = (
        table[c].to_numpy() for c in (question.covariates, question.treatment, question.outcome)
    )
    if learner == "S":
        outcome = _tuned(np.column_stack([x, t]), y)[0]
        without, with_it = (outcome(np.column_stack([new, np.full(len(new), a)])) for a in (0, 1))
        return with_it - without
    chance, held_out = _tuned(x, t, objective="binary")
    if learner == "R":
        dose = t - held_out.clip(0.01, 0.99)
        return _tuned(x, (y - _tuned(x, y)[1]) / dose, dose**2)[0](new)
    control, treated = (_tuned(x[t == a], y[t == a])[0] for a in (0, 1))
    gains = np.where(t == 1, y - control(x), treated(x) - y)
    in_controls, in_treated = (_tuned(x[t == a], gains[t == a])[0](new) for a in (0, 1))
    return chance(new) * in_controls + (1 - chance(new)) * in_treated


def _tuned(
    x: np.ndarray, y: np.ndarray, weights: np.ndarray | None = None, objective: str = "l2"
) -> tuple[Predictor, np.ndarray]:
    """Return the best setting's fit to all rows, and its held-out predictions."""
    places = np.arange(len(y)) % FOLDS
    folds = [(np.flatnonzero(places != k), np.flatnonzero(places == k)) for k in range(FOLDS)]
    data, tried = lgb.Dataset(x, y, weight=weights, params={"verbose": -1}, free_raw_data=False), []
    for leaves in LEAVES:
        options = {"objective": objective, "num_leaves": leaves, "learning_rate": RATE}
        options |= {"verbose": -1, "num_threads": 1}
        stop: list[Any] = [lgb.early_stopping(PATIENCE, verbose=False)]
        run: Any = lgb.cv(options, data, MOST_ROUNDS, folds, callbacks=stop, return_cvbooster=True)
        losses = next(value for name, value in run.items() if name.endswith("mean"))
        tried.append((losses[-1], len(losses), options, run["cvbooster"].boosters))
    _, rounds, options, boosters = min(tried, key=lambda own: own[0])
    held_out = np.empty(len(y))
    for (_, held), booster in zip(folds, boosters, strict=True):
        held_out[held] = booster.predict(x[held], num_iteration=rounds)
    best: Any = lgb.train(options, data, rounds)
    return best.predict, held_out
