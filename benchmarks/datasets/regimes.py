"""The leaderboard's data: from a regime to its tables and true graphs."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from importlib import import_module
from importlib.util import find_spec
from itertools import product
from pathlib import Path
from typing import Literal, NamedTuple

import networkx as nx
import numpy as np
import pandas as pd

from ..harness.settings import Count, Several, Typed, Whole, check_keywords
from ..harness.workspace import Options
from . import messy, networks, sachs
from .additive import additive
from .random_graphs import as_table, linear, standardised

REAL = ("bnlearn", "light-tunnel", "sachs")
RANDOM = ("additive", "linear", "messy")
# The fields of a regime that each source reads. That of an added data set reads `options`.
SAMPLED = ("graphs", "tuning_graphs", "rows")
READS = {
    "linear": (*SAMPLED, "noise", "hidden"),
    "additive": (*SAMPLED, "link"),
    "messy": (*SAMPLED, "faults"),
    "bnlearn": SAMPLED,
    "sachs": ("sample", "interventions"),
    "light-tunnel": (),
}
NOISES = {
    "equal": "Gaussian noise of one variance",
    "unequal": "Gaussian noise of unequal variances",
    "non-Gaussian": "uniform, exponential or Laplace noise of unequal variances",
}
# The sizes of the published data, so that a page can be drawn without them.
NETWORKS = {"ecoli70": ("genes in E. coli", 46), "magic-niab": ("wheat's genes and traits", 44)}
PROTEINS, TUNNEL_ROWS = 11, 10_000


@dataclass(frozen=True, kw_only=True)
class Regime(Typed):
    """One kind of table: one of ours, or an entry under `added: datasets` in `params.yaml`.

    Attributes:
        source: One of `READS`, or a file in this folder with a function `load`.
        raw: Whether its columns keep their units. If not, they are standardised.
        seeds, rows: Its own, in place of the chapter's.
        every_seed: Whether even a slow method runs on all its seeds.
        tuned_on: The regime that lends it the rivals' options.
        columns: The scales among which the rivals are tuned.
        graphs: Random graphs such as `ER2-20`, or bnlearn's networks.
        tuning_graphs: Those on which the rivals are tuned, if they are others.
        hidden: The number of unseen causes.
        faults: Those of `messy.FAULTS` that it has, if not all.
        options: The keyword arguments of an added data set's `load`.
    """

    source: str
    raw: bool = False
    seeds: Count | None = None
    every_seed: bool = False
    tuned_on: str | None = None
    columns: Several[Literal["raw", "standardised", "ranks"]] | None = None
    graphs: list[str] = field(default_factory=list)
    tuning_graphs: list[str] = field(default_factory=list)
    rows: Count | None = None
    noise: Literal["equal", "unequal", "non-Gaussian"] = "equal"
    hidden: Whole = 0
    link: Literal["sigmoid", "released"] = "sigmoid"
    faults: list[str] | None = None
    sample: Literal["observational", "pooled"] = "pooled"
    interventions: bool = False
    options: Options = field(default_factory=dict)

    def check(self) -> None:
        source, module = self.source, f"{__package__}.{self.source}"
        if source not in READS and not (source.isidentifier() and find_spec(module)):
            raise ValueError(f"There is no data set benchmarks/datasets/{source}.py.")
        unread = {"options"}.union(*READS.values()) - set(READS.get(source, ["options"]))
        for name, default in vars(Regime(source=source)).items():
            if name in unread and getattr(self, name) != default:
                raise ValueError(f"`{name}` is an unknown key for the source {source}.")
        if "graphs" not in unread and not self.graphs:
            raise ValueError(f"The source {source} needs `graphs`.")
        known = "|".join(NETWORKS) if source == "bnlearn" else r"(ER|SF)\d+-[1-9]\d*"
        for graph in (*self.graphs, *self.tuning_graphs):
            if not re.fullmatch(known, graph):
                raise ValueError(f"The source {source} has no graph {graph!r}.")
        try:
            check_keywords(module, "load", set(self.options))
        except ValueError as error:
            raise ValueError(f"In the options of {source}: {error}") from None


class Case(NamedTuple):
    table: pd.DataFrame
    truth: np.ndarray
    interventions: list[str | None] | None = None


class Shape(NamedTuple):
    rows: int
    variables: int


def shapes(regime: Regime, rows: int) -> list[Shape]:
    """Return that of each graph's table. An added data set's is not known."""
    rows = regime.rows or rows
    if regime.source == "bnlearn":
        return [Shape(rows, NETWORKS[graph][1]) for graph in regime.graphs]
    if regime.source == "light-tunnel":
        return [Shape(TUNNEL_ROWS, len(networks.tunnel_graph()))]
    if regime.source == "sachs":
        return [Shape(len(sachs.targets()[sachs.SAMPLES[regime.sample]]), PROTEINS)]
    return [Shape(rows, int(graph.split("-")[1])) for graph in regime.graphs]


def description(regime: Regime) -> str:
    """Say where a regime's tables come from, for a reader of the book."""
    units = "Raw units" if regime.raw else "Standardised"
    if regime.source not in RANDOM:
        return f"{_origin(regime)}. {units}."
    kinds = dict.fromkeys(graph.split("-")[0] for graph in regime.graphs)
    return f"{_origin(regime)} ({', '.join(kinds)}). {units}."


