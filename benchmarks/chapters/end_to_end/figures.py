"""The chapter's figures."""

import networkx as nx
import pandas as pd
import seaborn as sns

from ...datasets.scms import EDGES
from ...harness.pages import figures as draw
from ...harness.pages.figures import Plot
from ...harness.pages.graphs import as_graph, draw_against, edge_legend
from ...harness.results import Results, select
from ...tasks.queries import NAMES
from .experiment import ON_FOUND, ON_TRUE


def worst_graphs(results: Results) -> Plot:
    graphs, shown = results.select(part="structure").groupby("setting", sort=False), []
    figure, axes = draw.panels(2, 4, 2.2)
    for panel in axes.flat:
        panel.set_axis_off()
    for panel, (graph, runs) in zip(axes.flat, graphs, strict=False):
        shown.append(
            select(results.tables["edges"], setting=graph, seed=runs.seed[runs.shd.idxmax()])
        )
        truth = nx.DiGraph((f"X{parent}", f"X{child}") for parent, child in EDGES[graph])
        draw_against(panel, truth, as_graph(shown[-1]))
        panel.set_title(f"{graph}: {runs.shd.eq(0).sum()} of {len(runs)} exact")
    edge_legend(figure, ["right", "reversed", "extra", "missing"])
    return Plot(figure, pd.concat(shown))


def queries(results: Results) -> Plot:
    measures, colours = ["do_mmd", "cf_mse"], draw.palette([ON_FOUND, ON_TRUE])
    table = results.select(part="queries")[["method", "setting", "seed", *measures]]
    figure, axes = draw.panels(1, 2, 3.2)
    for panel, measure in zip(axes[0], measures, strict=True):
        sns.stripplot(
            table, x="setting", y=measure, hue="method", hue_order=list(colours), palette=colours,
            dodge=True, jitter=False, size=4, alpha=0.6, ax=panel,
        )  # fmt: skip
        panel.set(yscale="log", xlabel="graph", ylabel=f"{NAMES[measure]} × 100")
        panel.tick_params("x", rotation=30)
    draw.shared_legend(figure)
    return Plot(figure, table)
