"""A specification curve (Simonsohn et al. 2020): how a result moves with a paper's open settings.

`readings` has a row for each sampled combination, a column for each setting, and its `error`.
"""

import pandas as pd

from . import figures as draw
from .audit import NAMES
from .figures import Plot
from .text import REPORTED

ERROR = "error"


def curve(readings: pd.DataFrame, reported: float, label: str) -> Plot:
    """Draw each reading's error in order, and its settings beneath it."""
    ranked = readings.sort_values(ERROR, kind="stable")
    ranked = ranked.assign(rank=range(1, len(ranked) + 1))
    table = pd.concat(
        ranked[["rank", ERROR]].assign(choice=f"{name}: {value}")[ranked[name] == value]
        for name in readings.columns.drop(ERROR)
        for value in sorted(ranked[name].unique())
    )
    choices = list(table.choice.unique())
    heights = [2.4, 0.2 * len(choices)]
    figure, ((above,), (below,)) = draw.panels(
        2, 1, sum(heights) / 2, sharex=True, height_ratios=heights
    )
    colours = {True: draw.BLUE, False: draw.ORANGE}
    for reaches, own in table.groupby(table[ERROR] <= reported):
        style = {"color": colours[bool(reaches)], "markersize": 4}
        above.plot(own["rank"], own[ERROR], "o", **style)
        below.plot(own["rank"], own.choice.map(choices.index), "s", **style)
    above.axhline(reported, color=draw.GREY, linestyle="--", linewidth=1, label=REPORTED)
    above.set(yscale="log", ylabel=label)
    above.legend(frameon=False)
    below.set_yticks(range(len(choices)), choices)
    below.yaxis.set_gid(NAMES)
    below.set(xlabel="readings, from the best to the worst", ylim=(len(choices) - 0.5, -0.5))
    return Plot(figure, table)


def influence(readings: pd.DataFrame) -> pd.Series:
    """Return the share of the variance of the readings' ranks that each setting explains alone."""
    ranks, settings = readings[ERROR].rank(), readings.drop(columns=ERROR)
    shares = settings.apply(lambda own: ranks.groupby(own).transform("mean").var() / ranks.var())
    return shares.sort_values(ascending=False)
