"""The chapter's figures."""

from math import ceil

import networkx as nx
import pandas as pd
import seaborn as sns

from ...harness.pages import figures as draw
from ...harness.pages.figures import Plot
from ...harness.pages.graphs import as_graph, compared, diagrams, draw_edges, edge_legend
from ...harness.results import Results, select
from ...harness.verdicts import BEST_READING
from ...tasks.queries import NAMES
from .. import PAPER
from ..queries.figures import arrows, places
from .claims import MEASURES
from .experiment import ON_FOUND, answers


def set_up() -> Plot:
    rows, search, found, true = "observed\nrows", "search", "found\ngraph", "true\ngraph"
    asked, control = "fit, and ask\nwhat-if questions", "the same fit\nand questions"
    path = [(rows, search), (search, found), (found, asked), (asked, "compare")]
    edges = [*((*edge, "marked") for edge in path), (true, control), (control, "compare")]
    at = {rows: (0, 1), search: (0.9, 1), found: (1.8, 1), asked: (3, 1), "compare": (4.2, 0.5)}
    return diagrams({"": edges}, height=1.9, places=at | {true: (1.8, 0), control: (3, 0)})


def worst_graphs(results: Results) -> Plot:
    searches = results.select(part=BEST_READING, method=PAPER, status="ok")
    graphs, drawn = searches.groupby("setting", sort=False), []
    # A run whose searches found no edge at all has no such table.
    none = pd.DataFrame(columns=["part", "setting", "seed", "source", "target"])
    edges = results.tables.get("edges", none)
    figure, axes = draw.panels(ceil(graphs.ngroups / 4), 4, 2)
    for panel in axes.flat:
        panel.set_axis_off()
    for panel, (graph, runs) in zip(axes.flat, graphs, strict=False):
        seed = runs.seed[runs.shd.idxmax()]
        found = as_graph(select(edges, part=BEST_READING, setting=graph, seed=seed))
        drawn.append(compared(nx.DiGraph(arrows(graph)), found).assign(graph=graph, seed=seed))
        draw_edges(panel, drawn[-1], places(graph))
        panel.set_title(f"{graph}: {runs.shd.eq(0).sum()} of {len(runs)} exact")
    edge_legend(figure, ["right", "reversed", "extra", "missing"])
    return Plot(figure, pd.concat(drawn))


def queries(results: Results) -> Plot:
    trials = select(answers(results), method=ON_FOUND, status="ok")
    table = trials[["setting", "seed", *MEASURES]].assign(
        found=trials.exact.map({True: "the true graph", False: "a wrong graph"})
    )
    colours = {"the true graph": draw.BLUE, "a wrong graph": draw.ORANGE}
    figure, axes = draw.panels(1, 2, 3.2)
    for panel, measure in zip(axes[0], MEASURES, strict=True):
        sns.stripplot(
            table, x="setting", y=measure, hue="found", hue_order=list(colours), palette=colours,
            order=results.trials.setting.unique(), dodge=True, jitter=False, size=4, alpha=0.6,
            ax=panel,
        )  # fmt: skip
        panel.set(yscale="log", xlabel="graph", ylabel=f"{NAMES[measure]} × 100")
        panel.tick_params("x", rotation=30)
    draw.shared_legend(figure)
    return Plot(figure, table)
