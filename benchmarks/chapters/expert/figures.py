"""The chapter's figure."""

from ...harness.pages import figures as draw
from ...harness.pages.figures import Plot
from ...harness.results import Results
from .trial import ASKED, TRUSTED, UNASKED

SHOWN = TRUSTED, UNASKED, ASKED
# The axis ends here, in deviations of the outcome, so that a few wide ranges do not hide the rest.
LIMIT = 2


def answers(results: Results) -> Plot:
    """Each answer's interval or range, less the truth, in the order of the best guess's error."""
    table = results.trials[results.trials.method.isin(SHOWN)].dropna(subset="covered")
    figure, (axes,) = draw.panels(1, len(SHOWN), 3.2, sharey=True)
    for panel, method in zip(axes, SHOWN, strict=True):
        own = table[table.method == method]
        own = own.iloc[(own.estimate - own.truth).argsort()].reset_index()
        for covered, name, colour in (1, "holds the truth", draw.BLUE), (0, "misses", draw.ORANGE):
            some = own[own.covered == covered]
            ends = some.low - some.truth, some.high - some.truth
            panel.vlines(some.index, *ends, color=colour, linewidth=0.7, label=name)
            panel.plot(some.index, some.estimate - some.truth, ".", color=colour, markersize=2.5)
        panel.axhline(0, color=draw.GREY, linewidth=0.8)
        panel.set(title=method, xlabel="effects, sorted", xticks=[], ylim=(-LIMIT, LIMIT))
    axes[0].set(ylabel="answer − truth, deviations")
    draw.shared_legend(figure)
    return Plot(figure, table)
