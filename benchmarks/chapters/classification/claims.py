"""The claims about the fully connected classifier."""

from functools import partial
from pathlib import Path

import pandas as pd

from ...harness import margins
from ...harness.results import Results, select
from ...harness.verdicts import Cell, Claim, Judgement, interval, part, with_only
from .. import PAPER
from ..classifiers import DATA_SETS, ENDING, at_last_epoch, spoilt_by
from . import stated
from .experiment import GRID, asked_as_trained
from .recipes import Settings

# Salvatori et al. (2024), Figure 5d.
FIGURE_5D = pd.read_csv(Path(__file__).with_name("published.csv"))
PUBLISHED = FIGURE_5D.set_index(["dataset", "method"])
_MEANS = PUBLISHED.test_error_percent_mean.unstack()
REPORTED_LEAD = (_MEANS.conditional - _MEANS.interventional).mean()
QUERIES = {"conditional": "conditioning", "interventional": "intervening"}
# A run has converged if its last error is at most this many times its best.
CONVERGED = 1.1


def judged(results: Results, *parts: str) -> pd.DataFrame:
    """Return the paper's method in these parts, each graph asked as it was trained."""
    trials = results.select(method=PAPER).loc[lambda own: own.part.isin(parts)]
    trials = trials.astype({"incremental": bool, "steps": int})
    return at_last_epoch(Settings.of(results), trials, asked_as_trained(results), "error")


def runs_of(results: Results, parts: tuple[str, ...], **labels: str) -> pd.DataFrame:
    return with_only(select(judged(results, *parts), **labels), *GRID, *ENDING)


def side_by_side(runs: pd.DataFrame, key: str, measure: str = "last_error") -> pd.DataFrame:
    others = ["setting", *(name for name in GRID if name != key), "seed"]
    return runs.pivot(index=others, columns=key, values=measure)


def _lead(runs: pd.DataFrame) -> pd.Series:
    both = side_by_side(runs, "training")
    return both.conditional - both.interventional


def _point(data: str, incremental: bool, steps: int, rate: float, learning_rate: float) -> str:
    learning = "iPC" if incremental else "PC"
    return f"{data}, {learning}, T = {steps}, γ = {rate:g}, α = {learning_rate:g}"


def query_accuracy(results: Results) -> Judgement:
    """Intervening has the lower error at each setting that was run, which is a random sample of the
    grid and the setting that the paper names as its best. At that one, and on average over both
    data sets, it leads by at least half as much as in the paper.
    """
    runs, measure = results.trials, "intervening's lead, in points of error"
    everywhere = [
        spoilt_by(own, margins.gain(_point(*point), measure, interval(_lead(own))))
        for point, own in runs.groupby(["setting", *GRID[1:]])
    ]
    main = select(runs, part="main")
    lead = interval(_lead(main).groupby("seed").mean(skipna=False))
    best = spoilt_by(main, margins.gain("the best setting", measure, lead, REPORTED_LEAD))
    return Judgement(
        part("intervening wins at every setting", *everywhere)
        + part("it wins by almost 2 points at the best one", best),
        f"at the best setting, intervening leads by {lead.mean:.0f} points "
        f"({lead.low:.0f} to {lead.high:.0f})",
    )


def full_graph(results: Results) -> Judgement:
    """At the setting that the paper names as its best, each of its four errors comes back."""
    cells: list[Cell] = []
    for (data, query), own in results.trials.groupby(["setting", "training"], sort=False):
        mean, deviation = PUBLISHED.loc[data, query]
        ours = margins.errors_of_seeds(own.last_error, deviation)
        cell = margins.figure(f"{data}, {query}", "error, %", ours, mean, deviation)
        cells += part(f"{QUERIES[query]} on {DATA_SETS[data]}", spoilt_by(own, cell))
    errors = results.trials.last_error
    return Judgement(
        cells, f"errors of {errors.min():.0f} to {errors.max():.0f}% at the last epoch"
    )


def converges(results: Results) -> Judgement:
    """Every run ends with a validation error that is within a tenth of its best."""
    runs = results.trials
    rose = runs.last_validation_error > CONVERGED * runs.best_validation_error
    unsettled = (rose | runs.diverged).astype(float).where(runs.last_error.notna())
    cell = margins.always("every run", "runs that end above their best", unsettled)
    measured = f"{unsettled.sum():.0f} of {unsettled.count()} runs end well above their best error"
    return Judgement(part("every run converges", cell), measured)


def incremental(results: Results) -> Judgement:
    """Over a random sample of the grid, with interventional queries, iPC ends with a lower error
    than plain PC. It is more stable if its validation error ends nearer to its best.
    """
    runs = results.trials
    runs = runs.assign(relapse=runs.last_validation_error - runs.best_validation_error)
    cells = []
    for text, measure, name in (
        ("more accurate", "last_error", "last error"),
        ("more stable", "relapse", "last error − best"),
    ):
        both = side_by_side(runs, "incremental", measure)
        lead = (both[False] - both[True]).groupby(["setting", *GRID[2:]]).mean(skipna=False)
        cell = margins.gain("sampled settings", f"{name}, PC − iPC", interval(lead))
        cells += part(text, spoilt_by(runs, cell))
    means = runs.groupby("incremental").last_error.mean(skipna=False)
    measured = f"runs end with {means[True]:.0f}% error under iPC, and {means[False]:.0f}% without"
    return Judgement(cells, measured)


CLAIMS = (
    Claim(
        "pc-query-accuracy",
        "Fig. 5d, App. E",
        "A fully connected graph classifies better if the image is set than if it is only observed",
        f"it does at every setting, and at the best by {REPORTED_LEAD:.1f} points",
        query_accuracy,
        PAPER,
        partial(runs_of, parts=stated.EVERY_RUN),
        stated.of_both_queries,
    ),
    Claim(
        "pc-full-graph",
        "Fig. 5d",
        "That graph gets under a tenth of the digits wrong, and under a fifth of the clothes",
        "errors of 9.9% and 18.3% by conditioning, 7.9% and 16.6% by intervening",
        full_graph,
        PAPER,
        partial(runs_of, parts=("main",)),
        stated.of_best_setting,
    ),
    Claim(
        "pc-converges",
        "App. E",
        "That graph's training always converges before the 20th epoch",
        "a statement, with no numbers",
        converges,
        PAPER,
        partial(runs_of, parts=stated.EVERY_RUN),
        stated.of_every_run,
    ),
    Claim(
        "pc-ipc",
        "Fig. 20",
        "Updating the weights at every step of relaxation is more accurate and more stable",
        "a picture, with no numbers",
        incremental,
        PAPER,
        partial(runs_of, parts=("grid",), training="interventional"),
        stated.of_updates,
    ),
)
