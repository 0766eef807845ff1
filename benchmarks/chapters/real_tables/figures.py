"""The chapter's figures."""

import pandas as pd

from ...harness.pages import figures as draw
from ...harness.pages.figures import Plot
from ...harness.pages.graphs import as_graph, draw_against, edge_legend
from ...harness.results import Results, select
from .experiment import SACHS, TIERS

ARROW = ["setting", "source", "target"]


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


def backward_arrows(results: Results) -> pd.DataFrame:
    """Return our arrows that run against the tiers."""
    known, edges = (
        set(select(results.tables[name], part=TIERS)[ARROW].itertuples(index=False, name=None))
        for name in ("known", "edges")
    )
    against = [(t, a, b) for t, a, b in edges if (t, b, a) in known and (t, b, a) not in edges]
    return pd.DataFrame(sorted(against), columns=["table", "source", "target"])


def sachs_graph(results: Results) -> Plot:
    known, edges = (select(results.tables[name], part=SACHS) for name in ("known", "edges"))
    figure, axes = draw.panels(1, 1, 3.6)
    draw_against(axes[0, 0], as_graph(known), as_graph(edges))
    edge_legend(figure)
    return Plot(figure, edges)
