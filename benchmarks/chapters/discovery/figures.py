"""The chapter's figures."""

import pandas as pd
import seaborn as sns

from ...harness.pages import figures as draw
from ...harness.pages.figures import Plot
from ...harness.results import Results, select
from ...tasks.discovery import SCALES
from .. import PAPER
from .claims import TABLE_2

TICKS = [0, 1, 2, 5, 10, 20, 50, 100]


def wrong_edges(results: Results) -> Plot:
    trials = results.trials[results.trials.part != "tuning"]
    table = draw.ranges(trials, ["part", "setting", "method"], "shd")
    figure, axes = draw.panels(2, 1, 2.7, sharex=True, sharey=True)
    for panel, scale in zip(axes[:, 0], SCALES, strict=True):
        own = select(table, part=scale)
        draw.dots(panel, own, "setting", trials.setting, draw.palette(trials.method))
        panel.set(xlabel="graph and nodes", ylabel="SHD", title=f"{scale} columns")
    panel.set_yscale("symlog", linthresh=2)
    panel.set_yticks(TICKS, TICKS)
    panel.set_ylim(-0.2, 1.2 * table.highest.max())
    draw.shared_legend(figure)
    return Plot(figure, table)


def against_published(results: Results) -> Plot:
    raw = results.select(part="raw")
    means = {
        "here": raw.groupby(["setting", "method"]).shd.mean(),
        "published": TABLE_2.set_index(["setting", "method"]).shd_mean,
    }
    table, colours = pd.DataFrame(means).dropna().reset_index(), draw.palette(raw.method)
    figure, ((panel,),) = draw.panels(1, 1, 3.6)
    panel.plot([0, 100], [0, 100], color=draw.GREY, linewidth=0.8)
    sns.scatterplot(table, x="published", y="here", hue="method", palette=colours, s=35, ax=panel)
    panel.set_xscale("symlog", linthresh=2)
    panel.set_yscale("symlog", linthresh=2)
    panel.set(
        xlabel="published mean SHD", ylabel="mean SHD here", xlim=(-0.2, 120), ylim=(-0.2, 120)
    )
    panel.set_xticks(TICKS, TICKS)
    panel.set_yticks(TICKS, TICKS)
    draw.shared_legend(figure)
    return Plot(figure, table)


def weights(results: Results) -> Plot:
    """The heat maps show each setting's median seed, as the paper's do."""
    matrices = results.tables["matrices"]
    seeds = results.select(method=PAPER, part="raw").merge(
        matrices[["setting", "seed"]].drop_duplicates()
    )
    ranked = seeds.sort_values(["shd", "seed"]).groupby("setting").seed
    table = matrices.merge(ranked.agg(lambda own: own.iloc[len(own) // 2]).reset_index())
    views = {"true": ("raw", "true"), "found": ("raw", "found")}
    views["found, standardised"] = ("standardised", "found")
    figure, axes = draw.panels(table.setting.nunique(), 3, 2.7)
    for row, (name, own) in zip(axes, table.groupby("setting"), strict=True):
        for panel, (title, (scale, column)) in zip(row, views.items(), strict=True):
            matrix = select(own, part=scale).pivot(index="source", columns="target", values=column)
            sns.heatmap(
                matrix, vmin=-2, vmax=2, cmap="vlag", cbar=False, square=True, xticklabels=5,
                yticklabels=5, ax=panel,
            )  # fmt: skip
            panel.set_title(f"{name}: {title}")
    figure.colorbar(panel.collections[0], ax=axes, label="weight", shrink=0.6)
    return Plot(figure, table)


def training(results: Results) -> Plot:
    curves = results.tables["curves"]
    curves = curves[curves.setting.str.startswith(("ER2", "SF4"))]
    labels = {"energy": "energy", "weight_mae": "MAE of the weights"}
    figure, axes = draw.panels(1, 2, 3)
    for panel, (measure, label) in zip(axes[0], labels.items(), strict=True):
        sns.lineplot(
            curves, x="step", y=measure, hue="setting", estimator="median", errorbar=("pi", 50),
            ax=panel,
        )  # fmt: skip
        panel.set(xscale="log", yscale="log", ylabel=label)
    draw.shared_legend(figure)
    return Plot(figure, curves)
