"""Pictures of a classifier's clusters and of their adjacency."""

import networkx as nx
import pandas as pd
from matplotlib.axes import Axes

from ...harness.pages.audit import tag
from ...harness.pages.figures import BLUE, GREY, ORANGE

NODE_AREA = 480


def adjacency(edges: pd.DataFrame) -> pd.DataFrame:
    """Return the matrix of a table of `source`, `target` and `strength`."""
    nodes = edges.source.unique()
    matrix = edges.pivot(index="source", columns="target", values="strength")
    return matrix.reindex(index=nodes, columns=nodes, fill_value=0)


def draw_clusters(axes: Axes, graph: nx.DiGraph) -> None:
    """Images on the left, the label on the right. Width is strength; loops back are orange."""
    images = [node for node in graph if node.endswith("image")]
    hidden = [node for node in graph if node not in (*images, "label")]
    places = {
        node: (x, (len(column) - 1) / 2 - row)
        for x, column in enumerate([images, hidden, ["label"]])
        for row, node in enumerate(column)
    }
    for source, target, strength in graph.edges(data="weight"):
        (x, y), width = places[source], 0.4 + 1.8 * min(strength, 1)
        if source == target:
            ring = {"ms": 11, "mfc": "none", "mec": ORANGE, "mew": width, "zorder": 0}
            tag(*axes.plot(x + 0.25, y + 0.3, "o", **ring), source, target)
            continue
        across = places[target][0] - x
        # A straight edge from an image to the label could pass behind a cluster.
        bend = 0.4 if across < 1 else 0.25 * (across == 2) * (len(hidden) % 2)
        (arrow,) = nx.draw_networkx_edges(
            graph, places, [(source, target)], ax=axes, node_size=NODE_AREA, arrowsize=7,
            width=width, connectionstyle=f"arc3,rad={bend}",
            edge_color=[BLUE if across > 0 else ORANGE if across < 0 else GREY],
        )  # fmt: skip
        tag(arrow, source, target)
    circles = {"node_size": NODE_AREA, "node_color": "w", "edgecolors": "0.5"}
    nx.draw_networkx_nodes(graph, places, ax=axes, **circles)
    names = {node: node.split()[0] for node in graph}
    nx.draw_networkx_labels(graph, places, names, ax=axes, font_size=8)
    axes.set(xlim=(-0.4, 2.5), ylim=(-2, 2.2))
    axes.set_axis_off()
