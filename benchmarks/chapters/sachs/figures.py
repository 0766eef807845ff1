"""The chapter's figures."""

from math import ceil

import networkx as nx
import pandas as pd

from ...harness.pages import figures as draw
from ...harness.pages.figures import Plot
from ...harness.pages.graphs import as_graph, circle, compared, diagrams, draw_edges, edge_legend
from ...harness.results import Results, select


def consensus_of(results: Results) -> nx.DiGraph:
    return as_graph(results.tables["consensus"])


def consensus(results: Results) -> Plot:
    graph = consensus_of(results)
    return diagrams({"The consensus graph": graph.edges}, height=3.4, places=circle(graph))


def graphs(results: Results, sample: str, scale: str) -> Plot:
    trials = results.select(setting=sample, part=scale, seed=0)
    # A run whose methods found no edge at all has no such table.
    none = pd.DataFrame(columns=["part", "method", "setting", "source", "target"])
    edges = select(results.tables.get("edges", none), setting=sample, part=scale)
    truth, drawn = consensus_of(results), []
    figure, axes = draw.panels(ceil(len(trials) / 3), 3, 3)
    for panel in axes.flat:
        panel.set_axis_off()
    for panel, trial in zip(axes.flat, trials.itertuples(), strict=False):
        if ended := trial.status == "ok":
            own = compared(truth, as_graph(select(edges, method=trial.method)))
            draw_edges(panel, own, circle(truth), size=8)
            drawn.append(own.assign(method=trial.method, shd=trial.shd))
        panel.set_title(f"{trial.method}: {f'SHD {trial.shd:.0f}' if ended else trial.status}")
    edge_legend(figure)
    return Plot(figure, pd.concat(drawn) if drawn else None)
