"""The chapter's figure."""

from benchmarks.harness.pages import figures as draw
from benchmarks.harness.results import Results


def errors(results: Results) -> draw.Plot:
    table = draw.ranges(results.trials, ["setting", "method"], "error")
    figure, ((panel,),) = draw.panels(1, 1, 2.5)
    draw.dots(panel, table, "setting", table.setting, draw.palette(table.method))
    panel.set(xlabel="sample", ylabel="error of the slope")
    draw.shared_legend(figure)
    return draw.Plot(figure, table)
