"""The chapter's figures."""

from ...harness.pages import figures as draw
from ...harness.pages.figures import Plot
from ...harness.pages.graphs import diagrams
from ...harness.results import Results, select
from . import GRID_ANGLES
from .recipes import BILINEAR, BLIND

ANGLES = [f"{angle:g}°" for angle in GRID_ANGLES]
DONORS = [f"h of {row}" for row, _ in enumerate(ANGLES, 1)]
COLUMNS = {"angle": ANGLES, "colour": DONORS, "both": list(map("{}\n{}".format, ANGLES, DONORS))}


def set_up() -> Plot:
    causes = [(cause, "outcome") for cause in ("digit", "angle", "hidden colour")]
    return diagrams(
        {"How the data are made": [("digit", "angle"), *causes], "The PC graph": causes},
        height=2.1,
        places={"digit": (0, 1), "angle": (0, 0), "hidden colour": (0, -1), "outcome": (1, 0)},
        filled=["digit", "angle", "outcome"],
    )


def counterfactuals(results: Results, query: str) -> Plot:
    painters = [m for m in results.trials.method.unique() if f"{m}, {query}" in results.pictures]
    figure, axes = draw.panels(1, len(painters), 8.4 / max(2, len(painters)))
    for panel, method in zip(axes.flat, painters, strict=True):
        picture = results.pictures[f"{method}, {query}"]
        panel.imshow(picture, extent=(0.5, 6.5, 6.5, 0.5), interpolation="nearest")
        panel.set_xticks(range(1, 7), ["seen", *COLUMNS[query]])
        panel.set(title=method, xlabel="question", ylabel="unseen digit")
        panel.grid(False)
    return Plot(figure)


def hidden_size(results: Results, sampling: str) -> Plot:
    sweep = results.select(part="sweep", setting=sampling)
    table = draw.ranges(sweep, ["method", "hidden"], "mse_unseen")
    main = results.select(part="main", setting=sampling)
    figure, ((panel,),) = draw.panels(1, 1, 3)
    draw.curves(panel, table, "hidden", draw.palette(table.method), marker="o")
    for name, style in {BLIND: "dashed", BILINEAR: "dotted"}.items():
        # On bilinear targets the exact turn has no error, which a log scale cannot show.
        if (level := select(main, method=name).mse_unseen.mean()) > 0:
            panel.axhline(level, color=draw.GREY, linestyle=style, label=name)
    panel.set(
        xscale="log",
        yscale="log",
        xlabel="d_h, the size of the hidden node",
        ylabel="MSE on unseen digits",
    )
    draw.shared_legend(figure)
    return Plot(figure, table)
