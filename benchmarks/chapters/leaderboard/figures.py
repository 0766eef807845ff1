"""The chapter's figure, and its standings."""

from itertools import cycle
from math import ceil

import pandas as pd

from ...harness.pages import figures as draw
from ...harness.pages.figures import Plot
from ...harness.results import Results
from ...harness.verdicts import interval
from .. import OURS


def standings(results: Results, measure: str) -> pd.DataFrame:
    regimes = results.select(part="main").groupby("setting", sort=False)
    return pd.DataFrame({name: _against_best(own, measure) for name, own in regimes}).T


def paired(trials: pd.DataFrame, measure: str) -> pd.DataFrame:
    """Compare ours with each rival on just the graphs that both finished."""
    scores = trials.fillna({"graph": ""}).pivot(
        index=["graph", "seed"], columns="method", values=measure
    )
    rows = {}
    for rival in trials.method.unique():
        ours, theirs = scores[[OURS, rival]].dropna().to_numpy().T
        if len(ours):
            rows[rival] = {"graphs": len(ours), "ours": ours.mean(), "theirs": theirs.mean()}
            rows[rival] |= interval(pd.Series(ours - theirs))._asdict()
    return pd.DataFrame.from_dict(rows, orient="index")


def _against_best(trials: pd.DataFrame, measure: str) -> dict[str, object]:
    """Keep the rival that ours leads least."""
    rivals = paired(trials, measure).drop(OURS)
    best = rivals.loc[rivals["mean"].idxmax()]
    within = "" if pd.isna(best.low) else f" ({best.low:+.1f} to {best.high:+.1f})"
    return {
        "best rival": best.name,
        "graphs": int(best.graphs),
        "ours": round(best.ours, 1),
        "theirs": round(best.theirs, 1),
        "ours − theirs": f"{best['mean']:+.1f}{within}",
        "gap": best["mean"],
    }


def backwards(results: Results) -> pd.DataFrame:
    """Of the true edges that each method directs in the messy regimes, those that are backwards."""
    regimes = [n for n, own in results.settings["regimes"].items() if own["source"] == "messy"]
    trials = results.select(part="main")
    trials = trials[trials.setting.isin(regimes)]
    counts = trials.groupby(["setting", "method"], sort=False)[["backwards", "forwards"]].sum()
    counts = counts.assign(directed=counts.backwards + counts.forwards).query("directed > 0")
    return counts.assign(share=counts.backwards / counts.directed).reset_index()


def accuracy_against_time(results: Results) -> Plot:
    main = results.select(part="main")
    table = pd.concat(
        paired(own, "shd")
        .assign(regime=regime, seconds=own.groupby("method").seconds.mean())
        .reset_index(names="method")
        for regime, own in main.groupby("setting", sort=False)
    )
    regimes = table.groupby("regime", sort=False)
    colours = draw.palette(main.method) | {"Empty graph": draw.GREY}
    markers = dict(zip(colours, cycle("*osD^vP<>Xh"), strict=False))
    figure, axes = draw.panels(ceil(len(regimes) / 3), 3, 2.2, sharex=True)
    for panel in axes.flat[len(regimes) :]:
        panel.set_axis_off()
    for panel, (name, own) in zip(axes.flat, regimes, strict=False):
        for row in own.itertuples():
            panel.errorbar(
                max(row.seconds, 1e-3), -row.mean, 0 if pd.isna(row.low) else row.mean - row.low,
                label=row.method, fmt=markers[row.method], color=colours[row.method],
                ms=9 if row.method == OURS else 4, lw=0.9,
            )  # fmt: skip
        top, bottom = max(1, -own["mean"].min()), -own["mean"].max()
        panel.axhline(0, color=draw.GREY, lw=0.6)
        panel.set(title=name, xscale="log", xlabel="seconds", ylabel="SHD less ours")
        panel.set(xlim=(5e-4, 3 * main.seconds.max()), ylim=(bottom - top / 8, 1.15 * top))
        panel.tick_params(labelbottom=True)
    draw.shared_legend(figure, columns=6)
    return Plot(figure, table)
