"""The chapter's figures."""

import pandas as pd

from ...harness.pages import figures as draw
from ...harness.pages.figures import Plot
from ...harness.pages.graphs import diagrams
from ...harness.results import select
from .experiment import BASELINE, INJECTED
from .tables import LINE, MEASURES

STYLES = {
    BASELINE: {"color": draw.ORANGE, "marker": "o"},
    INJECTED: {"color": draw.BLUE, "marker": "o"},
    LINE: {"color": draw.GREY, "linestyle": "dashed"},
}


def set_up() -> Plot:
    """The joint network of three variables, told that A causes Y."""
    shared, places, edges = "shared\nlayers", dict[str, tuple[float, float]](), []
    for height, name in zip((1, 0, -1), "ABY", strict=True):
        first, output = f"first layer\nfor {name}", f"prediction\nof {name}"
        places |= {name: (0, height), first: (1, height), output: (3, height)}
        edges += [
            (other, first, "cut" if other + name == "YA" else "arrow")
            for other in "ABY"
            if other != name
        ]
        edges += [(first, shared, "faint"), (shared, output, "faint")]
    return diagrams({"The joint network": edges}, 1, 2.8, places | {shared: (2, 0)}, "ABY")


def along_samples(table: pd.DataFrame) -> Plot:
    """`table` has the means `by_samples`."""
    sources = table.source.unique()
    figure, axes = draw.panels(2, len(sources), 2.4, sharex=True, sharey="row")
    for row, measure in zip(axes, MEASURES.values(), strict=True):
        for panel, source in zip(row, sources, strict=True):
            for series, own in select(table, source=source, measure=measure).groupby("series"):
                panel.plot(own.s, own["mean"], label=series, markersize=4, **STYLES[series])
        row[0].set(ylabel=measure, ylim=(0, None))
    for top, bottom, source in zip(*axes, sources, strict=True):
        top.set_title(source)
        bottom.set_xlabel("rows for each node, s")
    draw.shared_legend(figure)
    return Plot(figure, table)
