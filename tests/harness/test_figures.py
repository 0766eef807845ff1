"""What a figure draws, against means that are taken here from the recorded trials."""

import matplotlib.pyplot as plt
import pytest

from benchmarks.chapters.classification import figures as classification
from benchmarks.chapters.discovery import figures as discovery
from benchmarks.chapters.queries import figures as queries
from benchmarks.harness.record import Record
from benchmarks.harness.workspace import Workspace

LINKS = ["linear", "non-linear"]


def recorded(chapter, profile="full"):
    return Record.load(Workspace(profile).reference / chapter).results()


def dots(panel):
    """Return the height of each dot, by its place's name and its method."""
    names = [label.get_text() for label in panel.figure.axes[-1].get_xticklabels()]
    return {
        (names[round(x)], line.get_label()): y
        for line in panel.lines
        if line.get_marker() == "o"
        for x, y in line.get_xydata()
    }


@pytest.mark.parametrize(
    ("chapter", "draw", "panels"),
    [
        ("discovery", discovery.wrong_edges, [("raw", "shd"), ("standardised", "shd")]),
        (
            "queries",
            queries.accuracy,
            [(p, m) for m in ("obs_mmd", "do_mmd", "cf_mse") for p in LINKS],
        ),
        ("queries", queries.robustness, [(part, "cf_mse") for part in LINKS]),
    ],
)
def test_each_dot_is_the_plain_mean_of_its_trials(chapter, draw, panels):
    results = recorded(chapter)
    figure, table = draw(results)
    heights = []
    for panel, (part, measure) in zip(figure.axes, panels, strict=True):
        means = results.select(part=part).groupby(["setting", "method"])[measure].mean()
        drawn = dots(panel)
        assert drawn and drawn == pytest.approx({key: means[key] for key in drawn})
        heights += drawn.values()
    assert sorted(heights) == sorted(table["mean"])
    plt.close(figure)


def test_the_grid_of_options_draws_its_table():
    figure, table = classification.grid(recorded("classification", "quick"))
    heights = [height for panel in figure.axes for height in dots(panel).values()]
    assert sorted(heights) == sorted(table["mean"]) and len(heights) == 2 * 2
    plt.close(figure)


def test_curves_on_shared_logarithmic_axes_are_plain_means():
    figure, _ = queries.convergence(results := recorded("queries"))
    last = results.tables["curves"].query("part == 'non-linear' and setting == 'chain'")
    line = figure.axes[-1].lines[0]
    assert line.get_ydata() == pytest.approx(last.groupby("epoch").cf_mae.mean().to_numpy())
    plt.close(figure)
