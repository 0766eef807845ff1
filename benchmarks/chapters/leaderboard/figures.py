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


def _against_best(trials: pd.DataFrame, measure: str) -> dict[str, object]:
    """Pair ours with each rival by graph and seed, and keep the rival that it leads least."""
    scores = trials.fillna({"graph": ""}).pivot(
        index=["graph", "seed"], columns="method", values=measure
    )
    gaps = scores.drop(columns=OURS).rsub(scores[OURS], axis=0)
    rival = gaps.mean().idxmax()
    mean, low, high = interval(gaps[rival].dropna())
    within = "" if pd.isna(low) else f" ({low:+.1f} to {high:+.1f})"
    return {
        "ours": round(scores[OURS].mean(), 1),
        "best rival": rival,
        "ours − theirs": f"{mean:+.1f}{within}",
        "gap": mean,
    }


def accuracy_against_time(results: Results) -> Plot:
    main = results.select(part="main")
    table = pd.DataFrame(
        {"regime": regime, "method": method, "seconds": own.seconds.mean()}
        | interval(own.shd.dropna())._asdict()
        for (regime, method), own in main.groupby(["setting", "method"], sort=False)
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
                max(row.seconds, 1e-3), row.mean, 0 if pd.isna(row.low) else row.mean - row.low,
                label=row.method, fmt=markers[row.method], color=colours[row.method],
                ms=9 if row.method == OURS else 4, lw=0.9,
            )  # fmt: skip
        top = 1.15 * own["mean"].max()
        panel.set(title=name, xscale="log", xlabel="seconds", ylabel="SHD")
        panel.set(xlim=(5e-4, 3 * main.seconds.max()), ylim=(-top / 20, top))
        panel.tick_params(labelbottom=True)
    draw.shared_legend(figure, columns=5)
    return Plot(figure, table)
