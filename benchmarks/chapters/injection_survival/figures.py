"""The chapter's figures."""

import pandas as pd

from ...harness.pages import figures as draw
from ...harness.pages.figures import Plot
from ...harness.pages.graphs import diagrams
from ...harness.results import Results, select
from ..injection_real.figures import table_panels
from ..protocols import SHOWN


def set_up() -> Plot:
    places = {"parent": (0, 0), "target": (1, 0), "child": (2, 0), "outside\nchange": (2, 1)}
    parent, child = ("parent", "target", "marked"), ("target", "child")
    graphs = {
        "In training": [parent, child],
        "At test time": [parent, (*child, "cut"), ("outside\nchange", "child")],
    }
    return diagrams(graphs, 2, 1.8, places, ["target"])


def both_protocols(table: pd.DataFrame) -> Plot:
    """`table` has the `error_ratios`."""
    figure, panels = table_panels([*table.setting.unique()])
    for name, panel in panels.items():
        own = select(table, setting=name)
        draw.dots(panel, own, "N", own.N, draw.palette(SHOWN.values()), by="source")
        panel.axhline(1, color=draw.GREY, linewidth=1)
        panel.set(title=name, xlabel="N", ylabel="Injected's error / CASTLE's", yscale="log")
    draw.shared_legend(figure)
    return Plot(figure, table)


def shifts(results: Results) -> Plot:
    table = draw.quartiles(results.trials, ["setting", "method"], "mse")
    figure, ((panel,),) = draw.panels(1, 1, 3.2)
    draw.dots(panel, table, "setting", table.setting, draw.palette(table.method))
    panel.set(yscale="log", xlabel="what happened to the target's non-parents", ylabel="MSE")
    draw.shared_legend(figure, columns=3)
    return Plot(figure, table)
