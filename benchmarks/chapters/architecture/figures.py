"""The chapter's figures."""

import pandas as pd

from ...harness.pages import figures as draw
from ...harness.pages.figures import Plot
from ...harness.pages.graphs import diagrams
from ...harness.results import Results, select
from ...tasks.images import RUN, TRAINED
from . import ACYCLIC
from .claims import SWEEPS
from .clusters import adjacency, draw_clusters
from .recipes import Settings
from .runs import chosen
from .scoring import ONE_CLASS_ERROR
from .shapes import shape, surviving
from .tables import options_of

KINDS = ["image → hidden", "image → label", "hidden → hidden", "hidden → label", "out of the label"]
COLOURS = draw.palette([*KINDS, "out of the other image"]) | {"out of the other image": (0, 0, 0)}


def set_up() -> Plot:
    forwards = [("image", "hidden"), ("hidden", "label"), ("image", "label")]
    return diagrams(
        {
            "The start": [*forwards, ("label", "hidden")],
            "The aim: two layers": [(*edge, "marked") for edge in forwards[:2]],
            "The danger: a loop": [("hidden", "label", "marked"), ("label", "hidden", "marked")],
        },
        places={"image": (0, 0), "hidden": (1, 1), "label": (2, 0)},
        filled=["image", "label"],
    )


def _kind(source: str, target: str) -> str:
    source, target = ("hidden" if node[0] == "h" else node for node in (source, target))
    return f"{source} → {target}" if source in ("image", "hidden") else f"out of the {source}"


def first_edges(results: Results, data: str, methods: tuple[str, ...]) -> pd.DataFrame:
    """Return the adjacency over time in each method's first seed, where that ended well."""
    edges = results.tables.get("edges", results.trials[:0])
    return select(edges[edges.method.isin(methods)], part="main", setting=data)


def history(edges: pd.DataFrame, threshold: float) -> Plot:
    """Draw the first seed's adjacency over time, and its graph early on and at the end."""
    edges = edges.assign(strength=edges.strength.abs())
    edges = edges[["method", "epoch", "source", "target", "strength"]]
    figure, axes = draw.panels(edges.method.nunique(), 3, 2.9, width_ratios=[3, 2, 2])
    for (line, *pictures), (name, own) in zip(axes, edges.groupby("method"), strict=True):
        for (source, target), edge in own.groupby(["source", "target"], sort=False):
            kind = _kind(str(source), str(target))
            line.plot(edge.epoch, edge.strength, color=COLOURS[kind], linewidth=1, label=kind)
        line.axhline(threshold, color=draw.GREY, linestyle="dotted")
        line.set(title=name, xlabel="epoch", ylabel="strength")
        epochs = own.epoch.unique()
        for panel, epoch in zip(pictures, epochs[[(len(epochs) - 1) // 3, -1]], strict=True):
            draw_clusters(panel, surviving(adjacency(own[own.epoch == epoch]), threshold))
            panel.set_title(f"epoch {round(epoch, 1):g}")
    draw.shared_legend(figure, columns=3)
    return Plot(figure, edges)


def energy_and_error(results: Results, runs: pd.DataFrame) -> Plot:
    """Draw each run as far as it trained soundly. A cross ends one that then diverged."""
    curves = select(results.tables["curves"], stage=TRAINED).merge(runs[[*RUN, "diverged"]])
    guesses = curves.diverged & curves.validation_error.gt(ONE_CLASS_ERROR)
    curves = curves[~guesses.groupby([curves[label] for label in RUN]).cummax()]
    planned = {method: options_of(results, method)["epochs"] for method in runs.method.unique()}
    curves = curves.assign(share=curves.epoch / curves.method.map(planned))
    titles = {"energy": "energy of a row", "validation_error": "validation error, %"}
    colours = draw.palette(curves.method)
    figure, axes = draw.panels(curves.setting.nunique(), 2, 2.6, sharex=True)
    for row, (data, own) in zip(axes, curves.groupby("setting", sort=False), strict=True):
        for panel, (measure, title) in zip(row, titles.items(), strict=True):
            for (method, _), run in own.groupby(["method", "seed"], sort=False):
                panel.plot(run.share, run[measure], color=colours[method], lw=1, label=method)
                if run.diverged.any():
                    panel.plot(run.share.iloc[-1:], run[measure].iloc[-1:], "kx")
            panel.set(title=data, ylabel=title, yscale="log")
    for panel in axes[-1]:
        panel.set_xlabel("share of the planned training")
    draw.shared_legend(figure)
    return Plot(
        figure, curves[["method", "setting", "seed", "epoch", "share", *titles, "diverged"]]
    )


def sweep(results: Results) -> Plot:
    edges, runs = select(results.tables["edges"], part="sweep"), chosen(results, SWEEPS)
    sweeps = runs[runs.method.eq(ACYCLIC)], runs[runs.method.ne(ACYCLIC)]
    firsts = [select(own, seed=own.seed.min()).sort_values("l1") for own in sweeps if len(own)]
    figure, axes = draw.panels(len(firsts), max(map(len, firsts)), 2.8)
    for panel in axes.flat:
        panel.set_axis_off()
    for row, own in zip(axes, firsts, strict=True):
        for panel, trial in zip(row, own.itertuples(), strict=False):
            found = "diverged" if trial.diverged else trial.status
            if len(last := select(edges, method=trial.method, options=trial.options)):
                draw_clusters(panel, graph := surviving(adjacency(last), trial.threshold))
                found = f"{shape(graph)}, {trial.error:.0f}% wrong"
                found = "diverged" if trial.diverged else found
            panel.set_title(f"{trial.method}\nω = {trial.l1:g}\n{found}", fontsize=9)
    kept = edges[edges.strength.abs() >= Settings.of(results).threshold]
    return Plot(figure, kept[["method", "options", "source", "target", "strength"]])
