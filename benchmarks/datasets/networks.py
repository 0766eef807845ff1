"""Known graphs from elsewhere: two fitted gene networks, and a tunnel of lights and sensors."""

import zipfile
from itertools import product
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd

from ..harness.files import read_json
from .random_graphs import seeded

# In the reference run each colour lies between 0 and 85. Each other run moves one to this range.
COLOURS, SHIFTS = ("red", "green", "blue"), {"mid": (86, 170), "strong": (171, 255)}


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
    graph = nx.DiGraph(product(COLOURS, [*sensors, "current"]))
    for place in "123":
        graph.add_edges_from(
            product([f"l_{place}1", f"l_{place}2"], [f"ir_{place}", f"vis_{place}"])
        )
    for polariser in "12":
        graph.add_edges_from(product([f"pol_{polariser}"], [f"angle_{polariser}", "ir_3", "vis_3"]))
    return graph


def tunnel_run(folder: Path, name: str) -> pd.DataFrame:
    """Return the graph's columns, sorted by name: a causal order could help a method."""
    file = f"uniform_{name}.csv"
    if copy := next(folder.glob(f"{file}*"), None):
        table = pd.read_csv(copy)
    else:
        with zipfile.ZipFile(folder / "lt_interventions_standard_v1.zip") as archive:
            member = next(n for n in archive.namelist() if Path(n).name == file)
            table = pd.read_csv(archive.open(member))
    return table[sorted(tunnel_graph())]


def light_tunnel(folder: Path) -> tuple[pd.DataFrame, np.ndarray]:
    table = tunnel_run(folder, "reference")
    return table, nx.to_numpy_array(tunnel_graph(), list(table)).astype(bool)
