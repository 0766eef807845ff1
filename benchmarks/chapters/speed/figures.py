"""The chapter's figures."""

import seaborn as sns

from ...harness.pages import figures as draw
from ...harness.pages.figures import Plot
from ...harness.results import Results, select
from .experiment import ratios


def against(results: Results, rival: str) -> Plot:
    table = ratios(results.trials, rival)
    figure, axes = draw.panels(1, 1, 3)
    panel = axes[0, 0]
    sns.stripplot(table, x="ratio", y="setting", hue="products", dodge=True, jitter=False, ax=panel)
    panel.axvline(1, color=draw.GREY, linestyle="--", linewidth=1)
    panel.set(xlabel=f"{rival}'s time over ours", ylabel="network", xlim=(0, None))
    draw.shared_legend(figure)
    return Plot(figure, table)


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
