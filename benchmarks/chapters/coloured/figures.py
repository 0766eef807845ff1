"""The chapter's figures."""

import pandas as pd

from ...harness.pages import figures as draw
from ...harness.pages.figures import Plot
from ...harness.pages.graphs import diagrams
from ...harness.results import Results, select
from .. import PAPER
from . import GRID_ANGLES
from .recipes import BILINEAR, BLIND
from .stated import CFQP, REPORTED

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


def errors(runs: pd.DataFrame) -> Plot:
    runs = select(runs, method=PAPER)
    runs = runs.assign(size=runs.hidden.map("d_h = {:g}".format))
    table = draw.ranges(runs, ["part", "size"], "mse_unseen")
    figure, ((panel,),) = draw.panels(1, 1, 3)
    draw.dots(panel, table, "size", table["size"], draw.palette(table.part), by="part")
    for name, level, style in [("The paper", REPORTED, "dashed"), ("CFQP", CFQP, "dotted")]:
        panel.axhline(level, color=draw.GREY, linestyle=style, label=name)
    panel.set(xlabel="size of the hidden node", ylabel="MSE on unseen digits")
    panel.set_ylim(0, 1.1 * max(CFQP, table.highest.max()))
    draw.shared_legend(figure)
    return Plot(figure, table)


def counterfactuals(results: Results, painters: list[str], query: str) -> Plot:
    """A painter is a judged recipe, or a method of the part `main`."""
    figure, axes = draw.panels(1, len(painters), 8.4 / max(2, len(painters)))
    for panel, method in zip(axes.flat, painters, strict=True):
        picture = results.pictures[f"{method}, {query}"]
        panel.imshow(picture, extent=(0.5, 6.5, 6.5, 0.5), interpolation="nearest")
        panel.set_xticks(range(1, 7), ["seen", *COLUMNS[query]])
        panel.set(title=method, xlabel="question", ylabel="unseen digit")
        panel.grid(False)
    return Plot(figure)


def hidden_size(results: Results) -> Plot:
    sweep = results.select(part="sweep", status="ok")
    table = draw.ranges(sweep, ["method", "hidden"], "mse_unseen")
    main = results.select(part="main", setting=sweep.setting.iloc[0])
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
