"""The chapter's figures."""

import pandas as pd
import seaborn as sns

from ...harness.pages import figures as draw
from ...harness.pages.figures import Plot
from ...harness.results import Results
from .experiment import IHDP, LALONDE, NO_CHANGE


def lalonde(results: Results) -> Plot:
    table, colours = results.select(part=LALONDE), draw.palette(results.trials.method)
    groups = table.groupby("setting", sort=False)
    figure, axes = draw.panels(1, len(groups), 2.7, sharey=True)
    for panel, (name, own) in zip(axes.flat, groups, strict=True):
        for row in own.itertuples():
            half = 0 if pd.isna(row.high) else (row.high - row.estimate) / 1000
            panel.errorbar(
                row.estimate / 1000, row.method, None, half, "o", color=colours[row.method]
            )
        panel.axvline(own.truth.mean() / 1000, color=draw.GREY, linestyle="dashed")
        panel.set(title=f"{name} controls", xlabel="effect, thousands of dollars")
    axes[0, 0].set(ylabel="method")
    axes[0, 0].invert_yaxis()
    return Plot(figure, table)


def ihdp(results: Results) -> Plot:
    table, colours = results.select(part=IHDP), draw.palette(results.trials.method)
    figure, axes = draw.panels(1, 2, 2.8, sharey=True)
    titles = {"effect_error": "error", "pehe": "PEHE"}
    for panel, (measure, title) in zip(axes.flat, titles.items(), strict=True):
        sns.stripplot(
            table, x=measure, y="method", hue="method", palette=colours, jitter=0, ax=panel
        )
        panel.set(xscale="log", xlabel=title)
    return Plot(figure, table)


def tunnel(results: Results) -> Plot:
    changes = results.tables["tunnel"].loc[lambda table: table.method != NO_CHANGE]
    colours = draw.palette(results.trials.method)
    figure, ((panel,),) = draw.panels(1, 1, 3.6)
    panel.axline((0, 0), slope=1, color=draw.GREY, linewidth=0.8)
    sns.scatterplot(changes, x="measured", y="predicted", hue="method", palette=colours, ax=panel)
    panel.set(xlabel="measured change, deviations", ylabel="predicted change, deviations")
    draw.shared_legend(figure)
    return Plot(figure, changes)
