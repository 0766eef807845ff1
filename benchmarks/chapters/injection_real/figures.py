"""The chapter's figures."""

import networkx as nx
import seaborn as sns

from ...harness.pages import figures as draw
from ...harness.pages.figures import Plot
from ...harness.pages.graphs import as_graph, draw_within
from ...harness.results import Results, select
from .. import FAIR, PUBLISHED
from .experiment import CASTLE, INJECTED, PARTIAL, REFINED
from .tables import largest, measure_of, scored


def threshold(results: Results) -> Plot:
    curves = scored(results.tables["curves"])
    curves["tau"] = curves.groupby(["part", "setting", "share"]).threshold.transform("mean")
    names = curves.setting.unique()
    figure, axes = draw.panels(2, len(names), 2.4)
    for row, protocol in zip(axes, (PUBLISHED, FAIR), strict=True):
        for panel, name in zip(row, names, strict=True):
            curve = select(curves, part=protocol, setting=name)
            castle = scored(select(largest(results), part=protocol, setting=name, method=CASTLE))
            sns.lineplot(
                curve,
                x="tau",
                y="score",
                marker="o",
                errorbar=("pi", 100),
                label=INJECTED,
                ax=panel,
            )
            panel.axhline(castle.score.mean(), color=draw.GREY, linestyle="dashed", label=CASTLE)
            panel.set(title=f"{name}\n{protocol}", xlabel="τ", ylabel=measure_of(castle))
    draw.shared_legend(figure)
    return Plot(figure, curves)


def allowed(results: Results) -> nx.DiGraph:
    return as_graph(select(results.tables["adult"], method=PARTIAL))


def rules(results: Results) -> Plot:
    graph = allowed(results)
    figure, ((panel,),) = draw.panels(1, 1, 4.2)
    sns.heatmap(
        nx.to_pandas_adjacency(graph, sorted(graph)), cmap=["white", draw.BLUE], cbar=False,
        linewidths=0.5, linecolor="0.85", square=True, ax=panel,
    )  # fmt: skip
    panel.set(xlabel="effect", ylabel="cause")
    return Plot(figure, nx.to_pandas_edgelist(graph))


def adults_graphs(results: Results, protocol: str) -> Plot:
    edges = select(results.tables["adult"], part=protocol).loc[lambda own: own.method != PARTIAL]
    figure, axes = draw.panels(1, 2, 4.2)
    for panel, arm in zip(axes.flat, (INJECTED, REFINED), strict=True):
        own = select(edges, method=arm)
        draw_within(panel, allowed(results), as_graph(own), "income")
        panel.set_title(f"{arm}, {protocol}: {len(own)} edges")
    return Plot(figure, edges)
