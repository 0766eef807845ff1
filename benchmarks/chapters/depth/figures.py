"""The chapter's figures."""

from itertools import pairwise

from ...harness.pages import figures as draw
from ...harness.pages.figures import Plot
from ...harness.pages.graphs import diagrams
from ...harness.results import Results
from . import SETTLED


def set_up() -> Plot:
    """How far news of the label travels in one step, under each way to relax."""
    chain = ["image", "layer 1", "layer 2", "layer 3", "label"]
    forwards = [(source, target, "faint") for source, target in pairwise(chain)]
    back = [(target, source, "marked") for source, target in pairwise(chain[1:])]
    graphs = {
        "One step on the values": [*forwards, back[-1]],
        "One step on the errors": forwards + back,
    }
    return diagrams(graphs, 1, 1.1, {name: (x, 0) for x, name in enumerate(chain)})


def settling(results: Results) -> Plot:
    table = results.tables["settling"][["way", "seed", "steps", "excess"]]
    table = table.assign(percent_above=100 * table.excess).drop(columns="excess")
    figure, axes = draw.panels(1, 1, 3)
    panel, colours = axes[0, 0], draw.palette(table.way)
    for (way, _), curve in table.groupby(["way", "seed"], sort=False):
        panel.plot(curve.steps, curve.percent_above, color=colours[way], linewidth=1, label=way)
    panel.axhline(100 * SETTLED, color=draw.GREY, linestyle="--", linewidth=1)
    panel.set(xscale="log", yscale="log", xlabel="steps", ylabel="energy above the least, %")
    panel.set_ylim(bottom=50 * SETTLED)
    draw.shared_legend(figure)
    return Plot(figure, table)
