"""The chapter's figures."""

from itertools import permutations

import pandas as pd
import seaborn as sns

from ...harness.pages import figures as draw
from ...harness.pages.figures import Plot
from ...harness.pages.graphs import diagrams, edge_legend
from ...harness.pages.text import REPORTED
from ...harness.results import Results, select
from ...tasks.discovery import SCALES
from .. import PAPER
from .claims import reported
from .experiment import judged, pictured
from .recipes import Settings

TICKS = [0, 1, 2, 5, 10, 20, 50, 100, 200, 500, 1000]


def set_up() -> Plot:
    found = [("A", "B", "right"), ("A", "C", "right"), ("D", "B", "reversed")]
    plot = diagrams(
        {
            "A hidden graph makes the table": [("A", "B"), ("A", "C"), ("B", "D"), ("C", "D")],
            "The search may use every edge": [(*e, "faint") for e in permutations("ABCD", 2)],
            "The strong edges are scored": [*found, ("C", "D", "missing"), ("C", "B", "extra")],
        },
        height=2.4,
        places={"A": (0, 1), "B": (-1, 0), "C": (1, 0), "D": (0, -1)},
    )
    edge_legend(plot.figure, ["right", "reversed", "extra", "missing"])
    return plot


def wrong_edges(results: Results) -> Plot:
    trials = results.trials[results.trials.part.isin(SCALES)]
    table = draw.ranges(trials, ["part", "setting", "method"], "shd")
    figure, axes = draw.panels(2, 1, 2.7, sharex=True, sharey=True)
    for panel, scale in zip(axes[:, 0], SCALES, strict=True):
        own = select(table, part=scale)
        draw.dots(panel, own, "setting", trials.setting, draw.palette(trials.method))
        panel.set(xlabel="graph and nodes", ylabel="SHD", title=f"{scale} columns")
    panel.set_yscale("symlog", linthresh=2)
    panel.set_yticks(TICKS, TICKS)
    panel.set_ylim(-0.2, 1.2 * max(1, table.highest.max()))
    draw.shared_legend(figure)
    return Plot(figure, table)


def against_reported(results: Results) -> Plot:
    trials = judged(results)
    means = {
        "ours": trials.groupby(["setting", "method"]).shd.mean(),
        "reported": reported(results).set_index(["setting", "method"]).shd_mean,
    }
    table, colours = pd.DataFrame(means).dropna().reset_index(), draw.palette(trials.method)
    figure, ((panel,),) = draw.panels(1, 1, 3.6)
    sns.scatterplot(table, x="reported", y="ours", hue="method", palette=colours, s=35, ax=panel)
    panel.set_xscale("symlog", linthresh=2)
    panel.set_yscale("symlog", linthresh=2)
    panel.axline((0, 0), (100, 100), color=draw.GREY, linewidth=0.8)
    panel.set(xlabel=f"mean SHD that {REPORTED}", ylabel="our mean SHD")
    panel.set_xticks(TICKS, TICKS)
    panel.set_yticks(TICKS, TICKS)
    panel.set(xlim=(-0.2, 120), ylim=(-0.2, 120))
    draw.shared_legend(figure)
    return Plot(figure, table)


def with_weights(results: Results) -> pd.DataFrame:
    """Return each setting and seed whose weights were kept in both units."""
    kept = results.tables.get("matrices", pd.DataFrame(columns=["setting", "seed", "part"]))
    units = kept.groupby(["setting", "seed"]).part.nunique()
    return units[units == len(SCALES)].index.to_frame(index=False)


def weights(results: Results) -> Plot:
    """The heat maps show each setting's median seed, as the paper's do."""
    matrices = results.tables["matrices"]
    seeds = results.select(method=PAPER, part="raw").merge(with_weights(results))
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
    return Plot(figure, table.drop(columns="method"))


def training(results: Results) -> Plot:
    curves = select(results.tables["curves"], part="raw")
    curves = curves[
        curves.setting.str.startswith(tuple(f"{g}-" for g in pictured(Settings.of(results))))
    ]
    labels = {"energy": "energy", "weight_mae": "MAE of the weights"}
    table = pd.concat(
        draw.quartiles(curves, ["setting", "step"], name).assign(measure=name) for name in labels
    ).drop(columns=["lowest", "highest"])
    figure, axes = draw.panels(1, 2, 3)
    for panel, (measure, label) in zip(axes[0], labels.items(), strict=True):
        own = select(table, measure=measure)
        draw.curves(panel, own, "step", draw.palette(curves.setting), by="setting")
        panel.set(xscale="log", yscale="log", xlabel="update", ylabel=label)
    draw.shared_legend(figure)
    return Plot(figure, table)
