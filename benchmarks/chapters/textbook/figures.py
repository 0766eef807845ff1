"""The chapter's figures, and its table of coverage."""

import pandas as pd
import seaborn as sns

from ...harness.pages import figures as draw
from ...harness.pages.figures import Plot
from ...harness.pages.graphs import diagrams
from ...harness.results import Results
from .. import OURS
from .recipes import BY_ROW, COVERAGE, STUDIES

UNITS = {
    "NHEFS": "kg gained",
    "NHEFS: death": "risk ratio of death",
    "Card": "log wage for a year",
    "Darfur": "index of peace",
    "Thornton": "chance of collecting",
}
# Of 400 intervals that cover with a chance of 95%, this many do, 19 times in 20.
BAND = (0.9275, 0.97)


def set_up() -> Plot:
    """Each study's graph, with its covariates as one node."""
    graphs: dict[str, list[tuple]] = {
        "NHEFS": [("habits", "quitting"), ("habits", "weight"), ("quitting", "weight", "marked")],
        "Card": [
            ("near a college", "schooling"),
            ("ability (hidden)", "schooling", "faint"),
            ("ability (hidden)", "wage", "faint"),
            ("schooling", "wage", "marked"),
        ],
        "Darfur": [("village", "harm"), ("village", "attitude"), ("harm", "attitude", "marked")],
        "Thornton": [("payment", "collects the result", "marked")],
    }
    places: dict[str, tuple[float, float]] = dict.fromkeys(
        ["quitting", "schooling", "harm", "payment"], (0, 0)
    )
    places |= dict.fromkeys(["weight", "wage", "attitude", "collects the result"], (2, 0))
    places |= {"habits": (1, 1), "village": (1, 1), "ability (hidden)": (1.3, 1)}
    return diagrams(graphs, 2, 1.4, places | {"near a college": (0, 1)})


def study_of(setting: str) -> str:
    return setting.partition(":")[0]


def studies(results: Results) -> Plot:
    """Of each study, draw the first variant that has an estimate."""
    table = results.select(part=STUDIES).dropna(subset="estimate")
    first = table.setting.groupby(table.setting.map(study_of)).transform("first")
    table = table[table.setting == first][["setting", "method", "estimate", "low", "high", "truth"]]
    colours, groups = draw.palette(results.trials.method), table.groupby("setting", sort=False)
    figure, axes = draw.panels(1, len(groups), 2.2, sharey=True)
    for panel, (name, own) in zip(axes.flat, groups, strict=True):
        for row in own.itertuples():
            panel.plot([row.low, row.high], [row.method] * 2, color=colours[row.method])
            panel.plot(row.estimate, row.method, "o", color=colours[row.method])
        panel.axvline(own.truth.mean(), color=draw.GREY, linestyle="dashed")
        panel.set(title=name.removesuffix(": names"), xlabel=UNITS.get(name, UNITS[study_of(name)]))
    axes[0, 0].set(ylabel="method")
    axes[0, 0].margins(y=0.15)
    axes[0, 0].invert_yaxis()
    return Plot(figure, table)


def estimates(trials: pd.DataFrame) -> pd.Series:
    """Return each trial's estimate with its interval, or why it has none."""

    def cell(row: pd.Series) -> str:
        if pd.isna(row.estimate):
            return "refused" if row.status == "ok" else row.status
        return f"{row.estimate:#.3g} ({row.low:#.3g} to {row.high:#.3g})"

    return trials.apply(cell, axis=1)


def studies_table(results: Results) -> pd.DataFrame:
    trials = results.select(part=STUDIES).rename(columns={"setting": "study"})
    cells = estimates(trials).groupby([trials.study, trials.method], sort=False).first()
    truth = trials.groupby("study").truth.first().map("{:g}".format, na_action="ignore")
    return cells.unstack(sort=False).assign(textbook=truth)


def coverage_table(results: Results) -> pd.DataFrame:
    """Return one row for each design and method.

    `covered` is a share of the studies that were answered. `width` is the mean over bounded
    intervals. `ratio` compares it on the studies that both ran.
    """
    trials = results.select(part=COVERAGE, status="ok")
    refused = trials.estimate.isna()
    trials = trials.assign(
        error=trials.estimate - trials.truth,
        refused=refused,
        unbounded=trials.width.isna() & ~refused,
    )
    table = trials.groupby(["setting", "method"], sort=False).agg(
        studies=("covered", "size"),
        refused=("refused", "sum"),
        covered=("covered", "mean"),
        width=("width", "mean"),
        unbounded=("unbounded", "mean"),
        bias=("error", "median"),
    )
    table = table.reset_index()
    ours = trials.method == OURS
    pairs = trials[ours].merge(trials[~ours], on=["setting", "seed"]).groupby("setting")
    ratio = table.setting.map(pairs.width_x.mean() / pairs.width_y.mean())
    return table.assign(ratio=ratio.where((table.method == OURS) & (table.unbounded == 0)))


def coverage(results: Results) -> Plot:
    table = coverage_table(results)[["setting", "method", "covered", "ratio"]]
    colours = draw.palette(results.trials.method)
    figure, axes = draw.panels(1, 2 if table.ratio.any() else 1, 4.4, sharey=True)
    left, right = axes[0, 0], axes[0, -1]
    left.axvspan(*BAND, color="0.9")
    options = {"y": "setting", "hue": "method", "style": "method", "palette": colours, "s": 45}
    sns.scatterplot(table, x="covered", **options, ax=left)
    left.set(xlabel="share of intervals that hold the truth", ylabel="design")
    if right is not left:
        right.axvline(1, color=draw.GREY, linewidth=0.8)
        sns.scatterplot(table, x="ratio", **options, ax=right)
        right.set(xlabel="our mean width over DoubleML's")
    draw.shared_legend(figure)
    return Plot(figure, table)


def by_row(results: Results) -> Plot:
    table = results.select(part=BY_ROW)[["method", "seed", "row_error"]]
    colours = draw.palette(results.trials.method)
    figure, ((panel,),) = draw.panels(1, 1, 2)
    sns.stripplot(
        table, x="row_error", y="method", hue="method", palette=colours, jitter=0, ax=panel
    )
    panel.set(xlabel="root mean square error of the effects in new rows", xlim=(0, None))
    return Plot(figure, table)
