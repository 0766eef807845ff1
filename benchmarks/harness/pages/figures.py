"""The book's one style of figure."""

import base64
import io
from collections.abc import Iterable, Mapping
from hashlib import sha256
from html import escape
from typing import Any

import matplotlib.pyplot as plt
import networkx as nx
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import LogLocator, NullLocator

from .text import html

sns.set_theme("paper", "whitegrid", "colorblind", font_scale=1.1, rc={"grid.color": "0.92"})
BLUE, ORANGE, GREEN = sns.color_palette()[:3]
GREY, WIDTH = (0.45, 0.45, 0.45), 8.5

EDGE_STYLES: dict[str, dict[str, Any]] = {
    "right": {"edge_color": [GREEN]},
    "undirected": {"edge_color": [BLUE], "arrowstyle": "-"},
    "reversed": {"edge_color": [ORANGE]},
    "extra": {"edge_color": [(0.75, 0.1, 0.35)], "style": "dashed"},
    "missing": {"edge_color": [(0.72, 0.72, 0.72)], "style": "dotted"},
}


def palette(methods: Iterable[str]) -> dict[str, tuple[float, float, float]]:
    """The paper's method comes first, so it is always blue. The truth is grey."""
    names = list(dict.fromkeys(methods))
    colours = dict(zip(names, sns.color_palette("colorblind", len(names)), strict=True))
    return colours | {name: GREY for name in names if name.startswith("True")}


def panels(rows: int, columns: int, height: float, **options: Any) -> tuple[Figure, Any]:
    """Return a figure of the page's width, and its axes, (rows, columns)."""
    options = {"figsize": (WIDTH, rows * height), "layout": "constrained"} | options
    return plt.subplots(rows, columns, squeeze=False, **options)


def shared_legend(figure: Figure, columns: int = 7) -> None:
    """Replace the panels' legends with one above them."""
    entries: dict[str, Any] = {}
    for axes in figure.axes:
        handles, labels = axes.get_legend_handles_labels()
        # seaborn lists the name of each variable, with a handle that draws nothing.
        entries |= {n: h for n, h in zip(labels, handles, strict=True) if not _is_blank(h)}
        if legend := axes.get_legend():
            legend.remove()
    figure.legend(
        entries.values(),
        entries,
        loc="outside upper center",
        ncols=columns,
        columnspacing=1.2,
        handletextpad=0.4,
        frameon=False,
    )


def _is_blank(handle: Any) -> bool:
    return isinstance(handle, Line2D) and not (handle.get_visible() and handle.get_color() != "w")


def dots(axes: Axes, trials: pd.DataFrame, x: str, y: str, colours: Mapping[str, Any]) -> None:
    """Draw each method's mean, with a bar from its best seed to its worst."""
    sns.pointplot(
        trials, x=x, y=y, hue="method", hue_order=list(colours), palette=colours, ax=axes,
        errorbar=("pi", 100), dodge=0.6 if len(colours) > 1 else False, linestyle="none",
        markersize=3.5, err_kws={"linewidth": 1},
    )  # fmt: skip
    for boundary in range(1, trials[x].nunique()):
        axes.axvline(boundary - 0.5, color="0.92", linewidth=0.8)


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


def _plain_numbers(axis: Axis) -> None:
    """Label a logarithmic axis 1, 2, 5, 10, or with powers of ten alone if it is long."""
    if axis.get_scale() == "log":
        low, high = axis.get_view_interval()
        axis.set_major_locator(LogLocator(subs=(1, 2, 5) if high < 300 * low else (1,)))
        axis.set_major_formatter("{x:,.9g}")
        axis.set_minor_locator(NullLocator())


def show_figure(figure: Figure, caption: str, data: pd.DataFrame, folded: str = "") -> None:
    """Show a figure over its caption and a link to its `data`; with `folded`, behind that title."""
    for axes in figure.axes:
        _plain_numbers(axes.xaxis)
        _plain_numbers(axes.yaxis)
    table = data.dropna(axis=1, how="all").to_csv(index=False, float_format="%.6g").encode()
    picture = io.BytesIO()
    # A copy of the picture, as in the README, can then be traced to its numbers.
    figure.savefig(picture, format="png", dpi=130, metadata={"Table": sha256(table).hexdigest()})
    plt.close(figure)
    source, caption = base64.b64encode(picture.getvalue()).decode(), escape(caption)
    link = f'<a href="data:text/csv;base64,{base64.b64encode(table).decode()}">CSV</a>'
    markup = (
        f'<figure class="plot"><img src="data:image/png;base64,{source}" alt="{caption}">'
        f"<figcaption>{caption} {link}</figcaption></figure>"
    )
    html(f"<details><summary>{escape(folded)}</summary>{markup}</details>" if folded else markup)
