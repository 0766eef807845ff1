"""The chapter's figures."""

import pandas as pd
import seaborn as sns

from ...harness.pages import figures as draw
from ...harness.pages.figures import Plot
from ...harness.results import Results, select
from .. import FAIR, PUBLISHED
from .claims import ARMS, comparable
from .experiment import BASELINE

NAMES = {
    "samples": "rows for each node, s",
    "nodes": "nodes, |V|",
    "degree": "edges for each node, e",
    "known": "share of edges known",
    "noise": "share of noise columns",
    "size": "network",
    "link": "link",
}
MEASURES = {"recall": "recall", "precision": "precision", "mse": "target's MSE"}


def along(results: Results, axis: str) -> pd.DataFrame:
    return pd.concat(comparable(results, protocol, axis).trials for protocol in (PUBLISHED, FAIR))


def boxes(results: Results, axis: str) -> Plot:
    table = along(results, axis)
    figure, axes = draw.panels(2, 3, 2.2, sharey="col")
    for row, (protocol, trials) in zip(axes, table.groupby("part"), strict=True):
        for panel, (measure, title) in zip(row, MEASURES.items(), strict=True):
            sns.boxplot(
                trials, x=axis, y=measure, hue="method", hue_order=ARMS, ax=panel, whis=(0, 100),
                linewidth=0.8, gap=0.15, fill=False,
            )  # fmt: skip
            panel.set(title=protocol, xlabel=NAMES[axis], ylabel=title)
        if protocol == PUBLISHED and axis in ("samples", "known"):
            line = select(trials, method=BASELINE).groupby(axis).rebased.mean()
            row[0].plot(line.to_numpy(), "_", color="k", markersize=16, label="re-based CASTLE+")
    draw.shared_legend(figure)
    return Plot(figure, table)
