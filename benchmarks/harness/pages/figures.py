"""The book's one style of figure."""

import base64
import io
from collections.abc import Iterable
from hashlib import sha256
from html import escape
from typing import Any, NamedTuple

import matplotlib.pyplot as plt
import numpy as np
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

Colours = dict[str, tuple[float, float, float]]


class Plot(NamedTuple):
    """A figure, and the table that it is drawn from."""

    figure: Figure
    table: pd.DataFrame


def palette(methods: Iterable[str]) -> Colours:
    """A paper's method comes first, so it is always blue. The truth is grey."""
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


def ranges(trials: pd.DataFrame, by: list[str], measure: str) -> pd.DataFrame:
    """Return the `mean`, `lowest` and `highest` of a measure in each group."""
    groups = trials.groupby(by, sort=False)[measure]
    return groups.agg(mean="mean", lowest="min", highest="max").dropna().reset_index()


def dots(axes: Axes, table: pd.DataFrame, x: str, order: Iterable[str], colours: Colours) -> None:
    """Draw each method's row of `ranges` as a dot with a bar.

    The table is drawn as it is. seaborn would average in the scale of a shared axis.
    """
    places = {name: place for place, name in enumerate(dict.fromkeys(order))}
    shifts = np.linspace(-1, 1, len(colours)) * min(0.3, 0.1 * (len(colours) - 1))
    for shift, (method, colour) in zip(shifts, colours.items(), strict=True):
        if len(own := table[table.method == method]):
            at = own[x].map(places).astype(float) + shift
            axes.vlines(at, own.lowest, own.highest, color=colour, linewidth=1)
            axes.plot(at, own["mean"], "o", color=colour, markersize=4, label=method)
    axes.set_xticks(range(len(places)), list(places))
    axes.set_xlim(-0.5, len(places) - 0.5)
    axes.grid(False, axis="x")
    for boundary in range(1, len(places)):
        axes.axvline(boundary - 0.5, color="0.92", linewidth=0.8)


def _plain_numbers(axis: Axis) -> None:
    """Label a logarithmic axis 1, 2, 5, 10, or with powers of ten alone if it is long."""
    if axis.get_scale() == "log":
        low, high = axis.get_view_interval()
        axis.set_major_locator(LogLocator(subs=(1, 2, 5) if high < 300 * low else (1,)))
        axis.set_major_formatter("{x:,.9g}")
        axis.set_minor_locator(NullLocator())


def show_figure(plot: Plot, caption: str, folded: str = "") -> None:
    """Show a figure over its caption and a link to its table; with `folded`, behind that title."""
    figure, data = plot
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
