"""The one rule for "the error keeps falling after the energy has flattened"."""

import pandas as pd

from ..harness.results import Results, select
from ..harness.verdicts import Cell, interval

FLAT, FALLEN = 0.01, 0.9


def keeps_falling(results: Results, method: str, setting: str, part: str, error: str) -> Cell:
    """The last error over the error where the energy has 1% of its fall left: at most 0.9."""
    seeds = results.select(method=method, setting=setting, part=part).seed
    curves = select(results.tables["curves"], setting=setting, part=part)
    ratios = {seed: _ratio(curve.energy, curve[error]) for seed, curve in curves.groupby("seed")}
    sample = pd.Series(ratios, dtype=float).reindex(seeds)
    return Cell(setting, "MAE at the end / MAE when the energy flattened", interval(sample), FALLEN)


def _ratio(energy: pd.Series, error: pd.Series) -> float:
    left = energy - energy.min()
    return error.iloc[-1] / error[left <= FLAT * left.iloc[0]].iloc[0]
