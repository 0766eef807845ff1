"""The book's one style of figure."""

import base64
import io
import re
from collections.abc import Iterable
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
from matplotlib.text import Text
from matplotlib.ticker import LogLocator, NullLocator

from .audit import NAMES
from .text import csv_link

sns.set_theme("paper", "whitegrid", "colorblind", font_scale=1.15, rc={"grid.color": "0.92"})
BLUE, ORANGE, GREEN = sns.color_palette()[:3]
GREY, WIDTH = (0.45, 0.45, 0.45), 8.5
POINTS_AN_INCH, LEGIBLE_PIXELS = 72, 9

Colours = dict[str, tuple[float, float, float]]


class Plot(NamedTuple):
    """A figure, and the table that it is drawn from. A picture of images has none."""

    figure: Figure
    table: pd.DataFrame | None = None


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


def quartiles(trials: pd.DataFrame, by: list[str], measure: str) -> pd.DataFrame:
    """Return the `lowest`, `lower` quartile, `median`, `upper` quartile and `highest` by group."""
    names = {0: "lowest", 0.25: "lower", 0.5: "median", 0.75: "upper", 1: "highest"}
    groups = trials.groupby(by, sort=False)[measure]
    table = pd.DataFrame({name: groups.quantile(share) for share, name in names.items()})
    return table.dropna().reset_index()


def dots(
    axes: Axes, table: pd.DataFrame, x: str, order: Iterable, colours: Colours, by: str = "method"
) -> None:
    """Draw each row of `ranges` as a dot with a bar. A row of `quartiles` also gets a box.

    The table is drawn as it is. seaborn would average in the scale of a shared axis.
    """
    places = {name: place for place, name in enumerate(dict.fromkeys(order))}
    shifts = np.linspace(-1, 1, len(colours)) * min(0.3, 0.1 * (len(colours) - 1))
    for shift, (name, colour) in zip(shifts, colours.items(), strict=True):
        if len(own := table[table[by] == name]):
            at = own[x].map(places).astype(float) + shift
            axes.vlines(at, own.lowest, own.highest, color=colour, linewidth=1)
            if "median" in own:
                axes.vlines(at, own.lower, own.upper, color=colour, linewidth=5, alpha=0.4)
            centre = own["median" if "median" in own else "mean"]
            axes.plot(at, centre, "o", color=colour, markersize=4, label=name)
    axes.set_xticks(range(len(places)), [str(name) for name in places])
    axes.xaxis.set_gid(NAMES)
    axes.set_xlim(-0.5, len(places) - 0.5)
    axes.grid(False, axis="x")
    for boundary in range(1, len(places)):
        axes.axvline(boundary - 0.5, color="0.92", linewidth=0.8)


def curves(
    axes: Axes, table: pd.DataFrame, x: str, colours: Colours, by: str = "method", **style: Any
) -> None:
    """Draw `ranges` as means in a band of their extremes, or `quartiles` as medians in theirs."""
    centre, low, high = (
        ("median", "lower", "upper") if "median" in table else ("mean", "lowest", "highest")
    )
    for name, colour in colours.items():
        if len(own := table[table[by] == name].sort_values(x)):
            axes.fill_between(own[x], own[low], own[high], color=colour, alpha=0.2, linewidth=0)
            axes.plot(own[x], own[centre], color=colour, label=name, **style)


def _plain_numbers(axis: Axis) -> None:
    """Label a logarithmic axis 1, 2, 5, 10, or with powers of ten alone if it is long."""
    if axis.get_scale() == "log":
        low, high = axis.get_view_interval()
        axis.set_major_locator(LogLocator(subs=(1, 2, 5) if high < 300 * low else (1,)))
        axis.set_major_formatter("{x:,.9g}")
        axis.set_minor_locator(NullLocator())


def figure_markup(plot: Plot, caption: str, attributes: str = "") -> str:
    """Return a figure over its caption, which is markup, and a link to its table."""
    figure, data = plot
    for axes in figure.axes:
        _plain_numbers(axes.xaxis)
        _plain_numbers(axes.yaxis)
    picture = io.BytesIO()
    figure.savefig(picture, format="png", dpi=130)
    labels = [text for text in figure.findobj(Text) if text.get_visible() and text.get_text()]
    words = " | ".join(dict.fromkeys(text.get_text() for text in labels))
    # The page shows the picture wide enough for its smallest label to be legible.
    smallest = min((float(text.get_fontsize()) for text in labels), default=POINTS_AN_INCH)
    width = LEGIBLE_PIXELS * POINTS_AN_INCH * figure.get_figwidth() / smallest
    plt.close(figure)
    link = "" if data is None else f" {csv_link(data)}"
    source, plain = base64.b64encode(picture.getvalue()).decode(), re.sub("<.*?>", "", caption)
    return (
        f'<figure class="plot" {attributes} data-words="{escape(words)}"><div class="picture">'
        f'<img src="data:image/png;base64,{source}" alt="{plain}" style="--legible: {width:.0f}px">'
        f"</div><figcaption>{caption}{link}</figcaption></figure>"
    )


def scores(trials: pd.DataFrame, measures: list[str]) -> Plot:
    """Draw any chapter's trials: a panel for each measure, with each method in each part."""
    table = pd.concat(ranges(trials, ["part", "method"], m).assign(measure=m) for m in measures)
    figure, axes = panels(len(measures), 1, 2.2)
    for panel, (measure, own) in zip(axes[:, 0], table.groupby("measure", sort=False), strict=True):
        dots(panel, own, "part", own.part, palette(table.method))
        panel.set(xlabel="part of the experiment", ylabel=measure)
    shared_legend(figure, 4)
    return Plot(figure, table)
