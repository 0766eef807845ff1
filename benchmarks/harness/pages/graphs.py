"""Pictures of a found graph against another."""

from collections.abc import Iterable
from typing import Any

import networkx as nx
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from .figures import BLUE, GREEN, ORANGE

EDGE_STYLES: dict[str, dict[str, Any]] = {
    "right": {"edge_color": [GREEN]},
    "undirected": {"edge_color": [BLUE], "arrowstyle": "-"},
    "reversed": {"edge_color": [ORANGE]},
    "extra": {"edge_color": [(0.75, 0.1, 0.35)], "style": "dashed"},
    "missing": {"edge_color": [(0.72, 0.72, 0.72)], "style": "dotted"},
}


def as_graph(edges: pd.DataFrame) -> nx.DiGraph:
    return nx.from_pandas_edgelist(edges, create_using=nx.DiGraph)


def draw_against(axes: Axes, truth: nx.DiGraph, found: nx.DiGraph, size: int = 420) -> None:
    """Draw `found` on a circle, each edge styled by how it compares with `truth`."""
    kinds: dict[str, list[tuple[str, str]]] = {kind: [] for kind in EDGE_STYLES}
    for edge in found.edges:
        if found.has_edge(*edge[::-1]) and truth.has_edge(*edge[::-1]):
            continue
        if truth.has_edge(*edge):
            kinds["undirected" if found.has_edge(*edge[::-1]) else "right"].append(edge)
        else:
            kinds["reversed" if truth.has_edge(*edge[::-1]) else "extra"].append(edge)
    skeleton = found.to_undirected()
    kinds["missing"] = [edge for edge in truth.edges if not skeleton.has_edge(*edge)]
    places = nx.circular_layout(sorted(truth))
    for kind, edges in reversed(kinds.items()):
        nx.draw_networkx_edges(
            truth, places, edges, ax=axes, node_size=size, width=1.2, **EDGE_STYLES[kind]
        )
    nx.draw_networkx_nodes(truth, places, ax=axes, node_size=size, node_color="w", edgecolors="0.5")
    nx.draw_networkx_labels(truth, places, ax=axes, font_size=7.5)
    axes.set(aspect="equal", xlim=(-1.35, 1.35), ylim=(-1.35, 1.35))
    axes.set_axis_off()


def draw_within(axes: Axes, allowed: nx.DiGraph, found: nx.DiGraph, target: str) -> None:
    """Draw `found` on a circle, marking edges that are not `allowed`, and those into `target`."""
    places = nx.circular_layout(sorted(allowed))
    for edge in found.edges:
        style = {"edge_color": [BLUE if edge[1] == target else (0.7, 0.7, 0.7)]}
        style = style if allowed.has_edge(*edge) else EDGE_STYLES["extra"]
        nx.draw_networkx_edges(allowed, places, [edge], ax=axes, node_size=40, width=0.9, **style)
    nx.draw_networkx_nodes(allowed, places, ax=axes, node_size=40, node_color="w", edgecolors="0.4")
    for name, (x, y) in places.items():
        side = "left" if x > 0.05 else "right"
        axes.text(1.07 * x, 1.1 * y, name, fontsize=7.5, ha=side, va="center")
    axes.set(aspect="equal", xlim=(-1.75, 1.6), ylim=(-1.25, 1.25))
    axes.set_axis_off()


def edge_legend(figure: Figure, kinds: Iterable[str] = EDGE_STYLES) -> None:
    lines = [
        Line2D(
            [],
            [],
            label=kind,
            color=EDGE_STYLES[kind]["edge_color"][0],
            linestyle=EDGE_STYLES[kind].get("style", "solid"),
        )
        for kind in kinds
    ]
    figure.legend(handles=lines, loc="outside upper center", ncols=len(lines), frameon=False)
