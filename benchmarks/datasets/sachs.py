"""Eleven proteins in single human T cells (Sachs et al. 2005)."""

import re
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd

# The file pools nine conditions. The first has only the general stimulus, and no inhibitor.
SAMPLES = {"observational": slice(853), "pooled": slice(None)}


def proteins(folder: Path, sample: str) -> pd.DataFrame:
    """Return the logarithms of the measurements, which span four orders of magnitude."""
    return np.log(pd.read_table(folder / "sachs.2005.continuous.txt").iloc[SAMPLES[sample]])


def consensus(folder: Path) -> nx.DiGraph:
    """Return bnlearn's 17 edges: the file's 20, less three, and with one reversed."""
    text = (folder / "sachs.2005.ground.truth.graph.txt").read_text(encoding="utf-8")
    graph = nx.DiGraph(re.findall(r"(\w+) --> (\w+)", text))
    graph.remove_edges_from([("pip3", "akt"), ("plc", "pkc"), ("pip2", "pkc"), ("pip3", "plc")])
    graph.add_edge("plc", "pip3")
    return graph
