"""A graph from a table of edges, such as `Discovery.to_csv` writes."""

from os import PathLike

import networkx as nx
import pandas as pd

from ..data.reading.files import read_cells
from ..errors import InputError, check_names
from ..files import naming
from .exports import FORMULA
from .graph import CausalGraph

TRUTH = {"": True, "true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


def read_graph(path: str | PathLike[str]) -> nx.DiGraph:
    """A row with no `target` is a node without edges. `directed` is optional."""
    rows = read_cells(path).rename(columns=str.lower)
    with naming(path):
        check_names(["source", "target"], rows.columns, "column")
        ends = rows[["source", "target"]].replace(f"^'([{FORMULA}])", r"\1", regex=True)
        directed = rows.get("directed", pd.Series("", rows.index)).str.lower()
        if len(odd := directed[~directed.isin(TRUTH)]):
            raise InputError(f"In line {odd.index[0]}, `directed` must be true or false.")
        graph = nx.empty_graph([name for name in ends.stack() if name], nx.DiGraph)
        reasons = rows.get("why", pd.Series("", rows.index))
        for (source, target), known, why in zip(ends.to_numpy(), directed, reasons, strict=True):
            if source and target:
                graph.add_edge(source, target, directed=TRUTH[known], why=why)
        graph.graph["found"] = "why" in rows
        CausalGraph.from_networkx(graph)
    return graph
