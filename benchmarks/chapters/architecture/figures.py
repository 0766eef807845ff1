"""The chapter's figures."""

import pandas as pd
import seaborn as sns

from ...harness.pages import figures as draw
from ...harness.pages.figures import Plot
from ...harness.results import Results, select
from .clusters import adjacency, draw_clusters
from .shapes import shape, surviving

KINDS = ["image → hidden", "image → label", "hidden → hidden", "hidden → label", "out of the label"]
COLOURS = draw.palette([*KINDS, "out of the other image"]) | {"out of the other image": (0, 0, 0)}


def _kind(source: str, target: str) -> str:
    source, target = ("hidden" if node[0] == "h" else node for node in (source, target))
    return f"{source} → {target}" if source in ("image", "hidden") else f"out of the {source}"


def history(results: Results, data: str, methods: list[str]) -> Plot:
    """Draw the first seed's adjacency over time, and its graph at three moments."""
    edges, threshold = results.tables["edges"], results.settings["threshold"]
    histories = [select(edges, part="main", setting=data, method=name) for name in methods]
    histories = [own for own in histories if len(own)]
    figure, axes = draw.panels(len(histories), 4, 2.2, width_ratios=[2, 1, 1, 1])
    for (line, *pictures), own in zip(axes, histories, strict=True):
        own = own.assign(kind=list(map(_kind, own.source, own.target)), size=own.strength.abs())
        sns.lineplot(
            own.assign(edge=own.source + own.target), x="epoch", y="size", hue="kind", ax=line,
            units="edge", estimator=None, linewidth=1, palette=COLOURS,
        )  # fmt: skip
        line.axhline(threshold, color=draw.GREY, linestyle="dotted")
        line.set(title=own.method.iloc[0], ylabel="|a|")
        epochs = own.epoch.unique()
        for panel, epoch in zip(pictures, epochs[[0, len(epochs) // 2, -1]], strict=True):
            draw_clusters(panel, surviving(adjacency(own[own.epoch == epoch]), threshold))
            panel.set_title(f"epoch {epoch:.1f}")
    draw.shared_legend(figure, columns=3)
    return Plot(figure, pd.concat(histories))


def energy_and_error(results: Results) -> Plot:
    curves = select(results.tables["curves"], setting="mnist", stage="trained")
    curves = curves.assign(share=curves.epoch / curves.groupby("method").epoch.transform("max"))
    titles = {"energy": "energy a row", "validation_error": "validation error, %"}
    figure, axes = draw.panels(1, 2, 2.7)
    for panel, (measure, title) in zip(axes.flat, titles.items(), strict=True):
        sns.lineplot(curves, x="share", y=measure, hue="method", errorbar=("pi", 100), ax=panel)
        panel.set(xlabel="share of the training before pruning", ylabel=title, yscale="log")
    draw.shared_legend(figure)
    return Plot(figure, curves)


def sweep(results: Results) -> Plot:
    edges = select(results.tables["edges"], part="sweep")
    methods = results.select(part="sweep", seed=0).groupby("method")
    figure, axes = draw.panels(2, methods.size().max(), 2.1)
    for panel in axes.flat:
        panel.set_axis_off()
    for row, (method, trials) in zip(axes, methods, strict=True):
        for panel, trial in zip(row, trials.itertuples(), strict=False):
            found = "diverged" if trial.status == "failed" else trial.status
            if len(own := select(edges, method=method, options=trial.options)):
                draw_clusters(panel, graph := surviving(adjacency(own), trial.threshold))
                found = f"{shape(graph)}, {trial.error:.0f}% wrong"
            panel.set_title(f"{method}, ω = {trial.l1:g}\n{found}", fontsize=8.5)
    return Plot(figure, edges)
