"""The chapter's figures."""

import seaborn as sns

from ...harness.pages import figures as draw
from ...harness.pages.figures import Plot
from ...harness.results import Results, select


def epochs(results: Results) -> Plot:
    timed = results.select(part="speed", status="ok")
    networks, colours = timed.groupby("setting", sort=False), draw.palette(timed.method)
    figure, axes = draw.panels(len(networks), 1, 1.7)
    for panel, (name, turns) in zip(axes[:, 0], networks, strict=True):
        sns.barplot(
            turns, x="epoch_seconds", y="method", hue="method", palette=colours, estimator="median",
            errorbar=("pi", 100), ax=panel,
        )  # fmt: skip
        panel.set(title=name, xlabel="seconds for an epoch", ylabel="engine")
    return Plot(figure, timed)


def search(results: Results) -> Plot:
    table = results.select(part="search").query("setting in ['nodes', 'rows']")
    figure, axes = draw.panels(1, 2, 2.8)
    for panel, axis in zip(axes.flat, ("nodes", "rows"), strict=True):
        sns.lineplot(
            select(table, setting=axis), x=axis, y="seconds", hue="method", marker="o", ax=panel,
            errorbar=("pi", 100),
        )  # fmt: skip
        panel.set(xscale="log", yscale="log")
    draw.shared_legend(figure)
    return Plot(figure, table)