def _origin(regime: Regime) -> str:
    match regime:
        case Regime(source="linear", hidden=hidden):
            model = f"Linear, with {NOISES[regime.noise]}"
            return f"{model}, and {hidden} unseen causes of three columns each" if hidden else model
        case Regime(source="additive"):
            curve = "a sigmoid" if regime.link == "sigmoid" else "an exponential"
            return f"Each cause adds {curve} of its value, with {NOISES['equal']}"
        case Regime(source="messy", faults=list(faults)):
            return f"Messy, with {' and '.join(faults)} alone" if faults else "Messy, with no fault"
        case Regime(source="messy"):
            return "Messy, with every fault"
        case Regime(source="bnlearn"):
            subjects = " or ".join(NETWORKS[graph][0] for graph in regime.graphs)
            return f"Samples of a published linear-Gaussian network of {subjects}"
        case Regime(source="light-tunnel"):
            return "Real lights, polarisers and sensors, in a device whose graph is known"
        case Regime(source="sachs", interventions=True):
            return "Real protein levels, with the protein that was set in each row"
        case Regime(source="sachs", sample="pooled"):
            return f"Real protein levels, from {len(sachs.CONDITIONS)} experiments"
        case Regime(source="sachs"):
            return "Real protein levels, with no intervention"
    return "An added data set"


def cases(
    regime: Regime, rows: int, seeds: Iterable[int], data: Path
) -> Iterator[tuple[str, int, Case]]:
    """Yield (graph, seed, case). A sample has `rows`, unless the regime has its own."""
    for graph, seed in product(regime.graphs or [""], seeds):
        case = _case(regime, graph, regime.rows or rows, seed, data / regime.source)
        table = case.table if regime.raw else standardised(case.table)
        yield graph, seed, case._replace(table=table)


def _case(regime: Regime, graph: str, rows: int, seed: int, folder: Path) -> Case:
    source = regime.source
    if source == "bnlearn":
        return Case(*networks.gaussian_network(folder / f"{graph}.json", rows, seed))
    if source == "light-tunnel":
        return Case(*networks.light_tunnel(folder))
    if source == "sachs":
        table = sachs.proteins(folder, regime.sample)
        truth = nx.to_numpy_array(sachs.consensus(folder), list(table)).astype(bool)
        return Case(table, truth, sachs.targets() if regime.interventions else None)
    if source == "messy":
        faults = messy.FAULTS if regime.faults is None else regime.faults
        table, dag = messy.load(seed, graph, rows, faults)
        return Case(table, nx.to_numpy_array(dag, list(table)).astype(bool))
    if source not in READS:
        table, dag = import_module(f".{source}", __package__).load(seed, **regime.options)
        if set(dag) - set(table) or not nx.is_directed_acyclic_graph(dag):
            raise ValueError(f"The graph of {source} must be acyclic, and name only its columns.")
        dag.add_nodes_from(table)
        return Case(table, nx.to_numpy_array(dag, list(table), weight=None).astype(bool))
    kind, nodes = graph.split("-")
    if source == "additive":
        drawn = additive(int(nodes), int(kind[2:]), rows, seed, regime.link)
    else:
        drawn = linear(kind, int(nodes), rows, seed, regime.noise, regime.hidden)
    return Case(as_table(drawn["data"].astype(float)), drawn["graph"])
