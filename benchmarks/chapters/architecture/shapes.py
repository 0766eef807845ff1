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
# A graph with this share of all possible edges counts as complete.
COMPLETE_SHARE = 0.9


def surviving(adjacency: pd.DataFrame, threshold: float) -> nx.DiGraph:
    """Return the edges that reach `threshold`, less those into images, which are never used."""
    kept = adjacency.abs().where(adjacency.abs() >= threshold, 0)
    kept.loc[:, kept.columns.str.endswith("image")] = 0
    return nx.from_pandas_adjacency(kept, nx.DiGraph)


def shape(graph: nx.DiGraph) -> str:
    """Name the part of the graph that feeds the label."""
    if not nx.has_path(graph, "image", "label"):
        return EMPTY
    possible = len(graph) * sum(not node.endswith("image") for node in graph)
    if graph.number_of_edges() >= COMPLETE_SHARE * possible:
        return COMPLETE
    if not nx.is_directed_acyclic_graph(graph.subgraph(nx.ancestors(graph, "label") | {"label"})):
        return CYCLIC
    depth = nx.dag_longest_path_length(_ways(graph), weight=None)
    return {1: LINEAR, 2: TWO_LAYERS}.get(depth, DEEP)


def layout(graph: nx.DiGraph) -> str:
    """Describe the shape further: how many hidden clusters it uses, and if an edge skips them."""
    if (name := shape(graph)) in (EMPTY, COMPLETE) or not (hidden := len(_ways(graph)) - 2):
        return name
    return f"{name}, {hidden} hidden" + ", direct edge" * graph.has_edge("image", "label")


def cycles(graph: nx.DiGraph) -> str:
    """Name each group of clusters that predict one another, and each that predicts itself."""
    groups = (sorted(group) for group in nx.strongly_connected_components(graph))
    looped = (group for group in groups if len(group) > 1 or graph.has_edge(*group * 2))
    return "; ".join(sorted(" ⇄ ".join(g) if len(g) > 1 else f"{g[0]} ↺" for g in looped))


def _ways(graph: nx.DiGraph) -> nx.DiGraph:
    between = nx.descendants(graph, "image") & nx.ancestors(graph, "label")
    return graph.subgraph(between | {"image", "label"})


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
