"""The chapter's figures."""

import seaborn as sns

from ...harness.pages import figures as draw
from ...harness.pages.figures import Plot
from ...harness.pages.graphs import diagrams
from ...harness.results import Results
from .recipes import IHDP, LALONDE, NO_CHANGE


def set_up() -> Plot:
    """The graph that every method is given, for each data set."""

    def confounded(causes: str, treatment: str, outcome: str) -> list[tuple]:
        return [(causes, treatment), (causes, outcome), (treatment, outcome, "marked")]

    graphs = {
        "LaLonde": confounded("background", "training", "earnings"),
        "IHDP": confounded("background", "care", "test score"),
        "Light tunnel": [(light, "sensors", "marked") for light in ("red", "green", "blue")],
    }
    places = {"background": (1, 1), "training": (0, -1), "earnings": (2, -1), "care": (0, -1)}
    places |= {"test score": (2, -1), "red": (0, 1), "green": (0, 0), "blue": (0, -1)}
    return diagrams(graphs, places=places | {"sensors": (2, 0)})


def lalonde(results: Results) -> Plot:
    table = results.select(part=LALONDE)[["setting", "method", "estimate", "low", "high", "truth"]]
    colours, groups = draw.palette(results.trials.method), table.groupby("setting", sort=False)
    figure, axes = draw.panels(1, len(groups), 2.7, sharey=True)
    for panel, (name, own) in zip(axes.flat, groups, strict=True):
        for row in own.itertuples():
            panel.plot([row.low, row.high], [row.method] * 2, color=colours[row.method])
            panel.plot(row.estimate, row.method, "o", color=colours[row.method])
        panel.axvline(own.truth.mean(), color=draw.GREY, linestyle="dashed")
        panel.set(title=f"{name} controls", xlabel="effect, in dollars")
        panel.locator_params("x", nbins=3)
    axes[0, 0].set(ylabel="method")
    axes[0, 0].invert_yaxis()
    return Plot(figure, table)


def ihdp(results: Results) -> Plot:
    table = results.select(part=IHDP)[["method", "seed", "effect_error", "pehe"]]
    colours = draw.palette(results.trials.method)
    figure, axes = draw.panels(1, 2, 2.8, sharey=True)
    titles = {"effect_error": "error of the average effect", "pehe": "PEHE"}
    for panel, (measure, title) in zip(axes.flat, titles.items(), strict=True):
        sns.stripplot(
            table, x=measure, y="method", hue="method", palette=colours, jitter=0, ax=panel
        )
        panel.set(xscale="log", xlabel=title)
    return Plot(figure, table)


def tunnel(results: Results) -> Plot:
    changes = results.tables["tunnel"]
    models = changes[changes.method != NO_CHANGE]
    changes = models if models.predicted.notna().any() else changes
    colours = draw.palette(results.trials.method)
    figure, ((panel,),) = draw.panels(1, 1, 3.6)
    panel.axline((0, 0), slope=1, color=draw.GREY, linewidth=0.8)
    sns.scatterplot(changes, x="measured", y="predicted", hue="method", palette=colours, ax=panel)
    panel.set(xlabel="measured change, deviations", ylabel="predicted change, deviations")
    draw.shared_legend(figure)
    return Plot(figure, changes)
