"""The claims about the fully connected classifier."""

from pathlib import Path

import pandas as pd

from ...harness.results import Results
from ...harness.verdicts import Cell, Claim, Judgement, interval
from .. import PAPER
from .experiment import GRID

# Salvatori et al. (2024), Figure 5d.
FIGURE_5D = pd.read_csv(Path(__file__).with_name("published.csv"))


def grid_trials(results: Results) -> pd.DataFrame:
    """Return the paper's method at every point of its grid."""
    trials = results.select(method=PAPER)
    return trials[trials.part.isin(["main", "grid"])].astype({"incremental": bool, "steps": int})


def _side_by_side(trials: pd.DataFrame, key: str) -> pd.DataFrame:
    others = ["part", "setting", *(name for name in GRID if name != key), "seed"]
    return trials.pivot(index=others, columns=key, values="error")


def best(trials: pd.DataFrame) -> pd.Series:
    """Return each seed's test error at the options that did best on validation images."""
    chosen = trials.fillna({"validation_error": 100}).groupby("options").validation_error.mean()
    return trials[trials.options == chosen.idxmin()].set_index("seed").error


def query_accuracy(results: Results) -> Judgement:
    """Each query is asked of a graph that was trained with it. At every setting the interventional
    one has the lower test error, by at least 0.1 points. At the best setting of each, chosen on
    validation images, it leads by at least 1.5.
    """
    trials, cells, words = grid_trials(results), [], []
    errors = _side_by_side(trials, "training")
    gaps = errors.interventional - errors.conditional
    for (part, data, ipc, steps, rate, alpha), gap in gaps.groupby(gaps.index.names[:-1]):
        name = f"{data}, {part}: {'iPC' if ipc else 'PC'}, T = {steps}, γ = {rate:g}, α = {alpha:g}"
        cells.append(Cell(name, "interventional − conditional error", interval(gap), -0.1))
    wins = f"lower error at {sum(cell.value.mean < 0 for cell in cells)} of {len(cells)} settings"
    for data, own in trials[trials.part == "main"].groupby("setting", sort=False):
        do, given = (best(own[own.training == kind]) for kind in ("interventional", "conditional"))
        cells.append(Cell(f"{data}, best", "the same difference", interval(do - given), -1.5))
        words.append(f"{do.mean():.1f}% against {given.mean():.1f}%")
    return Judgement(cells, f"{' and '.join(words)}; {wins}")


def incremental(results: Results) -> Judgement:
    """For each query, over the settings of the grid: iPC's mean error is at least 0.1 points below
    PC's, and its deviation between settings is no larger.
    """
    errors = _side_by_side(grid_trials(results), "incremental")
    errors = errors[errors.groupby(["part", "setting"])[True].transform("count") > 0]
    cells = []
    for (data, training), own in errors.groupby(["setting", "training"]):
        seeds, name = own.groupby("seed"), f"{data}, {training}"
        mean, sd = seeds.mean(skipna=False), seeds.std(skipna=False)
        cells.append(Cell(name, "mean error, iPC − PC", interval(mean[True] - mean[False]), -0.1))
        cells.append(Cell(name, "deviation, iPC − PC", interval(sd[True] - sd[False]), 0))
    means = errors.mean()
    return Judgement(cells, f"mean error {means[True]:.1f}% with iPC, {means[False]:.1f}% with PC")


CLAIMS = (
    Claim(
        "pc-query-accuracy",
        "Fig. 5d, App. E",
        "On a fully connected graph, intervening beats conditioning at every setting",
        "7.9% against 9.9% and 16.6% against 18.3%",
        query_accuracy,
        PAPER,
    ),
    Claim(
        "pc-ipc",
        "Fig. 20",
        "iPC is more accurate and more stable than PC",
        "figures only",
        incremental,
        PAPER,
    ),
)
