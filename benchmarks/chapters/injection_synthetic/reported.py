"""The figures that the paper only plots, from its authors' notebooks (their commit eae6ddc)."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from ...harness.results import select
from .experiment import BASELINE, INJECTED
from .grid import ARMS
from .recipes import DEGREES, FEW_ROWS, MANY_ROWS, NODES, SAMPLES

# The recall of each of the authors' runs, and the means of their bars and re-based lines.
RECALLS = pd.read_csv(Path(__file__).with_name("published.csv"))
MEANS = pd.read_csv(Path(__file__).with_name("published_means.csv"))
BY_SAMPLES, BY_NODES, BY_DEGREE = "samples per node", "nodes", "edges per node"


def reported(by: str, series: str, measure: str = "recall", at: Sequence[int] = ()) -> float:
    """Return a series' mean over the values `at` of its axis, or over all.

    With `{}` for the arm in its name, that is the mean of both arms.
    """
    table = RECALLS.rename(columns={"recall": "mean"}).assign(measure="recall")
    table = select(table if measure == "recall" else MEANS, by=by, measure=measure)
    table = table[table.series.isin([series.format(arm) for arm in ARMS])]
    return table["mean"][table.value.isin(at or table.value)].mean()


def comparable(trials: pd.DataFrame) -> bool:
    """Whether the runs are a sample of the grid that the paper averages over."""
    within = trials.nodes.isin(NODES).all() and trials.samples.isin(SAMPLES).all()
    return bool(within) and {*trials.degree} == {*DEGREES}


def _step(
    by: str, series: str, start: Sequence[int], end: Sequence[int], measure: str = "recall"
) -> float:
    return reported(by, series, measure, end) - reported(by, series, measure, start)


FEW, FEW_INJECTED = (reported(BY_SAMPLES, arm, at=FEW_ROWS) for arm in ARMS)
MANY = reported(BY_SAMPLES, "{}", at=MANY_ROWS)
# The runs do not say which size of graph they had, so this is the only deviation of that mean.
MANY_ERROR = (
    select(RECALLS, by=BY_SAMPLES, series=BASELINE).query("value in @MANY_ROWS").recall.sem()
)
# Injected's recall less the re-based line, by the share of the edges that it knows.
BEYOND = {
    known: reported(BY_DEGREE, f"Injected {known:.0%}")
    - reported(BY_DEGREE, f"{known:.0%}", "rebased")
    for known in (0.1, 0.5)
}
# What the small network changes, and what noise columns do.
SMALL, NOISE = (
    {m: reported(by, new, m) - reported(by, old, m) for m in ("recall", "mse")}
    for by, new, old in ((BY_NODES, "{} M=1", "{} M=3"), (BY_SAMPLES, "{} w/noise", "{}"))
)
# The smallest differences that the paper calls gains: App. B.4's in recall, and B.3's in MSE.
LEAST_GAIN = {"recall": BEYOND[0.1], "mse": -SMALL["mse"]}
FEW_REBASED = reported(BY_SAMPLES, BASELINE, "rebased", FEW_ROWS)
MSE_GAP = reported(BY_SAMPLES, INJECTED, "mse") - reported(BY_SAMPLES, BASELINE, "mse")
# What is left of each trend where the paper says that it has levelled off.
RISE_IN_RECALL = _step(BY_SAMPLES, "{}", [300], [500])
FALL_IN_MSE = -_step(BY_SAMPLES, "{}", [200], MANY_ROWS, "mse")
# How far recall falls from the fewest nodes to the most, and likewise with the edges.
WITH_NODES, WITH_NODES_INJECTED = (-_step(BY_NODES, f"{arm} M=3", [10], [50]) for arm in ARMS)
WITH_EDGES = -_step(BY_DEGREE, BASELINE, [1], [5])
