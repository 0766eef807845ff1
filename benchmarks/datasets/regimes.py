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


class Case(NamedTuple):
    table: pd.DataFrame
    truth: np.ndarray
    interventions: list[str | None] | None = None


def cases(regime: dict[str, Any], seeds: list[int], data: Path) -> Iterator[tuple[str, int, Case]]:
    """Yield (graph, seed, case). Columns are standardised unless the regime is `raw`."""
    for graph, seed in product(regime.get("graphs", [""]), seeds):
        case = _case(regime, graph, seed, data / regime["source"])
        table = case.table if regime.get("raw") else standardised(case.table)
        yield graph, seed, case._replace(table=table)


def _case(regime: dict[str, Any], graph: str, seed: int, folder: Path) -> Case:
    source, rows = regime["source"], regime.get("rows", 2000)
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
