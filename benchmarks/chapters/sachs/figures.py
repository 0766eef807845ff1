"""The chapter's figures."""

from math import ceil

from ...harness.pages import figures as draw
from ...harness.pages.figures import Plot
from ...harness.pages.graphs import as_graph, draw_against, edge_legend
from ...harness.results import Results, select


def graphs(results: Results, sample: str, scale: str) -> Plot:
    trials = results.select(setting=sample, part=scale, seed=0)
    edges = select(results.tables["edges"], setting=sample, part=scale)
    figure, axes = draw.panels(ceil(len(trials) / 3), 3, 3)
    for panel in axes.flat:
        panel.set_axis_off()
    for panel, trial in zip(axes.flat, trials.itertuples(), strict=False):
        if ended := trial.status == "ok":
            found = as_graph(select(edges, method=trial.method))
            draw_against(panel, as_graph(results.tables["consensus"]), found)
        panel.set_title(f"{trial.method}: {f'SHD {trial.shd:.0f}' if ended else trial.status}")
    edge_legend(figure)
    return Plot(figure, edges)
