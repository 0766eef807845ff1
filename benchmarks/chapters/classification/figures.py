"""The chapter's figures."""

import pandas as pd
import seaborn as sns

from ...harness.pages import figures as draw
from ...harness.pages.figures import Plot
from ...harness.results import Results, select
from .. import PAPER
from .claims import grid_trials


def training(results: Results) -> Plot:
    curves = select(results.tables["curves"], part="main", method=PAPER)
    figure, axes = draw.panels(1, curves.setting.nunique(), 2.8)
    for panel, (data, own) in zip(axes.flat, curves.groupby("setting", sort=False), strict=True):
        own = own.assign(trained="trained " + own.training, asked="asked " + own["query"])
        sns.lineplot(
            own, x="epoch", y="validation_error", hue="trained", style="asked", marker="o",
            errorbar=("pi", 100), ax=panel,
        )  # fmt: skip
        panel.set(title=data, ylabel="validation error, %")
    draw.shared_legend(figure)
    return Plot(figure, curves)


def widest_grid(results: Results) -> pd.DataFrame:
    """Return the part that ran the most of the grid, with a name for each `point`."""
    trials = grid_trials(results)
    trials = select(trials, part=trials.part.iloc[-1])
    names = [f"T = {t.steps}\nγ = {t.rate:g}\nα = {t.learning_rate:g}" for t in trials.itertuples()]
    return trials.assign(method=trials.incremental.map({False: "PC", True: "iPC"}), point=names)


def grid(results: Results) -> Plot:
    trials = widest_grid(results)
    table = draw.ranges(trials, ["setting", "training", "point", "method"], "error")
    groups = table.groupby(["setting", "training"], sort=False)
    figure, axes = draw.panels(len(groups), 1, 2.3)
    for panel, (names, own) in zip(axes.flat, groups, strict=True):
        draw.dots(panel, own, "point", trials.point, draw.palette(["PC", "iPC"]))
        panel.set(
            title=", ".join(names), xlabel="steps, rate and learning rate", ylabel="test error, %"
        )
    draw.shared_legend(figure)
    return Plot(figure, table)
