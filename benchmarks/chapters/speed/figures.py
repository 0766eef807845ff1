"""The chapter's figures."""

from itertools import pairwise, permutations

import pandas as pd
import seaborn as sns

from ...harness.pages import figures as draw
from ...harness.pages.figures import Plot
from ...harness.pages.graphs import diagrams
from ...harness.results import select
from .. import OURS
from .engines.networks import Network, Painter
from .recipes import EVERY_CALL


def set_up(networks: dict[str, Network | Painter]) -> Plot:
    """The timed networks, each shape once. In a complete one every node predicts every other."""
    graphs: dict[str, list[tuple[str, str, str]]] = {}
    for name, network in networks.items():
        nodes = [f"{node}\n{units:,}" for node, units in network.nodes.items()]
        if isinstance(network, Painter):
            edges = [(node, nodes[-1], "arrow") for node in nodes[:-1]]
        elif network.topology == "chain":
            edges = [(*pair, "arrow") for pair in pairwise(nodes)]
        else:
            edges = [(*pair, "faint") for pair in permutations(nodes, 2)]
        if edges not in graphs.values():
            graphs[name] = edges
    return diagrams(graphs, columns=2, height=2.6)


def by_run(rounds: pd.DataFrame) -> pd.DataFrame:
    """Return the median ratio of all rounds, and of each run's with their lowest and highest."""
    cells = rounds.groupby(["setting", "products", "run"], sort=False).ratio.agg(
        lambda own: f"{own.median():.2f} ({own.min():.1f} to {own.max():.1f})"
    )
    table = cells.unstack(sort=False).rename(columns="run {:.0f}".format)
    medians = rounds.groupby(["setting", "products"]).ratio.median()
    table.insert(0, "all rounds", medians.map("{:.2f}".format))
    return table.rename_axis(["network", "our products"])


def against(table: pd.DataFrame, rival: str) -> Plot:
    figure, axes = draw.panels(1, 1, 1.5 + 0.4 * table.setting.nunique())
    panel = axes[0, 0]
    sns.stripplot(table, x="ratio", y="setting", hue="products", dodge=True, jitter=False, ax=panel)
    panel.axvline(1, color=draw.GREY, linestyle="--", linewidth=1)
    panel.set(xlabel=f"{rival}'s time over ours", ylabel="network", xlim=(0, None))
    draw.shared_legend(figure)
    return Plot(figure, table)


def calls(trials: pd.DataFrame) -> pd.DataFrame:
    """Return the seconds of each call on each table that has most calls, with its peer's beside."""
    ours = _with_peers(trials)
    ours = ours[_has_most_calls(ours)]
    cells = ours.seconds.map(_seconds) + ours.theirs.map(" ({})".format, na_action="ignore").fillna(
        ""
    )
    table = cells.set_axis(pd.MultiIndex.from_frame(ours[["setting", "shown"]])).unstack(sort=False)
    return table.fillna("").rename_axis(index="Call", columns=None)


def hard_cases(trials: pd.DataFrame) -> pd.DataFrame:
    """Return the calls on the other tables, each of which tests one thing."""
    ours = _with_peers(trials)
    ours = ours[~_has_most_calls(ours)].set_index(["shown", "setting"])
    columns = {
        "Seconds": ours.seconds.map(_seconds),
        "Processor seconds": ours.processor_seconds.map(_seconds),
        "Peer's seconds": ours.theirs.fillna(""),
    }
    return pd.DataFrame(columns).rename_axis(["Table", "Call"])


def _with_peers(trials: pd.DataFrame) -> pd.DataFrame:
    shown = (
        trials.table + trials.rows.map(": {:,.0f} × ".format) + trials.nodes.map("{:.0f}".format)
    )
    trials = trials.assign(shown=shown, theirs=trials.method + " " + trials.seconds.map(_seconds))
    peers = trials.loc[trials.method != OURS, ["table", "setting", "theirs"]]
    return trials[trials.method == OURS].drop(columns="theirs").merge(peers, how="left")


def _has_most_calls(trials: pd.DataFrame) -> pd.Series:
    return trials.groupby("table").setting.transform("size") > len(EVERY_CALL) / 2


def _seconds(seconds: float) -> str:
    return f"{seconds:,.0f}" if seconds >= 10 else f"{seconds:.2g}"


def search(trials: pd.DataFrame) -> Plot:
    table = pd.concat(
        draw.ranges(select(trials, setting=axis), ["setting", "method", axis], "seconds")
        for axis in ("nodes", "rows")
    )
    figure, axes = draw.panels(1, 2, 2.8)
    for panel, axis in zip(axes.flat, ("nodes", "rows"), strict=True):
        own = select(table, setting=axis)
        draw.curves(panel, own, axis, draw.palette(trials.method), marker="o")
        panel.set(xscale="log", yscale="log", xlabel=axis, ylabel="seconds")
    draw.shared_legend(figure)
    return Plot(figure, table)
