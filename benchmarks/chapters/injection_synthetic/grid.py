"""From the sampled runs to means over the paper's grid.

The paper averages over 10, 20 and 50 nodes, three degrees and five sizes. Large graphs cost more,
so we ran fewer of them, and each number of nodes gets the same weight whatever its runs.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import pandas as pd

from ...harness.results import Results
from ...harness.verdicts import FAILS, Cell, Interval, Judgement
from ..pooling import paired, pooled
from .experiment import BASELINE, INJECTED, NODES, SAMPLES

ARMS = (BASELINE, INJECTED)
FIGURE_1 = {"noise": 0, "size": "large", "known": 0.2}
GRAPH = ["nodes", "degree", "seed"]
# Bands of s. A graph's runs inside a band stand for the whole band.
Bands = Sequence[Sequence[int]]
FEW_ROWS: Bands = ([50], [100])
MANY_ROWS: Bands = ([300, 500],)
EVERY_SIZE: Bands = (*FEW_ROWS, [200], *MANY_ROWS)
ANY_SIZE: Bands = (SAMPLES,)
# The usual network's three fits on 50 nodes took about 1.5 s for each unit of s, with AVX2.
LARGEST_GRAPHS = (
    "Only a cell that covers 50 nodes can refute it. Nine such graphs take about 0.8 "
    "processor-hours at s ≤ 100, and 4 at every s."
)


def by_run(results: Results, protocol: str, method: str, measure: str, **labels: Any) -> pd.Series:
    """Return a measure of each run of Figure 1's kind, but for these `labels`."""
    trials = results.select(part=protocol, method=method, **FIGURE_1 | labels)
    return trials.set_index([*GRAPH, "samples"])[measure]


def of_both_arms(results: Results, protocol: str, measure: str, **labels: Any) -> pd.Series:
    plain, injected = (by_run(results, protocol, arm, measure, **labels) for arm in ARMS)
    return (plain + injected) / 2


def by_graph(values: pd.Series, bands: Bands) -> pd.Series:
    """Return each graph's mean over the `bands`, for the graphs that have a run in each.

    Recall falls steeply with the degree, so a number of nodes that lacks one is left out.
    """
    graphs: dict[tuple[int, ...], list[list[float]]] = {}
    for (*graph, samples), value in values.items():
        for own, band in zip(
            graphs.setdefault(tuple(graph), [[] for _ in bands]), bands, strict=True
        ):
            own += [value] * (samples in band)
    shares = [len(band) / sum(map(len, bands)) for band in bands]
    means = {
        graph: sum(share * sum(own) / len(own) for share, own in zip(shares, runs, strict=True))
        for graph, runs in graphs.items()
        if all(runs)
    }
    degrees, covered = values.index.unique("degree"), {graph[:2] for graph in means}
    means = {
        graph: mean
        for graph, mean in means.items()
        if all((graph[0], degree) in covered for degree in degrees)
    }
    return pd.Series(means.values(), pd.MultiIndex.from_tuples(means, names=GRAPH), float)


class Estimate(NamedTuple):
    """A mean over the grid, and the numbers of nodes that it covers."""

    value: Interval
    nodes: tuple[int, ...]

    def cell(self, where: str, measure: str, margin: float) -> "GridCell":
        nodes = ", ".join(map(str, self.nodes)) or "no"
        return GridCell(Cell(f"{where}; {nodes} nodes", measure, self.value, margin), self.nodes)


class GridCell(NamedTuple):
    cell: Cell
    nodes: tuple[int, ...]


def with_at_least(values: pd.Series, graphs: int) -> pd.Series:
    """Keep the numbers of nodes that have this many graphs."""
    nodes = values.index.get_level_values("nodes").to_numpy()
    return values[(nodes == nodes[:, None]).sum(axis=1) >= graphs]


def estimate(values: pd.Series) -> Estimate:
    """Pool one value for each graph. A number of nodes with one graph has no error, and is left."""
    values = with_at_least(values, 2)
    nodes = tuple(sorted(values.index.unique("nodes")))
    return Estimate(pooled(values, ["nodes"], within="degree"), nodes)


def over(values: pd.Series, bands: Bands) -> Estimate:
    return estimate(by_graph(values, bands))


def change_with(results: Results, protocol: str, measure: str, **labels: Any) -> Estimate:
    """Return how far these `labels` move both arms' mean from Figure 1's, on the same runs."""
    new, old = (of_both_arms(results, protocol, measure, **x) for x in (labels, {}))
    return over(paired(new, old), ANY_SIZE)


def judged(results: Results, parts: list[GridCell], measured: str) -> Judgement:
    """Only a quantity that covers every number of nodes can refute a claim."""
    failing = [part for part in parts if part.cell.outcome == FAILS]
    whole = [part.nodes == NODES for part in failing or parts]
    reduced = results.settings["reduced"] or not (any(whole) if failing else all(whole))
    if largest := min((max(part.nodes) for part in parts if part.nodes), default=0):
        measured += f" (to {largest} nodes)" * (largest < max(NODES))
    cells, more = [part.cell for part in parts], LARGEST_GRAPHS if reduced else ""
    return Judgement(cells, measured, reduced=reduced, to_settle=more)
