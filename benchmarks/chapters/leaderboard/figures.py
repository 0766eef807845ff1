"""The chapter's figures, and its standings."""

from itertools import cycle
from math import ceil

import pandas as pd

from ...harness.pages import figures as draw
from ...harness.pages.figures import Plot
from ...harness.pages.graphs import diagrams, edge_legend
from ...harness.results import Results, select
from ...harness.verdicts import interval
from .. import OURS
from .recipes import EQUAL_NOISE, Settings

# A shorter time is shown as this many seconds, since the axis is logarithmic.
SHORTEST = 1e-3


def set_up() -> Plot:
    """One true graph, and a found one with each kind of fault."""
    graphs: dict[str, list[tuple]] = {
        "The true graph": [("A", "B"), ("B", "D"), ("A", "C"), ("C", "D")],
        "A found graph, with three wrong edges": [
            ("A", "B", "undirected"),
            ("D", "B", "reversed"),
            ("A", "C", "missing"),
            ("C", "D", "right"),
            ("A", "D", "extra"),
        ],
    }
    plot = diagrams(
        graphs, height=2.2, places={"A": (0, 0), "B": (1, 1), "C": (1, -1), "D": (2, 0)}
    )
    edge_legend(plot.figure)
    return plot


def with_ours(results: Results) -> dict[str, pd.DataFrame]:
    """Return the trials of each regime in which ours has a score to compare with."""
    regimes = results.select(part="main").groupby("setting", sort=False)
    return {name: own for name, own in regimes if len(select(own, method=OURS, status="ok"))}


def standings(results: Results, measure: str) -> pd.DataFrame:
    """Return a row for each regime in which ours and a rival finished the same graph."""
    rivals = {
        name: paired(own, measure).drop([OURS, EQUAL_NOISE], errors="ignore")
        for name, own in with_ours(results).items()
    }
    return pd.DataFrame({name: _against_best(own) for name, own in rivals.items() if len(own)}).T


def paired(trials: pd.DataFrame, measure: str) -> pd.DataFrame:
    """Compare ours with each rival on just the graphs that both finished."""
    scores = trials.assign(graph=trials.graph.astype(object).fillna("")).pivot(
        index=["graph", "seed"], columns="method", values=measure
    )
    rows = {}
    for rival in trials.method.unique():
        ours, theirs = scores[[OURS, rival]].dropna().to_numpy().T
        if len(ours):
            rows[rival] = {"graphs": len(ours), "ours": ours.mean(), "theirs": theirs.mean()}
            rows[rival] |= interval(pd.Series(ours - theirs))._asdict()
    return pd.DataFrame.from_dict(rows, orient="index")


def _against_best(rivals: pd.DataFrame) -> dict[str, object]:
    """Keep the rival that ours leads least."""
    best = rivals.loc[rivals["mean"].idxmax()]
    within = "" if pd.isna(best.low) else f" ({best.low:+.1f} to {best.high:+.1f})"
    return {
        "best rival": best.name,
        "graphs": int(best.graphs),
        "ours": f"{best.ours:.2f}",
        "theirs": f"{best.theirs:.2f}",
        "ours less theirs": f"{best['mean']:+.2f}{within}",
        "gap": best["mean"],
        "clear": bool(best.high < 0 or best.low > 0),
    }


def backwards(results: Results) -> pd.DataFrame:
    """Of the true edges that each method directs in the messy regimes, those that are backwards."""
    regimes = [n for n, own in Settings.of(results).datasets.items() if own.source == "messy"]
    trials = results.select(part="main")
    trials = trials[trials.setting.isin(regimes)]
    counts = trials.groupby(["setting", "method"], sort=False)[["backwards", "forwards"]].sum()
    counts = counts.assign(directed=counts.backwards + counts.forwards).query("directed > 0")
    return counts.assign(share=counts.backwards / counts.directed).reset_index()


def beside_ours(trials: pd.DataFrame) -> pd.DataFrame:
    """Return each method's SHD and ours, both over the graphs that it and ours finished."""
    pairs = paired(trials, "shd")
    return pd.DataFrame(
        {
            "graphs": pairs.graphs,
            "shd": pairs.theirs,
            "our_shd": pairs.ours,
            "less_ours": 0 - pairs["mean"],
            "low": 0 - pairs.high,
            "high": 0 - pairs.low,
            "seconds": trials.groupby("method").seconds.mean(),
        },
        index=pairs.index,
    ).rename_axis("method")


def wrong_edges(results: Results) -> Plot:
    """The plain SHD, for a run with no comparison of ours and a rival."""
    main = results.select(part="main", status="ok")
    table = draw.ranges(main, ["setting", "method"], "shd")
    figure, ((panel,),) = draw.panels(1, 1, 3.6)
    draw.dots(panel, table, "setting", main.setting, draw.palette(main.method))
    panel.set(xlabel="regime", ylabel="SHD")
    for label in panel.get_xticklabels():
        label.set(rotation=30, horizontalalignment="right")
    draw.shared_legend(figure)
    return Plot(figure, table)


def accuracy_against_time(results: Results) -> Plot:
    main = results.select(part="main")
    regimes = {name: beside_ours(own) for name, own in with_ours(results).items()}
    table = pd.concat(regimes, names=["regime"]).reset_index()
    table["seconds"] = table.seconds.clip(lower=SHORTEST)
    colours = draw.palette(main.method) | {"Empty graph": draw.GREY}
    markers = dict(zip(colours, cycle("*osD^vP<>Xh"), strict=False))
    figure, axes = draw.panels(ceil(len(regimes) / 3), 3, 2.2, sharex=True)
    for panel in axes.flat[len(regimes) :]:
        panel.set_axis_off()
    for panel, (name, own) in zip(axes.flat, table.groupby("regime", sort=False), strict=False):
        panel.vlines(own.seconds, own.low, own.high, [colours[m] for m in own.method], lw=0.9)
        for row in own.itertuples():
            style = {"color": colours[row.method], "ms": 9 if row.method == OURS else 4}
            panel.plot(row.seconds, row.less_ours, markers[row.method], label=row.method, **style)
        top, bottom = max(1, own.less_ours.max()), own.less_ours.min()
        panel.axhline(0, color=draw.GREY, lw=0.6)
        panel.set(title=name, xscale="log", xlabel="seconds", ylabel="SHD less ours")
        panel.set(xlim=(SHORTEST / 2, 3 * main.seconds.max()), ylim=(bottom - top / 8, 1.15 * top))
        panel.tick_params(labelbottom=True)
    draw.shared_legend(figure, columns=6)
    return Plot(figure, table)
