"""How the arms compare, in our runs and in the paper's. Every page and rule takes it from here."""

from pathlib import Path

import pandas as pd

from ...harness.results import select
from ...harness.verdicts import Interval
from ...metrics.pooling import paired, pooled
from .recipes import CASTLE

# Russo and Toni (2022), Table 1.
TABLE_1 = pd.read_csv(Path(__file__).with_name("published.csv"))
# Fig. 7 up to our largest τ, from the authors' notebook. CASTLE's row has no threshold.
FIGURE_7 = pd.read_csv(Path(__file__).with_name("published_thresholds.csv"))
TITLES = {"adult": "Adult", "heloc": "HELOC", "boston": "Boston", "california": "California"}
# The paper calls HELOC's largest N 10,000, and its authors ran 8,000.
PAPERS_ROWS = {8000: 10000}
CELL = ["setting", "rows"]


def measure_of(name: str) -> str:
    return select(TABLE_1, dataset=name).metric.iloc[0].upper()


def by_run(trials: pd.DataFrame, arm: str, measure: str = "error") -> pd.Series:
    """Return an arm's `measure` in each run. The `error` is 1 − AUC, or the MSE."""
    own = select(trials, method=arm).set_index([*CELL, "seed"])
    return ((1 - own.auc).fillna(own.mse) if measure == "error" else own[measure]).astype(float)


def at_largest(trials: pd.DataFrame) -> pd.Series:
    """Return which trials are at their table's largest N."""
    return trials.rows == trials.groupby("setting").rows.transform("max")


def gain(trials: pd.DataFrame, arm: str, baseline: str = CASTLE) -> Interval:
    """Return what an arm gains on one table, as the mean over its N.

    That is the AUC that it adds, or the share of the baseline's mean MSE that it saves.
    """
    ours, theirs = by_run(trials, arm).align(by_run(trials, baseline), join="inner")
    if trials.auc.notna().any():
        return pooled(paired(theirs, ours), CELL)
    base = theirs.groupby(CELL).transform("mean", skipna=False)
    ratio = ours.groupby(CELL).transform("mean", skipna=False) / base
    return pooled(1 - ratio - (ours - ratio * theirs) / base, CELL)  # The delta method.


def gains_between(name: str, ours: pd.Series, baseline: pd.Series) -> pd.Series:
    """Return `gain` from the paper's mean scores."""
    return ours - baseline if measure_of(name) == "AUC" else 1 - ours / baseline


def reported_gains(name: str, arm: str) -> pd.Series:
    """Return an arm's gain on CASTLE in Table 1, by N."""
    means = select(TABLE_1, dataset=name).pivot(index="train_rows", columns="method", values="mean")
    return gains_between(name, means[arm], means[CASTLE])


def reported_gain(name: str, arm: str, rows: pd.Series) -> float:
    """Return the mean of those at these N, or at all if the paper has none of them."""
    gains = reported_gains(name, arm)
    shared = gains[gains.index.isin(rows.replace(PAPERS_ROWS))]
    return (shared if len(shared) else gains).mean()


def in_words(name: str, gain: float) -> str:
    """Say what a gain does to the score, in ordinary percentages."""
    return f"AUC {gain:+z.3f}" if measure_of(name) == "AUC" else f"MSE {-gain:+.0%}"
