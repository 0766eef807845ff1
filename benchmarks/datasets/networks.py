"""Known graphs from elsewhere: two fitted gene networks, and a tunnel of lights and sensors."""

import zipfile
from itertools import product
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd

from ..files import read_json
from .random_graphs import seeded


def gaussian_network(file: Path, rows: int, seed: int) -> tuple[pd.DataFrame, np.ndarray]:
    """Return a sample from one of bnlearn's linear-Gaussian models, centred, and its graph."""
    model = read_json(file)
    nodes = model["nodes"]
    weights = pd.DataFrame(0.0, nodes, nodes)
    for node, own in model["cpds"].items():
        for parent in own["parents"]:
            weights.at[parent, node] = own["coefficients"][parent][0]
    deviations = np.sqrt([model["cpds"][node]["variance"][0] for node in nodes])
    noise = seeded(file.stem, seed).normal(0, deviations, (rows, len(nodes)))
    data = noise @ np.linalg.inv(np.eye(len(nodes)) - weights)
    return pd.DataFrame(data, columns=nodes), weights.to_numpy() != 0


def tunnel_graph() -> nx.DiGraph:
    """Return the makers' 39 edges among the 20 variables that vary in the reference run."""
    sensors = [f"{kind}_{place}" for place in "123" for kind in ("ir", "vis")]
    graph = nx.DiGraph(product(["red", "green", "blue"], [*sensors, "current"]))
    for place in "123":
        graph.add_edges_from(
            product([f"l_{place}1", f"l_{place}2"], [f"ir_{place}", f"vis_{place}"])
        )
    for polariser in "12":
        graph.add_edges_from(product([f"pol_{polariser}"], [f"angle_{polariser}", "ir_3", "vis_3"]))
    return graph


def light_tunnel(folder: Path) -> tuple[pd.DataFrame, np.ndarray]:
    if (copy := folder / "uniform_reference.csv.gz").exists():
        table = pd.read_csv(copy)
    else:
        with zipfile.ZipFile(folder / "lt_interventions_standard_v1.zip") as archive:
            name = next(n for n in archive.namelist() if n.endswith("/uniform_reference.csv"))
            table = pd.read_csv(archive.open(name))
    names = sorted(graph := tunnel_graph())  # Not in a causal order, which could help a method.
    return table[names], nx.to_numpy_array(graph, names).astype(bool)
