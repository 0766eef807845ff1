"""The chapter's figures."""

from itertools import product

import pandas as pd

from ...datasets.scms import EDGES, featured
from ...harness.pages import figures as draw
from ...harness.pages.figures import Plot
from ...harness.pages.graphs import Places, draw_edges
from ...harness.results import Results, select
from ...tasks.queries import NAMES
from .. import PAPER
from .experiment import LINKS, TRUTH, first_curves, on_papers_graphs, on_scms
from .recipes import VARIANTS

# A score below this is exact, and has no place on a logarithmic axis.
EXACT = 1e-6
TRIANGLE = {"X1": (0, 1), "X2": (-1, 0), "X3": (1, 0)}
ROW = {"X1": (-1, 0), "X2": (0, 0), "X3": (1, 0)}
VEE = {"X1": (-1, 1), "X2": (1, 1), "X3": (0, 0)}
EM = VEE | {"X4": (-1, -1), "X5": (1, -1)}
PLACES = {"chain": ROW, "collider": VEE, "m-bias": EM, "butterfly": EM}


def arrows(graph: str) -> list[tuple[str, str]]:
    return [(f"X{parent}", f"X{child}") for parent, child in EDGES[graph]]


def places(graph: str) -> Places:
    return PLACES.get(graph, TRIANGLE)


def small_graphs() -> Plot:
    rows = [(graph, *edge) for graph in EDGES for edge in arrows(graph)]
    table = pd.DataFrame(rows, columns=["graph", "source", "target"])
    figure, axes = draw.panels(2, 4, 1.7)
    for panel, graph in zip(axes.flat, EDGES, strict=False):
        draw_edges(panel, select(table, graph=graph), places(graph), filled=[featured(graph)])
        panel.set_title(graph)
    axes[-1, -1].set_axis_off()
    return Plot(figure, table)


def accuracy(results: Results) -> Plot:
    measures, trials = ["obs_mmd", "do_mmd", "cf_mse"], on_papers_graphs(results)
    table = pd.concat(
        draw.ranges(trials, ["part", "setting", "method"], name).assign(measure=name)
        for name in measures
    ).loc[lambda own: own["mean"] > EXACT]
    colours = draw.palette(trials.method)
    figure, axes = draw.panels(3, 2, 2.3, sharex=True, sharey="row")
    for row, measure in zip(axes, measures, strict=True):
        for panel, link in zip(row, LINKS, strict=True):
            own = select(table, part=link, measure=measure)
            draw.dots(panel, own, "setting", trials.setting, colours)
            panel.set(yscale="log", ylabel=f"{NAMES[measure]}\n× 100", title=link)
            panel.tick_params("x", rotation=30)
    for panel in axes[-1]:
        panel.set_xlabel("graph")
    draw.shared_legend(figure)
    return Plot(figure, table)


def on_variants(results: Results) -> pd.DataFrame:
    trials = on_scms(results)
    return trials[trials.setting.isin(VARIANTS) & (trials.method != TRUTH)]


def robustness(results: Results) -> Plot:
    trials, varied = on_scms(results), on_variants(results)
    table = draw.ranges(varied, ["part", "setting", "method"], "cf_mse")
    colours = {n: c for n, c in draw.palette(trials.method).items() if n in set(varied.method)}
    figure, axes = draw.panels(1, 2, 3, sharey=True)
    for panel, link in zip(axes[0], LINKS, strict=True):
        draw.dots(panel, select(table, part=link), "setting", varied.setting, colours)
        panel.set(yscale="log", xlabel="SCM", ylabel="counterfactual\nMSE × 100", title=link)
        panel.tick_params("x", rotation=30)
    draw.shared_legend(figure)
    return Plot(figure, table)


def ladders(results: Results) -> list[tuple[str, str]]:
    """Return each graph and link that has the distributions of both the PC graph and the truth."""
    ended = select(on_papers_graphs(results), status="ok")
    methods = ended.groupby(["setting", "part"], sort=False).method.agg(set)
    pairs = product(ended.setting.unique(), LINKS)
    return [pair for pair in pairs if {PAPER, TRUTH} <= methods.get(pair, set())]


def ladder(results: Results, graph: str, link: str) -> Plot:
    bars = select(results.tables["histograms"], setting=graph, part=link)
    bars = bars[["method", "rung", "variable", "value", "share"]]
    rungs, variables = bars.rung.unique(), bars.variable.unique()
    figure, axes = draw.panels(len(rungs), len(variables), 1.25, layout=None)
    figure.subplots_adjust(0.06, 0.09, 0.99, 0.93, wspace=0.08, hspace=0.35)
    for row, rung in zip(axes, rungs, strict=True):
        for panel, variable in zip(row, variables, strict=True):
            true, ours = (
                select(bars, rung=rung, variable=variable, method=m) for m in (TRUTH, PAPER)
            )
            panel.fill_between(true.value, true.share, step="mid", color="0.8", label=TRUTH)
            panel.step(ours.value, ours.share, where="mid", color=draw.BLUE, label=PAPER)
            panel.locator_params("x", nbins=3)
            panel.set(yticks=[], xlabel=variable if rung == rungs[-1] else None)
        row[0].set_ylabel(f"{rung}\nshare")
    draw.shared_legend(figure)
    return Plot(figure, bars)


def convergence(results: Results) -> Plot:
    labels = {"energy": "energy", "noise_mae": "noise MAE × 100"}
    labels["cf_mae"] = "counterfactual\nMAE × 100"
    curves = first_curves(results)
    table = pd.concat(
        draw.ranges(curves, ["part", "setting", "epoch"], name).assign(measure=name)
        for name in labels
    )
    figure, axes = draw.panels(2, 3, 2.5, sharex=True)
    for row, link in zip(axes, LINKS, strict=True):
        for panel, (measure, label) in zip(row, labels.items(), strict=True):
            own = select(table, part=link, measure=measure)
            draw.curves(panel, own, "epoch", draw.palette(curves.setting), by="setting")
            panel.set(xscale="log", yscale="log", xlabel="epoch", ylabel=label, title=link)
    draw.shared_legend(figure)
    return Plot(figure, table)


def abduction(results: Results) -> Plot:
    table = results.tables["abduction"][["exogenous_error", "steps", "share"]]
    figure, ((panel,),) = draw.panels(1, 1, 2.6)
    for error, own in table.groupby("exogenous_error"):
        panel.plot(own.steps, own.share, "o-", label=f"the exogenous node's error is {error}")
    panel.axvline(8, color=draw.GREY, linestyle=":")
    panel.set(xscale="log", xlabel="steps at the rate 0.003", ylabel="share of the noise recovered")
    draw.shared_legend(figure)
    return Plot(figure, table)
