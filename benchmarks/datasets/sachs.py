"""Eleven proteins in single human T cells (Sachs et al. 2005)."""

import re
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd

# The file pools nine conditions. The first has only the general stimulus, and no inhibitor.
SAMPLES = {"observational": slice(853), "pooled": slice(None)}
# Each condition's rows, and the protein that its reagent is taken to set.
CONDITIONS = [
    *[(853, None), (902, None), (911, "akt"), (723, "pkc"), (810, "pip2"), (799, "mek")],
    *[(848, "pip3"), (913, "pkc"), (707, "pka")],
]


def proteins(folder: Path, sample: str) -> pd.DataFrame:
    """Return the logarithms of the measurements, which span four orders of magnitude."""
    return np.log(pd.read_table(folder / "sachs.2005.continuous.txt").iloc[SAMPLES[sample]])


def targets() -> list[str | None]:
    """Return what was intervened on in each of the pooled rows."""
    return [target for rows, target in CONDITIONS for _ in range(rows)]


def consensus(folder: Path) -> nx.DiGraph:
    """Return bnlearn's 17 edges: the file's 20, less three, and with one reversed."""
    text = (folder / "sachs.2005.ground.truth.graph.txt").read_text(encoding="utf-8")
    graph = nx.DiGraph(re.findall(r"(\w+) --> (\w+)", text))
    graph.remove_edges_from([("pip3", "akt"), ("plc", "pkc"), ("pip2", "pkc"), ("pip3", "plc")])
    graph.add_edge("plc", "pip3")
    return graph
