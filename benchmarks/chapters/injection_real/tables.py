"""What the chapters on injection with real data share."""

import pandas as pd

from ...harness.pages.text import spread
from ...harness.results import Results
from ...harness.verdicts import interval
from .claims import by_fold


def largest(results: Results) -> pd.DataFrame:
    """Return each table's trials at its largest N."""
    trials = results.trials
    return trials[trials.rows == trials.groupby("setting").rows.transform("max")]


def scored(trials: pd.DataFrame) -> pd.DataFrame:
    """Add a `score`: the AUC of a classification, or the MSE of a regression."""
    return trials.assign(score=trials.auc.fillna(trials.mse).astype(float))


def measure_of(trials: pd.DataFrame) -> str:
    return str(by_fold(trials).name).upper()


def score_text(trials: pd.DataFrame) -> str:
    return spread(scored(trials).score, 3 if measure_of(trials) == "AUC" else 2)


def interval_text(sample: pd.Series, digits: int = 3) -> str:
    mean, low, high = interval(sample)
    return f"{mean:+.{digits}f} ({low:+.{digits}f} to {high:+.{digits}f})"
