"""The chapter's tables."""

import pandas as pd

from ...harness.pages.text import REPORTED, spread
from ...harness.results import Results, select
from ...harness.trials import PENDING
from ...tasks.images import RUN, diverged
from .. import OURS
from .claims import (
    DEGENERATE_ERROR,
    FIGURE_5D,
    direct_lead,
    ended_early,
    is_stand_in,
    late_gain,
    looks_made,
    options_of,
    stages,
)
from .experiment import ACYCLIC, DIVERGING, L1_ALONE, NEGATIVES

BEFORE, AFTER = "before fine-tuning", "after fine-tuning"


def _fine_tuned(trials: pd.DataFrame, measure: str) -> pd.Series:
    """Return the measure of those trials in which fine-tuning changed it."""
    last = trials[measure].dropna()
    return last[last != trials[f"{measure}_before_pruning"][last.index]]


def _later(results: Results, trials: pd.DataFrame) -> str:
    count = (ended_early(results, trials) & ~diverged(trials)).sum()
    return f"; then {count} diverged" if count else ""


def errors(results: Results) -> pd.DataFrame:
    main, paper = results.select(part="main"), FIGURE_5D.set_index(["dataset", "method"])
    rows = {}
    for (data, method), trials in main.groupby(["setting", "method"], sort=False):
        short = method in (ACYCLIC, NEGATIVES, L1_ALONE) and is_stand_in(results, str(method))
        theirs = paper.reindex([(data, str(method).lower())]).iloc[0]
        rows[data, f"{method}{' (stand-in)' * short}"] = {
            REPORTED: "{:g} ± {:g}".format(*theirs) if theirs.notna().all() else None,
            BEFORE: spread(trials.error_before_pruning),
            AFTER: spread(trials.error) if len(_fine_tuned(trials, "error")) else None,
            "shapes": shapes(trials) + _later(results, trials),
        }
    return pd.DataFrame(rows).T.rename_axis(["data", "method"]).loc[main.setting.unique()]


def shapes(trials: pd.DataFrame, measure: str = "shape") -> str:
    names = trials[measure].mask(diverged(trials), "diverged")
    counts = names.mask(trials.status.eq(PENDING), "not run yet").value_counts()
    return "; ".join(f"{count} × {name}" for name, count in counts.items())


def choices(results: Results, method: str) -> pd.DataFrame:
    """Return each reading's validation error, and the graph that it ends with."""
    trials = results.select(part="choices")
    trials = trials[trials.method.str.startswith(method)]
    tuned = _fine_tuned(trials, "validation_error")
    table = {
        "data": trials.setting,
        "reading": trials.options,
        "validation error": trials.validation_error_before_pruning.map("{:.1f}".format)
        .where(trials.status == "ok")
        .mask(diverged(trials), "diverged"),
        **({AFTER: tuned.map("{:.1f}".format)} if len(tuned) else {}),
        "shape": trials["shape"],
        "cycles": trials.cycles.where(trials.cycles.str.len() > 0),
    }
    return pd.DataFrame(table).set_index(["data", "reading"])


def divergence(results: Results) -> pd.DataFrame:
    """Return how long each reading of a run that diverged lasts, and how well it does."""
    trials = results.select(part="choices", method=DIVERGING)
    table = {
        "reading": trials.options,
        "epochs": looks_made(results, trials).fillna(0).astype(int).astype(str),
        "diverged": ended_early(results, trials).map({True: "yes", False: "no"}),
        "validation error": trials.validation_error.map("{:.1f}".format, na_action="ignore"),
        "shape": trials["shape"],
    }
    return pd.DataFrame(table)[trials.status.ne(PENDING)].set_index("reading")


def negative_runs(results: Results) -> pd.DataFrame:
    """Return how each run of negative samples stands at its best epoch, and how it goes on."""
    trials = results.select(part="main", status="ok")
    trials = trials[trials.method.str.startswith(NEGATIVES)]
    looks = results.tables["curves"].round({"epoch": 3})
    looks = looks.merge(results.tables["routes"], on=[*RUN, "epoch"]).merge(trials[RUN])
    best = looks.loc[looks.groupby(RUN).validation_error.idxmin()].set_index(RUN)
    best = trials[RUN].join(best, on=RUN)
    last = trials[RUN].join(looks.groupby(RUN).validation_error.last(), on=RUN).validation_error
    then = pd.Series("it trains on", trials.index)
    then = then.mask(last > DEGENERATE_ERROR, "its query diverges")
    table = {
        "data": trials.setting + trials.method.str.removeprefix(NEGATIVES),
        "seed": trials.seed,
        "test error": trials.error.map("{:.1f}".format),
        "best epoch": best.epoch.map("{:.2g}".format),
        "direct": best.direct.map("{:.2f}".format),
        "hidden": best.hierarchy.map("{:.2f}".format),
        "late gain": late_gain(results, trials).map("{:.2f}".format),
        "then": then.mask(ended_early(results, trials), "its training diverges"),
    }
    return pd.DataFrame(table).set_index(["data", "seed"])


def two_images(results: Results, part: str) -> pd.DataFrame:
    """Return the strengths that Fig. 5b follows, in each run of the paper's method on 2-MNIST."""

    def named(table: pd.DataFrame) -> pd.DataFrame:
        own = select(table[table.method != OURS], part=part, setting="2-mnist")
        seeds = own.method + ", seed " + own.seed.astype(str)
        return own.assign(run=seeds if part == "main" else own.options)

    routes, trials = named(results.tables["routes"]), named(results.select(status="ok"))
    early, late = stages(routes, "run")
    table = {
        "irrelevant, early": early.from_other,
        "relevant, early": early.from_image,
        "direct, at the end": late.direct,
        "hidden, at the end": late.hierarchy,
    }
    words = {
        "direct leads for": (direct_lead(routes, "run") / late.epoch).map("{:.0%}".format),
        "validation error": trials.set_index("run").validation_error.map("{:.1f}".format),
    }
    return pd.DataFrame(table).map("{:.2f}".format).assign(**words)


def sweep(results: Results) -> pd.DataFrame:
    rows = {
        (method, f"{l1:g}"): {
            "test error": spread(own.error, 1),
            "layouts": shapes(own, "layout") + _later(results, own),
        }
        for (method, l1), own in results.select(part="sweep").groupby(["method", "l1"])
    }
    return pd.DataFrame(rows).T.rename_axis(["method", "ω"])


def settings(results: Results) -> pd.DataFrame:
    rows = {}
    for method in (ACYCLIC, NEGATIVES, L1_ALONE):
        options = options_of(results, method)
        structure = options["structure"]
        rows[method] = {
            **{name: options[name] for name in ("epochs", "batch", "steps")},
            "γ": options["rate"],
            "α": options["learning_rate"],
            "β": structure["learning_rate"],
            "ω": structure["l1"],
            "η": structure.get("acyclicity", 0),
        }
    return pd.DataFrame(rows).T.map("{:g}".format).rename_axis("method")
