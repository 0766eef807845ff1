"""The chapter's figures and its main tables."""

import pandas as pd

from ...harness.pages import figures as draw
from ...harness.pages.figures import Plot
from ...harness.pages.graphs import diagrams
from ...harness.pages.text import REPORTED, spread
from ...harness.results import Results, select
from .. import PAPER
from ..classifiers import LAST, last_and_best
from .claims import PUBLISHED, judged
from .experiment import asked_as_trained
from .recipes import Settings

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
    options = {t.method: t.options for t in Settings.of(results).planned(part="main")}
    rows: dict[tuple[object, object], dict[str, str | None]] = {}
    main, paper = results.select(part="main"), judged(results, "main")
    for (data, method), trials in main.groupby(["setting", "method"], sort=False):
        epochs = f"{options[method].get('epochs', '')}"
        if method != PAPER:
            rows[data, method] = {"epochs": epochs, LAST: spread(trials.error)}
            continue
        for query in QUERIES:
            rows[data, f"{PAPER}, {query}"] = {
                "epochs": epochs,
                **last_and_best(select(paper, setting=data, training=query)),
                REPORTED: "{:g} ± {:g}".format(*PUBLISHED.loc[data, query]),
            }
    return pd.DataFrame(rows).T.rename_axis(["data", "method"]).loc[main.setting.unique()]


def choices(results: Results) -> pd.DataFrame:
    """Return the validation error of each reading, for each way to train and to ask."""
    trials = results.select(part="choices")
    trials = trials.assign(reading=trials.options.str.partition(", training")[0])
    asked = {f"validation_{query}": f"{query} query" for query in QUERIES}
    table = trials.rename(columns={"training": "trained by"}).set_index(["reading", "trained by"])
    return table[list(asked)].rename(columns=asked).map("{:.1f}".format, na_action="ignore")


def training(results: Results) -> Plot:
    curves = select(asked_as_trained(results), part="main")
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
    table = draw.ranges(trials, ["setting", "point", "method"], "last_error")
    figure, axes = draw.panels(trials.setting.nunique(), 1, 2.6)
    for panel, (data, own) in zip(axes.flat, trials.groupby("setting", sort=False), strict=True):
        draw.dots(panel, select(table, setting=data), "point", own.point, draw.palette(own.method))
        panel.set(title=data, ylabel="error at the last epoch, %")
    draw.shared_legend(figure, columns=4)
    return Plot(figure, table)


def best_and_last(results: Results) -> pd.DataFrame:
    """Return the mean validation errors at each setting of the grid that has a score."""
    runs = judged(results, "grid", "again").dropna(subset="last_error")
    names = [f"T = {t.steps}, γ = {t.rate:g}, α = {t.learning_rate:g}" for t in runs.itertuples()]
    runs = runs.assign(point=names, updates=runs.incremental.map({False: "PC", True: "iPC"}))
    runs = runs.rename(columns={f"{name}_validation_error": name for name in ("best", "last")})
    table = runs.groupby(["setting", "training", "point", "updates"])[["best", "last"]].mean()
    table = table.unstack().swaplevel(axis=1).sort_index(axis=1)
    table.columns = table.columns.map(", ".join)
    table = table.rename_axis(["data", "query", "setting"])
    return table.map("{:.1f}".format, na_action="ignore")


def both_queries(results: Results) -> pd.DataFrame:
    """Return the last validation errors of each main graph, when it is asked both queries."""
    curves = select(results.tables["curves"], part="main", method=PAPER)
    last = curves.groupby(
        ["setting", "training", "query", "seed"], sort=False
    ).validation_error.last()
    table = last.groupby(["setting", "training", "query"], sort=False).agg(spread, 1).unstack()
    return table.reindex(columns=QUERIES).add_suffix(" query").rename_axis(["data", "trained by"])
