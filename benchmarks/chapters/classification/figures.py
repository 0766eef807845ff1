"""The chapter's figures and its main tables."""

import pandas as pd

from ...harness.pages import figures as draw
from ...harness.pages.figures import Plot
from ...harness.pages.graphs import diagrams
from ...harness.pages.text import REPORTED, spread
from ...harness.results import Results, select
from ...tasks.images import RUN
from .. import PAPER
from .claims import PUBLISHED, judged
from .experiment import GRID

QUERIES = ["interventional", "conditional"]


def set_up() -> Plot:
    inner = [("image", "hidden"), ("image", "label"), ("hidden", "label"), ("label", "hidden")]
    into_image = [("hidden", "image"), ("label", "image")]
    return diagrams(
        {
            "A conditional query": inner + into_image,
            "An interventional query": inner + [(*edge, "cut") for edge in into_image],
        },
        height=2.6,
        places={"image": (0, 0), "hidden": (1, 1), "label": (1, -1)},
        filled=["image"],
    )


def errors(results: Results) -> pd.DataFrame:
    methods, rows = results.settings["parts"]["main"]["methods"], {}
    for (data, method), trials in results.select(part="main").groupby(
        ["setting", "method"], sort=False
    ):
        epochs = f"{methods[method].get('options', {}).get('epochs', '')}"
        if method != PAPER:
            rows[data, method] = {"epochs": epochs, "ours": spread(trials.error)}
            continue
        for query in QUERIES:
            rows[data, f"{PAPER}, {query}"] = {
                "epochs": epochs,
                "ours": spread(select(trials, training=query).error),
                REPORTED: "{:g} ± {:g}".format(*PUBLISHED.loc[data, query]),
            }
    table = pd.DataFrame(rows).T.rename_axis(["data", "method"])
    return table.loc[results.select(part="main").setting.unique()].rename(columns={"ours": "here"})


def choices(results: Results) -> pd.DataFrame:
    """Return the validation error of each reading, for each way to train and to ask."""
    trials = results.select(part="choices")
    trials = trials.assign(reading=trials.options.str.partition(", training")[0])
    asked = {f"validation_{query}": f"{query} query" for query in QUERIES}
    table = trials.rename(columns={"training": "trained by"}).set_index(["reading", "trained by"])
    return table[list(asked)].rename(columns=asked).map("{:.1f}".format, na_action="ignore")


def _asked_as_trained(results: Results, part: str) -> pd.DataFrame:
    curves = select(results.tables["curves"], part=part, method=PAPER)
    return curves[curves.training == curves["query"]]


def training(results: Results) -> Plot:
    curves = _asked_as_trained(results, "main")
    table = draw.ranges(curves, ["setting", "training", "epoch"], "validation_error")
    figure, axes = draw.panels(1, table.setting.nunique(), 2.8)
    for panel, (data, own) in zip(axes.flat, table.groupby("setting", sort=False), strict=True):
        draw.curves(panel, own, "epoch", draw.palette(QUERIES), by="training", marker=".")
        panel.set(title=data, xlabel="epoch", ylabel="validation error, %")
    draw.shared_legend(figure)
    return Plot(figure, table)


def grid(results: Results) -> Plot:
    trials = judged(results, "grid")
    names = [f"T = {t.steps}\nγ = {t.rate:g}\nα = {t.learning_rate:g}" for t in trials.itertuples()]
    updates = trials.incremental.map({False: ", PC", True: ", iPC"})
    trials = trials.assign(method=trials.training + updates, point=names)
    table = draw.ranges(trials, ["setting", "point", "method"], "error")
    figure, axes = draw.panels(trials.setting.nunique(), 1, 2.6)
    for panel, (data, own) in zip(axes.flat, trials.groupby("setting", sort=False), strict=True):
        draw.dots(panel, select(table, setting=data), "point", own.point, draw.palette(own.method))
        panel.set(title=data, ylabel="test error, %")
    draw.shared_legend(figure, columns=4)
    return Plot(figure, table)


def scored_grid(results: Results) -> pd.DataFrame:
    """Return the grid's runs that have a score, with their `best` and `last` validation errors."""
    errors = _asked_as_trained(results, "grid").groupby(RUN).validation_error
    return judged(results, "grid").join(errors.agg(best="min", last="last"), on=RUN, how="inner")


def best_and_last(results: Results) -> pd.DataFrame:
    trials = scored_grid(results)
    names = [f"T = {t.steps}, γ = {t.rate:g}, α = {t.learning_rate:g}" for t in trials.itertuples()]
    trials = trials.assign(point=names, updates=trials.incremental.map({False: "PC", True: "iPC"}))
    table = trials.groupby(["setting", "training", "point", "updates"])[["best", "last"]].mean()
    table = table.unstack().swaplevel(axis=1).sort_index(axis=1)
    table.columns = table.columns.map(", ".join)
    table = table.rename_axis(["data", "query", "setting"])
    return table.map("{:.1f}".format, na_action="ignore")


def repeated(results: Results) -> pd.DataFrame:
    """Return each seed's test errors at the sampled setting that was run again."""
    again, point = judged(results, "again"), ["setting", *GRID[1:]]
    first = judged(results, "grid").merge(again[point].drop_duplicates())
    table = pd.concat([first, again]).pivot(index="seed", columns="training", values="error")
    return table[QUERIES].rename_axis(columns=None).map("{:.2f}".format, na_action="ignore")
