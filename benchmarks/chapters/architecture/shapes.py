"""What kind of classifier a learned adjacency is."""

import networkx as nx
import pandas as pd

EMPTY, LINEAR, TWO_LAYERS, DEEP, CYCLIC, COMPLETE = (
    "empty",
    "linear",
    "two layers",
    "deeper",
    "cyclic",
    "complete",
)


def surviving(adjacency: pd.DataFrame, threshold: float) -> nx.DiGraph:
    """Return the edges that reach `threshold`, less those into images, which are never used."""
    kept = adjacency.abs().where(adjacency.abs() >= threshold, 0)
    kept.loc[:, kept.columns.str.endswith("image")] = 0
    return nx.from_pandas_adjacency(kept, nx.DiGraph)


def shape(graph: nx.DiGraph) -> str:
    """Name the part of the graph that lies on a way from the image to the label."""
    if not nx.has_path(graph, "image", "label"):
        return EMPTY
    possible = len(graph) * sum(not node.endswith("image") for node in graph)
    if graph.number_of_edges() >= 0.9 * possible:
        return COMPLETE
    between = nx.descendants(graph, "image") & nx.ancestors(graph, "label")
    used = graph.subgraph(between | {"image", "label"})
    if not nx.is_directed_acyclic_graph(used):
        return CYCLIC
    return {1: LINEAR, 2: TWO_LAYERS}.get(nx.dag_longest_path_length(used, weight=None), DEEP)


def routes(adjacency: pd.DataFrame) -> dict[str, float]:
    """Return the strength of the `direct` edge, of the best way through one hidden cluster (its
    weaker edge), and of the strongest edges out of the image and out of the other image.
    """
    strength = adjacency.abs().loc[:, ~adjacency.columns.str.endswith("image")]
    hidden = strength.columns.drop("label")
    return {
        "direct": strength.at["image", "label"],
        "hierarchy": max(min(strength.at["image", h], strength.at[h, "label"]) for h in hidden),
        "from_image": strength.loc["image"].max(),
        "from_other": strength.reindex(["other image"]).max(axis=None),
    }
