"""The claims about the fully connected classifier. Both queries are put to each trained graph."""

from dataclasses import replace
from pathlib import Path

import pandas as pd

from ...harness import margins
from ...harness.results import Results, select
from ...harness.verdicts import Cell, Claim, Judgement, interval, part, twice, with_only
from ...tasks.images import CHANCE_ERROR, RUN, diverged
from .. import PAPER
from . import stated
from .experiment import GRID, asked_as_trained
from .recipes import GRIDS, SWAPPED, Settings

# Salvatori et al. (2024), Figure 5d.
FIGURE_5D = pd.read_csv(Path(__file__).with_name("published.csv"))
PUBLISHED = FIGURE_5D.set_index(["dataset", "method"])
_MEANS = PUBLISHED.test_error_percent_mean.unstack()
REPORTED_LEADS = _MEANS.conditional - _MEANS.interventional
QUERIES = {"conditional": "conditioning", "interventional": "intervening"}
DATA_SETS = {"mnist": "digits", "fashion-mnist": "clothes"}
# An error above this is hardly better than guessing. A query that diverges has one.
GUESSING = 80
# The policy's margins for a figure, and for no cost.
RELAPSE_SHARE, RELAPSE_POINTS = margins.SHARE, REPORTED_LEADS.min() / 2


def judged(results: Results, *parts: str, scored_on: str = "error") -> pd.DataFrame:
    """Return the paper's method in these parts, with each of the `QUERIES`' errors at last.

    `last` and `best` are validation errors of the query that trained it. A run whose training
    diverged can only guess.
    """
    trials = results.select(method=PAPER).loc[lambda own: own.part.isin(parts)]
    planned = Settings.of(results).planned(method=PAPER)
    epochs = {(t.part, t.label): t.options["epochs"] for t in planned}
    curves = asked_as_trained(results).groupby(RUN)
    seen = curves.validation_error.agg(["last", "min", "size"]).assign(end=curves.epoch.max())
    seen = trials[RUN].join(seen, on=RUN)
    # Rounding to whole updates moves the end by at most half the time between two looks.
    reach = seen.end + 0.75 * seen.end / seen["size"]
    stopped = diverged(trials) | reach.lt([epochs[t.part, t.options] for t in trials.itertuples()])
    errors = {name: trials[f"{scored_on}_{name}"] for name in QUERIES} | {"last": seen["last"]}
    ending = pd.DataFrame(errors).mask(stopped, CHANCE_ERROR, axis=0)
    ending["diverged"] = ending["last"].gt(GUESSING)
    ending["best"] = seen["min"].fillna(ending["last"])
    return trials.astype({"incremental": bool, "steps": int}).join(ending)


def _runs(results: Results, *parts: str) -> pd.DataFrame:
    return with_only(judged(results, *parts), *GRID, *QUERIES, "last", "best", "diverged")


def every_run(results: Results, reading: str) -> pd.DataFrame:
    return _runs(results, reading, SWAPPED[reading], GRIDS[reading])


def both_learnings(results: Results, reading: str) -> pd.DataFrame:
    return _runs(results, reading, SWAPPED[reading])


def _spoilt_by(runs: pd.DataFrame, cell: Cell, *queries: str) -> Cell:
    """A run that diverged never supports a claim. Nor does one of these `queries` that guesses."""
    guesses = runs[[*queries]].gt(GUESSING).any(axis=None)
    return replace(cell, diverged=bool(runs.diverged.any() or guesses))


def query_accuracy(results: Results) -> Judgement:
    """Intervening has the lower test error in every run: at the paper's best γ and T, and on a
    random sample of its grid. At those best values, and on average over both data sets, it leads by
    at least half as much as in the paper.
    """
    runs = results.trials.assign(lead=lambda own: own.conditional - own.interventional)
    behind = runs.lead.le(0).astype(float).where(runs.lead.notna())
    everywhere = margins.always("every run", "runs in which intervening does not lead", behind)
    main = runs[runs.part.isin(GRIDS)]
    lead = interval(main.groupby("seed").lead.mean(skipna=False))
    measure = "intervening's lead, in points of error"
    best = margins.gain("the best setting", measure, lead, REPORTED_LEADS.mean())
    return Judgement(
        part("intervening wins at every setting", _spoilt_by(runs, everywhere, *QUERIES))
        + part("it wins by almost 2 points at the best one", _spoilt_by(main, best, *QUERIES)),
        f"intervening leads in {behind.eq(0).sum()} of {behind.count()} runs, and at the best "
        f"setting by {lead.mean:+.1f} points",
    )


