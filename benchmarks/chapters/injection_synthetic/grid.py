"""From the sampled runs to means over the paper's grid. Every page and rule takes them from here.

The paper averages over 10, 20 and 50 nodes, three degrees and five sizes. Large graphs cost more,
so we ran fewer of them, and each cell of that grid gets the same weight whatever its runs.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ...harness.results import select
from ...harness.verdicts import UNKNOWN, Interval
from ...metrics.pooling import paired, satterthwaite
from .experiment import BASELINE, INJECTED
from .recipes import DEGREES, FEW_ROWS, NODES, SAMPLES

ARMS = (BASELINE, INJECTED)
FIGURE_1 = {"noise": 0, "size": "large", "known": 0.2}
CELL, GRAPH = ["nodes", "degree", "samples"], ["nodes", "seed"]
# The values of an axis to average over. With signs, the mean of the −1s is taken from the others'.
Levels = Sequence[int] | Mapping[int, int]


def by_run(trials: pd.DataFrame, method: str, measure: str, **labels: Any) -> pd.Series:
    """Return a measure of each of one protocol's runs of Figure 1's kind, but for these labels."""
    own = select(trials, method=method, **FIGURE_1 | labels)
    return own.set_index([*CELL, "seed"])[measure].astype(float)


def of_both_arms(trials: pd.DataFrame, measure: str, **labels: Any) -> pd.Series:
    plain, injected = (by_run(trials, arm, measure, **labels) for arm in ARMS)
    return (plain + injected) / 2


def change_with(trials: pd.DataFrame, measure: str, **labels: Any) -> pd.Series:
    """Return how far these `labels` move both arms' mean from Figure 1's, on the same runs."""
    return paired(*(of_both_arms(trials, measure, **own) for own in (labels, {})))


class Estimate(NamedTuple):
    """A mean over the grid.

    Attributes:
        nodes: The numbers of nodes that it covers.
        lacking: What it was asked to cover and does not.
    """

    value: Interval
    nodes: tuple[int, ...]
    lacking: str

    @property
    def covered(self) -> str:
        *smaller, largest = map(str, self.nodes or ["no"])
        return f"{', '.join(smaller)} and {largest}" if smaller else largest


def over(
    values: pd.Series, samples: Levels = SAMPLES, nodes: Levels = NODES, degree: Levels = DEGREES
) -> Estimate:
    """Return the mean over these cells. A number of nodes that lacks one of them is left out.

    A graph may be run at several s, so each graph is one observation.
    """
    asked = {"nodes": nodes, "degree": degree, "samples": samples}
    runs = values.rename("value").reset_index()
    runs = runs[runs[CELL].isin({axis: list(own) for axis, own in asked.items()}).all(axis=1)]
    sizes = runs.samples.unique()
    cells = runs.drop_duplicates(CELL).nodes.value_counts()
    whole = sorted(cells.index[cells == len(degree) * len(sizes)])
    runs = runs[runs.nodes.isin(whole)]
    lacks = [f"no graphs of {n} nodes" for n in [_listed(set(nodes) - set(whole))] if n]
    lacks += [f"no runs at s = {s}" for s in [_listed(set(samples) - set(sizes))] if s]
    weights = [_weights(runs[axis], own) for axis, own in asked.items()]
    runs = runs.assign(weight=np.prod(weights, axis=0))
    found = UNKNOWN if runs.empty or runs.isna().any(axis=None) else _interval(runs)
    return Estimate(found, tuple(whole), ", and ".join(lacks))


def as_run(values: pd.Series, **levels: Levels) -> Estimate:
    """Return `over` the grid that was run, which need not be the paper's, but for these levels."""
    ran: dict[str, Levels] = {axis: [*values.index.unique(axis)] for axis in CELL}
    return over(values, **ran | levels)


def few_rows(trials: pd.DataFrame) -> list[int]:
    """Return the s that were run and that the paper calls few, or else the least."""
    sizes = sorted(trials.samples.unique().tolist())
    return [s for s in sizes if s <= max(FEW_ROWS)] or sizes[:1]


def relative_gain(new: pd.Series, old: pd.Series, samples: Levels) -> Estimate:
    """Return the ratio of two means less 1, on the runs that both have (the delta method)."""
    new, old = new.align(old, join="inner")
    before = over(old, samples).value.mean
    ratio = over(new, samples).value.mean / before if before else np.nan
    return over(ratio - 1 + (new - ratio * old) / (before or np.nan), samples)


def _listed(numbers: set[int]) -> str:
    return " or ".join(map(str, sorted(numbers)))


def _weights(column: pd.Series, levels: Levels) -> pd.Series:
    """The levels of one sign that are there share a weight of 1. NaN if a sign has none."""
    signs = pd.Series(levels if isinstance(levels, Mapping) else dict.fromkeys(levels, 1))
    there = signs[signs.index.isin(column)]
    shares = there / there.groupby(there).transform("size")
    return column.map(shares) * (1 if set(there) == set(signs) else np.nan)


def _interval(runs: pd.DataFrame) -> Interval:
    cells, strata = runs.groupby(CELL).value, runs.groupby("nodes")
    counts = cells.transform("size")
    # A cell's only run shows no spread there, so it is set against all runs of its size of graph.
    peers = counts.where(counts > 1, strata.value.transform("size"))
    centres = cells.transform("mean").where(counts > 1, strata.value.transform("mean"))
    errors = runs.weight / counts * (runs.value - centres) * np.sqrt(peers / (peers - 1))
    by_graph = errors.groupby([runs[label] for label in GRAPH]).sum(skipna=False)
    freedoms = strata.seed.nunique() * (1 - (1 / peers).groupby(runs.nodes).mean())
    mean = (runs.weight / counts * runs.value).sum()
    variances = (by_graph**2).groupby("nodes").sum(skipna=False)
    return satterthwaite(mean, variances.where(strata.seed.nunique() > 1), freedoms)
