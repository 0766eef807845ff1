"""The chapter's figure."""

from ...harness.pages import figures as draw
from ...harness.pages.figures import Plot
from ...harness.results import Results
from . import SETTLED


def settling(results: Results) -> Plot:
    table = results.tables["settling"][["way", "seed", "steps", "excess"]]
    figure, axes = draw.panels(1, 1, 3)
    panel, colours = axes[0, 0], draw.palette(table.way)
    for (way, _), curve in table.groupby(["way", "seed"], sort=False):
        panel.plot(curve.steps, 100 * curve.excess, color=colours[way], linewidth=1, label=way)
    panel.axhline(100 * SETTLED, color=draw.GREY, linestyle="--", linewidth=1)
    panel.set(xscale="log", yscale="log", xlabel="steps", ylabel="energy above the least, %")
    panel.set_ylim(bottom=50 * SETTLED)
    draw.shared_legend(figure)
    return Plot(figure, table)