def full_graph(results: Results) -> Judgement:
    """At the paper's best γ and T, each of its four errors comes back."""
    cells: list[Cell] = []
    for data, own in results.trials.groupby("setting", sort=False):
        for query, asking in QUERIES.items():
            mean, deviation = PUBLISHED.loc[data, query]
            ours = margins.errors_of_seeds(own[query], deviation)
            cell = margins.figure(f"{data}, {query}", "error, %", ours, mean, deviation)
            cells += part(f"{asking} on {DATA_SETS[str(data)]}", _spoilt_by(own, cell, query))
    means = results.trials.groupby("setting", sort=False)[[*QUERIES]].mean(skipna=False)
    return Judgement(cells, _errors(means))


def _errors(means: pd.DataFrame) -> str:
    said = (
        f"{' and '.join(means[query].map('{:.1f}%'.format))} by {asking}"
        for query, asking in QUERIES.items()
    )
    return f"errors of {', '.join(said)}"


def relapsed(runs: pd.DataFrame) -> pd.Series:
    """Return 1 for a run that ends well above its best, or guesses. NaN if it has not ended."""
    allowed = (RELAPSE_SHARE * runs.best).clip(lower=RELAPSE_POINTS)
    rose = runs["last"].gt(runs.best + allowed) | runs["last"].gt(GUESSING)
    return rose.astype(float).where(runs["last"].notna())


def converges(results: Results) -> Judgement:
    """No run ends with a validation error that is above its best by more than a tenth of that, or
    by half of the paper's least gain if that is more, which is 0.86 points. Each graph is asked as
    it was trained. An error that is still falling counts as converged.
    """
    rose = relapsed(runs := results.trials)
    cell = margins.always("every run", "runs that end well above their best", rose)
    measured = f"{rose.sum():.0f} of {rose.count()} runs end well above their best error"
    return Judgement(part("every run converges", _spoilt_by(runs, cell)), measured)


def incremental(results: Results) -> Judgement:
    """At the paper's best γ and T, seed by seed and on average over both data sets, iPC ends with a
    lower test error than plain PC, by the interventional query. It is more stable if its validation
    error ends nearer to its best. A run that guesses is as unstable as a run can be.
    """
    runs, cells = results.trials, []
    relapse = (runs["last"] - runs.best).mask(runs["last"].gt(GUESSING), CHANCE_ERROR)
    runs = runs.assign(relapse=relapse)
    for text, measure, name in (
        ("more accurate", "interventional", "last error"),
        ("more stable", "relapse", "last error − best"),
    ):
        plain, ipc = (
            select(runs, incremental=way).groupby("seed")[measure].mean(skipna=False)
            for way in (False, True)
        )
        cell = margins.gain("the best setting", f"{name}, PC − iPC", interval(plain - ipc))
        cells += part(text, _spoilt_by(runs, cell, "interventional"))
    means = runs.groupby("incremental").interventional.mean(skipna=False).reindex([True, False])
    measured = "runs end with {:.1f}% error under iPC, and {:.1f}% without".format(*means)
    return Judgement(cells, measured)


LEAD = Claim(
    "pc-query-accuracy",
    "Fig. 5d, App. E",
    "A fully connected graph classifies better if the image is set than if it is only observed",
    f"it does at every setting, and at the best by {REPORTED_LEADS.mean():.1f} points",
    query_accuracy,
    PAPER,
)
ERRORS = Claim(
    "pc-full-graph",
    "Fig. 5d",
    "That graph's errors on digits and clothes are as low as the paper's, by either query",
    _errors(_MEANS.loc[[*DATA_SETS]]),
    full_graph,
    PAPER,
)
CONVERGENCE = Claim(
    "pc-converges",
    "App. E",
    "That graph's training always converges before the 20th epoch",
    "a statement, with no numbers",
    converges,
    PAPER,
)
IPC = Claim(
    "pc-ipc",
    "Fig. 20",
    "Updating the weights at every step of relaxation is more accurate and more stable",
    "a picture, with no numbers",
    incremental,
    PAPER,
)
CLAIMS = (
    twice(LEAD, every_run, stated.of_every_run),
    twice(ERRORS, _runs, stated.of_best_setting),
    twice(CONVERGENCE, every_run, stated.of_every_run),
    twice(IPC, both_learnings, stated.of_both_learnings),
)
