"""The chapter's tables."""

import pandas as pd

from ...harness.pages.text import REPORTED, spread
from ...harness.results import EXPLORATION, Results, select
from ...harness.trials import PENDING
from ...harness.workspace import Options
from ...tasks.images import errors as errors_or_chance
from .. import OURS
from . import ACYCLIC, L1_ALONE, NEGATIVES, SMALL_STEPS
from .claims import FIGURE_5D
from .recipes import Settings
from .runs import described
from .scoring import BEST, LAST, last_and_best

JUDGED = (L1_ALONE, ACYCLIC, NEGATIVES, SMALL_STEPS)
TUNED = "fine-tuned"


def options_of(results: Results, method: str, part: str = "main") -> Options:
    """Return those of the method's first trial."""
    return Settings.of(results).planned(part=part, method=method)[0].options


def main_runs(results: Results) -> pd.DataFrame:
    """Return the runs that are judged, and those of our own recipe. None, if none ended well."""
    trials = results.select(part="main").loc[lambda own: own.method.isin([*JUDGED, OURS])]
    return described(results, trials) if trials.status.eq("ok").any() else trials[:0]


def recipes(results: Results) -> pd.DataFrame:
    """Return the settings in which the judged recipes differ most."""
    rows = {}
    ran = set(results.select(part="main").method)
    for method in (method for method in JUDGED if method in ran):
        own = options_of(results, method)
        rows[method] = {
            "learning": "iPC" if own.get("incremental") else "plain PC",
            "epochs": f"{own['epochs']:g}",
            "batch": own["batch"],
            "T": own["steps"],
            "γ": f"{own['rate']:.2g}",
            "GELU": "after" if own.get("layers") else "before",
            "pixels": "z-scores" if own["standardise"] else "0 to 1",
            "first adjacency": f"{own['structure']['start']:g}",
            "products": own["products"],
        }
    return pd.DataFrame(rows).T.rename_axis("recipe")


def errors(main: pd.DataFrame) -> pd.DataFrame:
    paper = FIGURE_5D.set_index(["dataset", "method"])
    rows = {}
    for (data, method), runs in main.groupby(["setting", "method"], sort=False):
        theirs = paper.reindex([(data, str(method).lower())]).iloc[0]
        rows[data, method] = {
            REPORTED: "{:g} ± {:g}".format(*theirs) if theirs.notna().all() else None,
            **last_and_best(runs),
            TUNED: spread(runs.error) if runs.error.ne(runs.error_before_pruning).all() else None,
            "shapes": _counted(runs, "shape"),
        }
        if runs.diverged.all():
            rows[data, method][LAST] = "diverged"
    return pd.DataFrame(rows).T.rename_axis(["data", "method"]).loc[main.setting.unique()]


def _counted(runs: pd.DataFrame, measure: str) -> str:
    names = runs[measure].mask(runs.diverged, "diverged")
    counts = names.mask(runs.status.eq(PENDING), "not run yet").value_counts()
    return "; ".join(f"{count} × {name}" for name, count in counts.items())


def two_images(runs: pd.DataFrame) -> pd.DataFrame:
    """Return the strengths that Fig. 5b follows, in each of these runs on 2-MNIST."""
    table = {
        "irrelevant, early": runs.irrelevant_early.map("{:.0%}".format, na_action="ignore"),
        "irrelevant, at the end": (runs.from_other / runs.from_image).map(
            "{:.0%}".format, na_action="ignore"
        ),
        "direct leads for": runs.direct_leads_for.map("{:.0%}".format, na_action="ignore"),
        "direct edge": runs.direct.map("{:.2f}".format, na_action="ignore"),
        "hidden way": runs.hierarchy.map("{:.2f}".format, na_action="ignore"),
    }
    return pd.DataFrame(table).set_index([runs.method, runs.seed])


def sweep(results: Results) -> pd.DataFrame:
    runs = described(results, results.select(part="sweep"))
    rows = {
        (method, f"{l1:g}"): {
            "test error": spread(own.error, 1),
            "layouts": _counted(own, "layout"),
        }
        for (method, l1), own in runs.groupby(["method", "l1"])
    }
    return pd.DataFrame(rows).T.rename_axis(["method", "ω"])


def readings(results: Results, method: str) -> pd.DataFrame:
    """Return each reading's validation error, and the graph that it ends with."""
    runs = described(results, results.select(part="choices", method=method))
    tuned = runs.validation_error.where(
        runs.validation_error.ne(runs.validation_error_before_pruning)
    )
    # That reading is no copy of the text: it has the short runs' batches, steps and rates too.
    names = runs.options.str.replace("the text as written", "none of the choices below")
    table = {
        "data": runs.setting,
        "reading": names.str.removesuffix(" (chosen)"),
        "validation error": runs.validation_error_before_pruning.map(
            "{:.1f}".format, na_action="ignore"
        ),
        TUNED: tuned.map("{:.1f}".format, na_action="ignore"),
        "shape": runs["shape"].mask(runs.diverged, "diverged"),
        "cycles": runs.cycles.where(runs.cycles.str.len() > 0),
    }
    return pd.DataFrame(table).set_index(["data", "reading"]).dropna(axis=1, how="all")


def base_of(results: Results, method: str) -> str:
    """Describe what the readings of a method share, unless a row says otherwise."""
    own = options_of(results, method, "choices")
    return (
        f"{'iPC' if own.get('incremental') else 'plain PC'}, {own['epochs']:g} epochs, batches of "
        f"{own['batch']}, T = {own['steps']}, γ = {own['rate']:.2g} and "
        f"α = {own['learning_rate']:g}. The error is in percent, at the "
        f"{BEST if own.get('best_look') else LAST}"
    )


def set_aside(results: Results) -> pd.DataFrame:
    """Return the other runs of the paper's methods that were scored on test images."""
    planned = results.select(part="main").loc[lambda own: ~own.method.isin(JUDGED)]
    earlier = select(results.tables.get(EXPLORATION, planned[:0]), part="main")
    runs = pd.concat([earlier, planned]).loc[lambda own: own.method.ne(OURS)].sort_values("seed")
    runs = runs.assign(before=errors_or_chance(runs, "error_before_pruning"))

    def listed(values: pd.Series, form: str = ".1f") -> str | None:
        return ", ".join(f"{x:{form}}" for x in values.dropna()) or None

    rows = {
        labels: {
            "seeds": listed(own.seed, "d"),
            "test errors": listed(own.before),
            TUNED: listed(own.error[own.error.ne(own.error_before_pruning)]),
        }
        for labels, own in runs.groupby(["method", "setting", "commit"])
    }
    return pd.DataFrame(rows).T.rename_axis(["method", "data", "commit"])
