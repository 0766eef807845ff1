"""The chapter's figures."""

import pandas as pd

from ...harness.pages import figures as draw
from ...harness.pages.figures import Plot
from ...harness.pages.graphs import diagrams
from ...harness.results import Results, select
from .claims import longest_sweep
from .clusters import adjacency, draw_clusters
from .experiment import ACYCLIC, NEGATIVES
from .shapes import shape, surviving

KINDS = ["image → hidden", "image → label", "hidden → hidden", "hidden → label", "out of the label"]
COLOURS = draw.palette([*KINDS, "out of the other image"]) | {"out of the other image": (0, 0, 0)}
CHOSEN = "(chosen)"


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


def _followed(table: pd.DataFrame, data: str) -> pd.DataFrame:
    """Return the main runs. A prior that has none yet shows the run of its chosen reading."""
    main, choices = (select(table, part=part, setting=data) for part in ("main", "choices"))
    chosen = choices[choices.options.str.endswith(CHOSEN)]
    previews = [
        chosen[chosen.method.str.startswith(prior)].assign(method=f"{prior} (a trial run)")
        for prior in (ACYCLIC, NEGATIVES)
        if not (main.method == prior).any()
    ]
    return pd.concat([*previews, main])


def _kind(source: str, target: str) -> str:
    source, target = ("hidden" if node[0] == "h" else node for node in (source, target))
    return f"{source} → {target}" if source in ("image", "hidden") else f"out of the {source}"


def history(results: Results, data: str, methods: tuple[str, ...]) -> Plot:
    """Draw the first seed's adjacency over time, and its graph early on and at the end."""
    edges, threshold = _followed(results.tables["edges"], data), results.settings["threshold"]
    edges = edges.loc[edges.method.str.startswith(methods)].assign(
        strength=lambda e: e.strength.abs()
    )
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


def energy_and_error(results: Results) -> Plot:
    curves = select(_followed(results.tables["curves"], "mnist"), stage="trained")
    curves = curves.assign(share=curves.epoch / curves.groupby("method").epoch.transform("max"))
    titles = {"energy": "energy of a row", "validation_error": "validation error, %"}
    figure, axes = draw.panels(1, 2, 2.9)
    tables = {
        title: draw.ranges(curves, ["method", "share"], name) for name, title in titles.items()
    }
    for panel, (title, table) in zip(axes.flat, tables.items(), strict=True):
        draw.curves(panel, table, "share", draw.palette(curves.method))
        panel.set(xlabel="share of the training before pruning", title=title, yscale="log")
    draw.shared_legend(figure)
    return Plot(figure, pd.concat(table.assign(measure=title) for title, table in tables.items()))


def sweep(results: Results) -> Plot:
    edges = select(results.tables["edges"], part="sweep")
    sweeps = results.select(part="sweep", method=ACYCLIC), longest_sweep(results)
    firsts = [select(own, seed=own.seed.min()).sort_values("l1") for own in sweeps]
    figure, axes = draw.panels(2, max(map(len, firsts)), 2.8)
    for panel in axes.flat:
        panel.set_axis_off()
    for row, own in zip(axes, firsts, strict=True):
        for panel, trial in zip(row, own.itertuples(), strict=False):
            found = "diverged" if trial.status == "failed" else trial.status
            if len(last := select(edges, method=trial.method, options=trial.options)):
                draw_clusters(panel, graph := surviving(adjacency(last), trial.threshold))
                found = f"{shape(graph)}, {trial.error:.0f}% wrong"
            panel.set_title(f"{trial.method}\nω = {trial.l1:g}\n{found}", fontsize=9)
    kept = edges[edges.strength.abs() >= results.settings["threshold"]]
    return Plot(figure, kept[["method", "options", "source", "target", "strength"]])
