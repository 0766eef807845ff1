"""The chapter's figures."""

import networkx as nx
import pandas as pd

from ...harness.pages import figures as draw
from ...harness.pages.figures import Plot
from ...harness.pages.graphs import as_graph, circle, compared, draw_edges, edge_legend
from ...harness.results import Results, select
from .recipes import SACHS, TIERS

ARROW = ["setting", "source", "target"]


def set_up() -> Plot:
    """The three kinds of knowledge that real data come with."""
    graphs = {
        "Tiers: earlier on the left": [
            ("age", "weight", "guessed forwards"),
            ("illness", "weight", "guessed backwards"),
        ],
        "A pair with a known cause": [("altitude", "temperature", "guessed forwards")],
        "Experiments on cells": [("reagent", "Mek", "arrow"), ("Mek", "Erk", "guessed forwards")],
    }
    orders = ["age", "weight", "illness"], ["altitude", "temperature"], ["reagent", "Mek", "Erk"]
    rows = [(title, *edge) for title, edges in graphs.items() for edge in edges]
    table = pd.DataFrame(rows, columns=["panel", "source", "target", "kind"])
    figure, (axes,) = draw.panels(1, len(graphs), 1.3)
    for panel, title, order in zip(axes, graphs, orders, strict=True):
        draw_edges(panel, select(table, panel=title), {n: (x, 0) for x, n in enumerate(order)})
        panel.set_title(title)
    edge_legend(figure, ["guessed forwards", "guessed backwards"])
    return Plot(figure, table)


def arrows_by_table(results: Results) -> Plot:
    table = results.select(part=TIERS, status="ok")
    table = table.assign(undirected=table.judged - table.forwards - table.backwards)
    kinds = {"forwards": draw.GREEN, "backwards": draw.ORANGE, "undirected": (0.8, 0.8, 0.8)}
    figure, axes = draw.panels(1, table.setting.nunique(), 2.6, sharex=True, sharey=True)
    for panel, (name, own) in zip(axes.flat, table.groupby("setting", sort=False), strict=True):
        left = 0 * own.judged
        for kind, colour in kinds.items():
            panel.barh(own.method, own[kind], left=left, color=colour, label=kind)
            left = left + own[kind]
        panel.set(title=name.split("-")[0], xlabel="edges")
        panel.grid(False, axis="y")
    axes[0, 0].invert_yaxis()
    draw.shared_legend(figure)
    return Plot(figure, table[["setting", "method", *kinds]])


def between_tiers(results: Results) -> pd.DataFrame:
    """Return our edges whose ends are in different tiers, each with its `kind`."""
    known, edges = (
        set(select(results.tables[name], part=TIERS)[ARROW].itertuples(index=False, name=None))
        for name in ("known", "edges")
    )
    rows = []
    for table, earlier, later in sorted(known):
        forwards, backwards = (table, earlier, later) in edges, (table, later, earlier) in edges
        if forwards:
            rows.append((table, earlier, later, "undirected" if backwards else "guessed forwards"))
        elif backwards:
            rows.append((table, later, earlier, "guessed backwards"))
    return pd.DataFrame(rows, columns=["table", "source", "target", "kind"])


def worst_table(results: Results) -> Plot:
    """Our edges between tiers, in the table where most of them run backwards."""
    edges = between_tiers(results)
    name = edges.kind.eq("guessed backwards").groupby(edges.table).sum().idxmax()
    edges, order = (
        select(edges, table=name),
        as_graph(select(results.tables["known"], setting=name)),
    )
    places = {
        column: (x, (len(tier) - 1) / 2 - y)
        for x, tier in enumerate(nx.topological_generations(order))
        for y, column in enumerate(tier)
    }
    figure, ((panel,),) = draw.panels(1, 1, 3.2)
    draw_edges(panel, edges, places)
    panel.set_title(name)
    edge_legend(figure, ["guessed forwards", "guessed backwards", "undirected"])
    return Plot(figure, edges)


def sachs_graph(results: Results) -> Plot:
    known, found = (as_graph(select(results.tables[n], part=SACHS)) for n in ("known", "edges"))
    figure, ((panel,),) = draw.panels(1, 1, 3.6)
    draw_edges(panel, edges := compared(known, found), circle(known))
    edge_legend(figure)
    return Plot(figure, edges)
