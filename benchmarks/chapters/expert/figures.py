"""The chapter's figures."""

from ...harness.pages import figures as draw
from ...harness.pages.figures import Plot
from ...harness.pages.graphs import diagrams
from ...harness.results import Results
from .trial import ASKED, TRUSTED, UNASKED

SHOWN = TRUSTED, UNASKED, ASKED
# The axis ends here, in deviations of the outcome, so that a few wide ranges do not hide the rest.
LIMIT = 2


def set_up() -> Plot:
    """One guessed arrow decides whether severity must be adjusted for."""
    rest = [("dose", "recovery"), ("severity", "recovery")]
    graphs = {
        "The search guesses": [("dose", "severity", "guessed"), *rest],
        "The data also allow": [("severity", "dose", "guessed"), *rest],
        "The expert settles it": [("severity", "dose", "marked"), *rest],
    }
    places = {"dose": (0, 0), "severity": (1, 1), "recovery": (2, 0)}
    return diagrams(graphs, height=1.7, places=places)


def answers(results: Results) -> Plot:
    """Each answer's interval or range, less the truth, in the order of the best guess's error."""
    trials = results.trials[results.trials.method.isin(SHOWN)].dropna(subset="covered")
    errors = trials[["estimate", "low", "high"]].sub(trials.truth, axis=0).add_suffix("_less_truth")
    table = trials[["method", "setting", "seed", "part", "covered"]].join(errors)
    table = table.sort_values("estimate_less_truth")
    figure, (axes,) = draw.panels(1, len(SHOWN), 3.2, sharey=True)
    for panel, method in zip(axes, SHOWN, strict=True):
        own = table[table.method == method].reset_index()
        for covered, name, colour in (1, "holds the truth", draw.BLUE), (0, "misses", draw.ORANGE):
            some = own[own.covered == covered]
            ends = some.low_less_truth, some.high_less_truth
            panel.vlines(some.index, *ends, color=colour, linewidth=0.7, label=name)
            panel.plot(some.index, some.estimate_less_truth, ".", color=colour, markersize=2.5)
        panel.axhline(0, color=draw.GREY, linewidth=0.8)
        panel.set(title=method, xlabel="effects, sorted", xticks=[], ylim=(-LIMIT, LIMIT))
    axes[0].set(ylabel="answer − truth, in deviations")
    draw.shared_legend(figure)
    return Plot(figure, table)
