"""Pictures of graphs and diagrams, each drawn from a table of its edges."""

from collections.abc import Iterable, Mapping
from math import ceil
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from .audit import tag
from .figures import BLUE, GREEN, ORANGE, Plot, panels

Places = Mapping[Any, tuple[float, float]]
DARK, PALE, RED = (0.25, 0.25, 0.25), (0.62, 0.62, 0.62), (0.75, 0.1, 0.35)
EDGE_STYLES: dict[str, dict[str, Any]] = {
    "right": {"edge_color": [GREEN]},
    "undirected": {"edge_color": [BLUE], "arrowstyle": "-"},
    "reversed": {"edge_color": [ORANGE]},
    "extra": {"edge_color": [RED], "style": "dashed"},
    "missing": {"edge_color": [PALE], "style": "dotted"},
}
# The kinds of edge in a picture that compares nothing.
STYLES: dict[str, dict[str, Any]] = EDGE_STYLES | {
    "arrow": {"edge_color": [DARK]},
    "marked": {"edge_color": [BLUE]},
    "faint": {"edge_color": [PALE]},
    "guessed": {"edge_color": [ORANGE], "style": "dashed"},
    "guessed forwards": {"edge_color": [GREEN], "style": "dashed"},
    "guessed backwards": {"edge_color": [ORANGE], "style": "dashed"},
    "cut": {"edge_color": [PALE], "style": "dotted"},
}


def draw_edges(
    axes: Axes,
    edges: pd.DataFrame,
    places: Places | None = None,
    filled: Iterable[str] = (),
    size: float = 9.5,
) -> None:
    """Draw a table of `source`, `target` and perhaps a `kind` of `STYLES`, between named boxes.

    Without `places` causes stand left of their effects, or all on a circle if there is a cycle.
    The `filled` nodes are shaded, and `size` is that of the names, in points.
    """
    places, shaded = places or _layers(as_graph(edges)), set(filled)
    boxes = {}
    for name, (x, y) in places.items():
        box = {
            "boxstyle": "round,pad=0.35",
            "ec": "0.5",
            "fc": "#d7e8f5" if name in shaded else "w",
        }
        text = axes.text(x, y, name, ha="center", va="center", fontsize=size, bbox=box, zorder=2)
        boxes[name] = text.get_bbox_patch()
    pairs = set(zip(edges.source, edges.target, strict=True))
    for edge in edges.itertuples():
        style = STYLES[getattr(edge, "kind", "arrow")]
        bends = (edge.target, edge.source) in pairs or _is_blocked(edge.source, edge.target, places)
        arrow = {
            "arrowstyle": style.get(
                "arrowstyle", "-|>" if getattr(edge, "directed", True) else "-"
            ),
            "color": style["edge_color"][0],
            "linestyle": style.get("style", "solid"),
            "linewidth": 1.2,
            "connectionstyle": f"arc3,rad={0.3 * bends}",
            "patchA": boxes[edge.source],
            "patchB": boxes[edge.target],
        }
        # It is drawn after the boxes, which only then know their size.
        drawn = axes.annotate("", places[edge.target], places[edge.source], arrowprops=arrow)
        drawn.set_in_layout(False)
        tag(drawn, edge.source, edge.target)
    corners = np.array(list(places.values()) or [(0, 0)], dtype=float)
    low, high = corners.min(axis=0), corners.max(axis=0)
    margin = np.where(high > low, 0.18 * (high - low), 0.5)
    axes.set(xlim=(low[0] - margin[0], high[0] + margin[0]))
    axes.set(ylim=(low[1] - margin[1], high[1] + margin[1]))
    axes.set_axis_off()


def _layers(graph: nx.DiGraph) -> Places:
    if not nx.is_directed_acyclic_graph(graph):
        return circle(graph)
    return {
        name: (x, (len(layer) - 1) / 2 - y)
        for x, layer in enumerate(nx.topological_generations(graph))
        for y, name in enumerate(layer)
    }


def circle(nodes: Iterable) -> Places:
    return nx.circular_layout(sorted(nodes))


def _is_blocked(source: Any, target: Any, places: Places) -> bool:
    """Whether another node lies on the straight line between two."""
    start, end = complex(*places[source]), complex(*places[target])
    others = (complex(*at) for name, at in places.items() if name not in (source, target))
    along = ((other - start) / (end - start) for other in others if end != start)
    return any(0 < point.real < 1 and abs(point.imag) < 0.02 for point in along)


def diagrams(
    graphs: Mapping[str, Iterable[tuple]],
    columns: int = 4,
    height: float = 1.8,
    places: Places | None = None,
    filled: Iterable[str] = (),
) -> Plot:
    """Draw a panel for each title, from its edges: (source, target) or (source, target, kind).

    A panel shows the `places` that it has edges for, and those that no panel has.
    """
    rows = [(title, *(*edge, "arrow")[:3]) for title, edges in graphs.items() for edge in edges]
    table = pd.DataFrame(rows, columns=["panel", "source", "target", "kind"])
    figure, axes = panels(ceil(len(graphs) / columns), min(columns, len(graphs)), height)
    for panel in axes.flat:
        panel.set_axis_off()
    for panel, title in zip(axes.flat, graphs, strict=False):
        edges = table[table.panel == title]
        elsewhere = {*table.source, *table.target} - {*edges.source, *edges.target}
        own = {name: at for name, at in (places or {}).items() if name not in elsewhere}
        draw_edges(panel, edges, own, filled)
        panel.set_title(title)
    return Plot(figure, table)


def compared(truth: nx.DiGraph, found: nx.DiGraph) -> pd.DataFrame:
    """Return the edges of both graphs, each with its `kind` of `EDGE_STYLES`."""
    rows = []
    for source, target in found.edges:
        both_ways = found.has_edge(target, source)
        if truth.has_edge(source, target):
            rows.append((source, target, "undirected" if both_ways else "right"))
        elif not truth.has_edge(target, source):
            if not (both_ways and (target, source, "extra") in rows):
                rows.append((source, target, "extra"))
        elif not both_ways:
            rows.append((source, target, "reversed"))
    skeleton = found.to_undirected()
    missing = [(*edge, "missing") for edge in truth.edges if not skeleton.has_edge(*edge)]
    table = pd.DataFrame(missing + rows, columns=["source", "target", "kind"])
    pairs = list(zip(table.source, table.target, strict=True))
    return table.assign(
        directed=[not (found.has_edge(a, b) and found.has_edge(b, a)) for a, b in pairs]
    )


def as_graph(edges: pd.DataFrame) -> nx.DiGraph:
    return nx.from_pandas_edgelist(edges, create_using=nx.DiGraph)


def edge_legend(figure: Figure, kinds: Iterable[str] = EDGE_STYLES) -> None:
    lines = [
        Line2D(
            [],
            [],
            label=kind,
            color=STYLES[kind]["edge_color"][0],
            linestyle=STYLES[kind].get("style", "solid"),
        )
        for kind in kinds
    ]
    figure.legend(handles=lines, loc="outside upper center", ncols=len(lines), frameon=False)
