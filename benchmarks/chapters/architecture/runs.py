"""One row for each run, with what its curves say of it."""

import pandas as pd

from ...harness.results import Results, select
from ...harness.verdicts import with_only
from ...tasks.images import RUN, TRAINED, errors
from . import LONGER, NEGATIVES
from .recipes import Settings
from .scoring import ENDING, at_last_epoch
from .stated import EPOCHS

# "At once" is within this share of the training.
EARLY = 0.1


def courses(results: Results) -> pd.DataFrame:
    """Return the course of the images' edges in each run.

    `irrelevant_early` is the other image's strongest edge as a share of the image's, early on.
    `direct_leads_for` is the share of the training before another edge out of the image beats the
    direct one.
    """
    routes = results.tables.get("routes", results.trials[:0].assign(epoch=0.0))
    run = [routes[label] for label in RUN]
    elapsed = routes.epoch / routes.epoch.groupby(run).transform("max")
    leads = routes.direct.ge(routes.from_image).groupby(run).cummin()
    irrelevant = (routes.from_other / routes.from_image).where(elapsed >= 0.99 * EARLY)
    early, led = irrelevant.groupby(run).first(), elapsed.where(leads, 0).groupby(run).max()
    return pd.DataFrame({"irrelevant_early": early, "direct_leads_for": led})


def described(results: Results, trials: pd.DataFrame) -> pd.DataFrame:
    """Add how each run ends, how many `epochs` it lasts, and its `courses`."""
    curves = select(results.tables["curves"], stage=TRAINED)
    trials = at_last_epoch(Settings.of(results), trials, curves, "error_before_pruning")
    trials = trials.join(curves.groupby(RUN).epoch.max().rename("epochs"), on=RUN)
    return trials.assign(fine_tuned_error=errors(trials)).join(courses(results), on=RUN)


def chosen(results: Results, groups: list[tuple[str, str, str]]) -> pd.DataFrame:
    """Return the runs of each part, method and data set. A longer run replaces its short one."""
    trials = pd.concat(results.select(part=p, method=m, setting=data) for p, m, data in groups)
    same = trials[RUN].replace({"method": {LONGER: NEGATIVES}})
    return described(results, trials[~same.duplicated(keep="last")])


def runs(
    results: Results, groups: list[tuple[str, str, str]], measures: tuple[str, ...]
) -> pd.DataFrame:
    return with_only(chosen(results, groups), "epochs", *ENDING, *measures)


def hours_at_size(runs: pd.DataFrame) -> float:
    """Return the cost of as many runs of the paper's length, at the pace of these."""
    return (runs.seconds / runs.epochs).mean() * EPOCHS * len(runs) / 3600
