"""The claims about counterfactual images. Both are judged on the same runs, under two recipes.

The nine networks train in threes, in the plan's order: as stated, the best reading, and that with
the other d_h. Only the clock stops them, never a score. A run that has not reached its last epoch
stays in the plan with no score, and the parts that read it stay open.
"""

from collections.abc import Callable
from dataclasses import replace

import pandas as pd

from ...harness import margins
from ...harness.results import Results
from ...harness.sources import Setting, compare, over_grid
from ...harness.verdicts import (
    AS_STATED,
    BEST_READING,
    UNKNOWN,
    Cell,
    Claim,
    Judgement,
    interval,
    part,
    with_only,
)
from ...recipes.arms import AS_LISTED
from .. import PAPER
from .recipes import BLIND, HOURS_A_RUN, Settings
from .stated import CFQP, DEVIATION, PAINTER, REPORTED

ERRORS = ["mse_unseen", "mse_40", "mse_colour", "mse_both"]
# A picture "works" if it has at most this share of the error of a model that is blind to colour.
SHARE_OF_BLIND = 0.25


def variations(results: Results, reading: str) -> pd.DataFrame:
    """Return a recipe's runs. One that diverged guesses the colour, as the blind model does."""
    trials = results.select(part=reading)
    diverged = trials.message.astype(str).str.contains("diverge|not finite", na=False)
    blind = trials[trials.method.eq(BLIND)].set_index("seed")
    errors = {n: trials[n].mask(diverged, trials.seed.map(blind[n])) for n in ERRORS}
    trials = trials.assign(**errors, diverged=diverged)
    return with_only(trials, "options", "hidden", *ERRORS, "diverged")


def paintings(results: Results, reading: str) -> pd.DataFrame:
    runs = variations(results, reading)
    return runs[runs.method.eq(PAPER) & runs.options.eq(AS_LISTED)]


def _unless_diverged(cell: Cell, *runs: pd.DataFrame) -> Cell:
    return replace(cell, diverged=any(own.diverged.any() for own in runs))


def mse(results: Results) -> Judgement:
    """On unseen digits, the squared error is as low as the paper's. It is under CFQP's by at least
    half as much as the paper's is: App. F calls the two comparable, but §3.2 claims that lead.
    """
    runs, where = results.trials, "a new angle"
    ours = margins.errors_of_seeds(runs.mse_unseen, DEVIATION)
    lead = -margins.errors_of_seeds(runs.mse_unseen - CFQP, DEVIATION)
    cells = part("as low an error", margins.figure(where, "MSE", ours, REPORTED, DEVIATION))
    cells += part("ahead of CFQP", margins.gain(where, "CFQP's MSE − ours", lead, CFQP - REPORTED))
    cells = [_unless_diverged(cell, runs) for cell in cells]
    return Judgement(cells, f"a squared error of {ours.mean:.5f}")


def robust(results: Results) -> Judgement:
    """A redrawing works if its error on unseen digits is at most a quarter of that of a model which
    is blind to colour. It must at 40°, in another digit's colour, and with that colour and a new
    angle together. Each other value of d_h must give the MSE of the listed one, and work: two
    networks that both guess are alike too. If a recipe runs no other, that part stays open.
    """
    graphs = results.select(method=PAPER).set_index("seed")
    ours, others = graphs[graphs.options.eq(AS_LISTED)], graphs[graphs.options.ne(AS_LISTED)]
    blind = results.select(method=BLIND).set_index("seed")

    def same(where: str, other: pd.DataFrame) -> Cell:
        change = interval(other.mse_unseen - ours.mse_unseen) if len(other) else UNKNOWN
        cell = margins.no_difference(where, "change in MSE", change, CFQP - REPORTED, 0)
        return _unless_diverged(cell, ours, other)

    def works(where: str, measure: str, runs: pd.DataFrame = ours) -> Cell:
        share = interval(runs[measure] / blind[measure])
        cell = margins.pictured(where, "MSE / blind", share, at_most=SHARE_OF_BLIND)
        return _unless_diverged(cell, runs)

    sizes = [same("no other d_h", others)] if others.empty else []
    for size, own in others.groupby("hidden"):
        sizes += [same(where := f"d_h = {size:g}", own), works(where, "mse_unseen", own)]
    cells = part("another hidden size works, with the same error", *sizes)
    cells += part("an unseen angle works", works("40°", "mse_40"))
    colours = works("colour", "mse_colour"), works("colour and angle", "mse_both")
    cells += part("a new colour works, also with a new angle", *colours)
    share = ours.mse_40.mean(skipna=False) / blind.mse_40.mean(skipna=False)
    return Judgement(cells, f"at 40°, {share:.0%} of a colour-blind model's error")


def _recipe(results: Results, reading: str, **labels: str) -> list[Setting]:
    settings = Settings.of(results)
    data = {"count": settings.scored, "train": settings.rows}
    return over_grid(
        compare(trial.options | data | {"sampling": trial.setting}, PAINTER)
        for trial in settings.planned(part=reading, method=PAPER, **labels)
    )


def _twice(claim: Claim, runs: Callable[[Results, str], pd.DataFrame], **labels: str) -> Claim:
    """Return a claim at our best reading, with itself as stated."""

    def under(reading: str) -> Claim:
        return replace(
            claim,
            runs=lambda results: runs(results, reading),
            recipe=lambda results: _recipe(results, reading, **labels),
            hours_at_size=lambda found: HOURS_A_RUN * runs(found, reading).method.eq(PAPER).sum(),
        )

    return replace(under(BEST_READING), as_stated=under(AS_STATED))


ERROR = Claim(
    "pc-coloured",
    "§3.2, Fig. 4c",
    "A PC graph redraws a coloured digit at another angle better than the best earlier method",
    f"a squared error of {REPORTED}, against {CFQP}",
    mse,
    PAPER,
)
ROBUSTNESS = Claim(
    "pc-coloured-robust",
    "Figs. 4c, 21",
    "The redrawing works alike for any hidden size. It works at an unseen angle and a new colour",
    "pictures, and a table of hidden sizes",
    robust,
    PAPER,
)
CLAIMS = _twice(ERROR, paintings, label=AS_LISTED), _twice(ROBUSTNESS, variations)
