"""The chapter's figures."""

from collections.abc import Sequence
from math import ceil

import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ...harness.pages import figures as draw
from ...harness.pages.figures import Plot
from ...harness.pages.graphs import circle, diagrams, draw_edges
from ...harness.pages.text import REPORTED
from ...harness.results import Results, select
from .. import FAIR, PUBLISHED
from ..protocols import SHOWN
from .experiment import LARGE
from .recipes import CASTLE
from .scores import FIGURE_7, PAPERS_ROWS, TITLES, measure_of
from .stated import THEIRS
from .tables import compared, largest
from .trial import INJECTED, PARTIAL, REFINED, SHARES

SOURCE_COLOURS = (draw.GREY, draw.BLUE, draw.ORANGE)


def set_up() -> Plot:
    table, matrix, rules = (
        "N rows of\na table",
        "the strength\nof each edge",
        "rules of\ncommon sense",
    )
    graph = "the edges\nabove τ"
    places = {table: (0, 0), CASTLE: (1, 1), matrix: (1, 0), graph: (2, 0), INJECTED: (3, 1)}
    places |= {REFINED: (3, 0), PARTIAL: (3, -1), rules: (2, -1)}
    edges = [(table, CASTLE), (table, matrix), (matrix, graph), (graph, INJECTED)]
    ruled = [(rules, REFINED, "marked"), (rules, PARTIAL, "marked")]
    arms = [CASTLE, INJECTED, PARTIAL, REFINED]
    return diagrams({"The four arms": [*edges, (graph, REFINED), *ruled]}, 1, 2.6, places, arms)


def table_panels(names: Sequence[str]) -> tuple[Figure, dict[str, Axes]]:
    """Return a figure with a panel for each table, two to a row."""
    figure, axes = draw.panels(ceil(len(names) / 2), min(2, len(names)), 2.6)
    for spare in axes.flat[len(names) :]:
        spare.remove()
    return figure, dict(zip(names, axes.flat, strict=False))


def threshold(results: Results) -> Plot:
    """The paper's curves are at its largest N, so a table that stops short of that has none."""
    sizes = largest(results, PUBLISHED).groupby("setting").rows.max().replace(PAPERS_ROWS)
    theirs = FIGURE_7[
        FIGURE_7.dataset.isin([n for n, rows in sizes.items() if rows == THEIRS[n][2]])
    ]
    parts = [theirs.rename(columns={"dataset": "setting"}).assign(source=REPORTED)]
    for protocol, source in SHOWN.items():
        arms = [CASTLE, *SHARES, *([INJECTED, LARGE] if protocol == PUBLISHED else [])]
        trials = largest(results, protocol).loc[lambda own, arms=arms: own.method.isin(arms)]
        means = trials.groupby(["setting", "method"])[["threshold", "edges", "score"]].mean()
        parts.append(means.reset_index().rename(columns={"score": "mean"}).assign(source=source))
    names = list(results.trials.setting.unique())
    table = pd.concat(parts).dropna(subset="mean")
    figure, panels = table_panels(names)
    for name, panel in panels.items():
        for source, colour in zip([REPORTED, *SHOWN.values()], SOURCE_COLOURS, strict=True):
            if len(own := select(table, setting=name, source=source).sort_values("edges")):
                panel.plot(own.edges, own["mean"], "o-", color=colour, markersize=4, label=source)
        panel.set(title=TITLES[name], xlabel="edges kept", ylabel=measure_of(name))
    draw.shared_legend(figure)
    return Plot(figure, table[["setting", "source", "threshold", "edges", "mean"]])


def predictors(results: Results) -> Plot:
    table = draw.ranges(largest(results, FAIR), ["setting", "method"], "score")
    methods, (figure, panels) = compared(results), table_panels([*table.setting.unique()])
    for name, panel in panels.items():
        draw.dots(panel, select(table, setting=name), "method", methods, draw.palette(methods))
        panel.set(title=TITLES[name], ylabel=measure_of(name))
    return Plot(figure, table)


def _allowed(results: Results) -> pd.DataFrame:
    edges = select(results.tables["adult"], method=PARTIAL)
    return edges[["source", "target"]].drop_duplicates().assign(allowed=1)


def rules(results: Results) -> Plot:
    table = _allowed(results)
    names = sorted({*table.source, *table.target})
    matrix = table.pivot(index="source", columns="target", values="allowed")
    figure, ((panel,),) = draw.panels(1, 1, 4.4)
    sns.heatmap(
        matrix.reindex(index=names, columns=names).fillna(0), cmap=["white", draw.BLUE], cbar=False,
        linewidths=0.5, linecolor="0.85", square=True, ax=panel,
    )  # fmt: skip
    panel.set(xlabel="effect", ylabel="cause")
    return Plot(figure, table)


def adults_graph(results: Results, protocol: str) -> Plot:
    """Refined's graph is Injected's, less the edges that break a rule."""
    allowed = _allowed(results)
    edges = select(results.tables["adult"], part=protocol, method=INJECTED)[["source", "target"]]
    edges = edges.merge(allowed, how="left")
    kinds = edges.target.eq("income").map({True: "marked", False: "faint"})
    edges = edges.assign(kind=kinds.where(edges.allowed.notna(), "extra")).drop(columns="allowed")
    figure, ((panel,),) = draw.panels(1, 1, 5)
    draw_edges(panel, edges, circle({*allowed.source, *allowed.target}), ["income"])
    return Plot(figure, edges)
