"""The leaderboard's data: from a regime's entry in `params.yaml` to its tables and true graphs."""

from collections.abc import Iterator
from importlib import import_module
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import networkx as nx
import numpy as np
import pandas as pd

from . import messy, networks, sachs
from .additive import additive
from .random_graphs import as_table, linear, standardised

REAL = ("bnlearn", "light-tunnel", "sachs")
ROWS = 2000
NOISES = {
    "equal": "Gaussian noise of one variance",
    "unequal": "Gaussian noise of unequal variances",
    "non-Gaussian": "uniform, exponential or Laplace noise of unequal variances",
}
# The sizes of the published data, so that a page can be drawn without them.
NETWORKS = {"ecoli70": ("genes in E. coli", 46), "magic-niab": ("wheat's genes and traits", 44)}
PROTEINS, TUNNEL_ROWS = 11, 10_000


class Case(NamedTuple):
    table: pd.DataFrame
    truth: np.ndarray
    interventions: list[str | None] | None = None


class Shape(NamedTuple):
    rows: int
    variables: int


def shapes(regime: dict[str, Any]) -> list[Shape]:
    """Return that of each graph's table. An added data set's is not known."""
    source, rows = regime["source"], regime.get("rows", ROWS)
    if source == "bnlearn":
        return [Shape(rows, NETWORKS[graph][1]) for graph in regime["graphs"] if graph in NETWORKS]
    if source == "light-tunnel":
        return [Shape(TUNNEL_ROWS, len(networks.tunnel_graph()))]
    if source == "sachs":
        return [Shape(len(sachs.targets()[sachs.SAMPLES[regime["sample"]]]), PROTEINS)]
    if source in ("additive", "linear", "messy"):
        return [Shape(rows, int(graph.split("-")[1])) for graph in regime["graphs"]]
    return []


def description(regime: dict[str, Any]) -> str:
    """Say where a regime's tables come from, for a reader of the book."""
    units = "Raw units" if regime.get("raw") else "Standardised"
    if regime["source"] not in ("additive", "linear", "messy"):
        return f"{_origin(regime)}. {units}."
    kinds = dict.fromkeys(graph.split("-")[0] for graph in regime["graphs"])
    return f"{_origin(regime)} ({', '.join(kinds)}). {units}."


def _origin(regime: dict[str, Any]) -> str:
    match regime:
        case {"source": "linear"}:
            model, hidden = (
                f"Linear, with {NOISES[regime.get('noise', 'equal')]}",
                regime.get("hidden"),
            )
            return f"{model}, and {hidden} unseen causes of three columns each" if hidden else model
        case {"source": "additive", "link": link}:
            curve = "a sigmoid" if link == "sigmoid" else "an exponential"
            return f"Each cause adds {curve} of its value, with {NOISES['equal']}"
        case {"source": "messy", "faults": faults}:
            return f"Messy, with {' and '.join(faults)} alone" if faults else "Messy, with no fault"
        case {"source": "messy"}:
            return "Messy, with every fault"
        case {"source": "bnlearn", "graphs": graphs}:
            subjects = " or ".join(NETWORKS[g][0] if g in NETWORKS else g for g in graphs)
            return f"Samples of a published linear-Gaussian network of {subjects}"
        case {"source": "light-tunnel"}:
            return "Real lights, polarisers and sensors, in a device whose graph is known"
        case {"source": "sachs", "interventions": True}:
            return "Real protein levels, with the protein that was set in each row"
        case {"source": "sachs", "sample": sample}:
            pooled = f"from {len(sachs.CONDITIONS)} experiments"
            return (
                f"Real protein levels, {pooled if sample == 'pooled' else 'with no intervention'}"
            )
    return "An added data set"


def cases(regime: dict[str, Any], seeds: list[int], data: Path) -> Iterator[tuple[str, int, Case]]:
    """Yield (graph, seed, case). Columns are standardised unless the regime is `raw`."""
    for graph, seed in product(regime.get("graphs", [""]), seeds):
        case = _case(regime, graph, seed, data / regime["source"])
        table = case.table if regime.get("raw") else standardised(case.table)
        yield graph, seed, case._replace(table=table)


def _case(regime: dict[str, Any], graph: str, seed: int, folder: Path) -> Case:
    source, rows = regime["source"], regime.get("rows", ROWS)
    if source == "bnlearn":
        return Case(*networks.gaussian_network(folder / f"{graph}.json", rows, seed))
    if source == "light-tunnel":
        return Case(*networks.light_tunnel(folder))
    if source == "sachs":
        table = sachs.proteins(folder, regime["sample"])
        truth = nx.to_numpy_array(sachs.consensus(folder), list(table)).astype(bool)
        return Case(table, truth, sachs.targets() if regime.get("interventions") else None)
    if source == "messy":
        table, dag = messy.load(seed, graph, rows, regime.get("faults", messy.FAULTS))
        return Case(table, nx.to_numpy_array(dag, list(table)).astype(bool))
    if source not in ("additive", "linear"):
        load = import_module(f".{source}", __package__).load
        table, dag = load(seed, **regime.get("options", {}))
        if set(dag) - set(table) or not nx.is_directed_acyclic_graph(dag):
            raise ValueError(f"The graph of {source} must be acyclic, and name only its columns.")
        dag.add_nodes_from(table)
        return Case(table, nx.to_numpy_array(dag, list(table), weight=None).astype(bool))
    kind, nodes = graph.split("-")
    if source == "additive":
        drawn = additive(int(nodes), int(kind[2:]), rows, seed, regime["link"])
    else:
        noise, hidden = regime.get("noise", "equal"), regime.get("hidden", 0)
        drawn = linear(kind, int(nodes), rows, seed, noise, hidden)
    return Case(as_table(drawn["data"].astype(float)), drawn["graph"])
