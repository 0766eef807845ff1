"""The chapter's figures and its main tables."""

import pandas as pd

from ...harness.pages import figures as draw
from ...harness.pages.figures import Plot
from ...harness.pages.graphs import diagrams
from ...harness.pages.text import REPORTED, spread, summary
from ...harness.results import Results, select
from .. import PAPER
from .claims import PUBLISHED, QUERIES, judged, relapsed
from .experiment import asked_as_trained
from .recipes import GRIDS, OPEN_SETTINGS, Settings

# What the page calls each open setting, and its values.
CHOICES: dict[str, tuple[str, dict[object, str]]] = {
    "training": ("trained by", {**QUERIES}),
    "start": ("first values", {"noise": "random", "zeros": "zero"}),
    "incremental": ("learning", {False: "plain PC", True: "iPC"}),
    "rate": ("energy", dict(zip(OPEN_SETTINGS["rate"], ["summed", "averaged"], strict=True))),
    "l2": ("weight decay", {}),
    "learning_rate": ("α", {}),
}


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
    rows: dict[tuple[object, object], dict[str, str]] = {}
    for (data, reading), own in judged(results, *GRIDS).groupby(["setting", "part"], sort=False):
        rows[data, f"{PAPER}, {reading}"] = {
            QUERIES[query]: spread(own[query]) for query in QUERIES
        }
    for data in {data: None for data, _ in rows}:
        rows[data, REPORTED] = {
            asking: "{:g} ± {:g}".format(*PUBLISHED.loc[data, query])
            for query, asking in QUERIES.items()
        }
    for (data, method), own in results.select(part="main").groupby(
        ["setting", "method"], sort=False
    ):
        column = "intervening" if "queries" in options[method] else "forward pass"
        rows[data, method] = {column: spread(own.error)}
    table = pd.DataFrame(rows).T.rename_axis(["data", "method"])
    return table.loc[table.index.unique("data")]


def training(results: Results) -> Plot:
    curves = asked_as_trained(results).loc[lambda own: own.part.isin(GRIDS)]
    table = draw.ranges(curves, ["setting", "part", "epoch"], "validation_error")
    figure, axes = draw.panels(1, table.setting.nunique(), 2.8)
    for panel, (data, own) in zip(axes.flat, table.groupby("setting", sort=False), strict=True):
        draw.curves(panel, own, "epoch", draw.palette(GRIDS), by="part", marker=".")
        panel.set(title=data, xlabel="epoch", ylabel="validation error, %")
    draw.shared_legend(figure)
    return Plot(figure, table)


def learnings(runs: pd.DataFrame) -> pd.DataFrame:
    runs = runs.assign(
        recipe=runs.part.str.partition(",")[0],
        data=runs.setting,
        learning=runs.incremental.map(CHOICES["incremental"][1]),
        relapse=runs["last"] - runs.best,
    ).sort_values(["recipe", "data", "incremental"], ascending=[True, False, True])
    measures = {"interventional": ("test error", 2), "relapse": ("relapse", 2)}
    return summary(runs, ["recipe", "data", "learning"], measures)


def on_grid(results: Results) -> pd.DataFrame:
    runs = judged(results, *GRIDS.values())
    return runs.assign(
        recipe=runs.part.map({grid: reading for reading, grid in GRIDS.items()}),
        learning=runs.incremental.map(CHOICES["incremental"][1]),
        point=[
            f"T = {t.steps}, γ = {t.rate:g}, α = {t.learning_rate:g}" for t in runs.itertuples()
        ],
    )


def grid(results: Results) -> Plot:
    runs = on_grid(results)
    runs = runs.assign(method=runs.recipe + ", " + runs.learning)
    runs = runs.assign(point=runs.point.str.replace(", ", "\n"))
    table = draw.ranges(runs, ["setting", "point", "method"], "interventional")
    figure, axes = draw.panels(runs.setting.nunique(), 1, 2.6)
    for panel, (data, own) in zip(axes.flat, runs.groupby("setting", sort=False), strict=True):
        draw.dots(panel, select(table, setting=data), "point", own.point, draw.palette(own.method))
        panel.set(title=data, ylabel="test error, %")
    draw.shared_legend(figure, columns=4)
    return Plot(figure, table)


def each_run(runs: pd.DataFrame, labels: list[str]) -> pd.DataFrame:
    table = runs.set_index(labels)[[*QUERIES, "best", "last"]].rename(columns=QUERIES)
    return table.map("{:.1f}".format, na_action="ignore")


def explored(results: Results, part: str) -> pd.DataFrame:
    """Return the runs of a part that have ended, with their settings as the page names them."""
    runs = judged(results, part, scored_on="validation").dropna(subset="last")
    decays = {t.label: t.options.get("l2", 0) for t in Settings.of(results).planned(part=part)}
    runs = runs.assign(l2=runs.options.map(decays))
    named = {
        title: runs[name].map(lambda value, words=words: words.get(value, value))
        for name, (title, words) in CHOICES.items()
    }
    sentence = "trained by {}, {} start, {}, {} energy, decay {:g}, α = {:g}"
    readings = [sentence.format(*values) for values in zip(*named.values(), strict=True)]
    return runs.assign(**named, data=runs.setting, reading=readings, converged=relapsed(runs).eq(0))
