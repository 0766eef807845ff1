"""Table 1 as published and under a fair protocol, beside plain predictors."""

from collections.abc import Collection, Iterator
from dataclasses import asdict, dataclass
from functools import partial
from math import nan

import pandas as pd

from ...datasets import tabular
from ...datasets.registry import named
from ...harness.experiment import Experiment, Job, Scores
from ...harness.results import Results
from ...harness.rows import Gain, Loss, Row
from ...harness.trials import Outcome, Trial
from ...harness.workspace import Settings, Workspace
from ...methods.castle_recipe import BATCH, USUAL_EPOCHS
from ...tasks.discovery import edge_table
from .. import FAIR, PUBLISHED
from .folds import FLAWS
from .trial import CANDIDATE

CASTLE, INJECTED, PARTIAL, REFINED = "CASTLE", "Injected", "Partial", "Refined"


@dataclass(kw_only=True)
class FoldRow(Row):
    """`part` is the protocol, `rows` is N, `seed` the outer fold and `inner` the inner one."""

    rows: int | None = None
    inner: int | None = None
    threshold: float = nan
    auc: Gain = nan
    mse: Loss = nan
    edges: float = nan
    leak: Loss = nan
    on_cycles: float = nan


def plan(settings: Settings, workspace: Workspace) -> Iterator[Job]:
    for name, table in tabular.load(list(settings["tables"]), workspace.data).items():
        sizes = settings["tables"][name]["rows"]
        for rows in sizes:
            for protocol, flaws in {PUBLISHED: FLAWS, FAIR: ()}.items():
                labels = {"part": protocol, "setting": name, "rows": rows}
                trial = castle_trial(settings, name, table, flaws, labels)
                drawn = list(table) if rows == max(sizes) else []
                yield Job(trial, partial(score, columns=drawn), size(trial))
            for method, entry in settings["predictors"].items():
                if rows in entry.get("rows", sizes) or rows == max(sizes):
                    labels = {"part": FAIR, "method": method, "setting": name, "rows": rows}
                    trial = _predictor_trial(settings, entry, table, labels)
                    yield Job(trial, partial(score, columns=[]), size(trial))


def castle_trial(
    settings: Settings, name: str, table: pd.DataFrame, flaws: Collection[str], labels: Settings
) -> Trial:
    """The two protocols also run Adult's rules, and every τ at the largest size."""
    own, rows, whole = settings["tables"][name], labels["rows"], len(flaws) in (0, len(FLAWS))
    rate, largest = own["rates"][(rows > 200) + (rows > 500)], rows == max(own["rows"])
    updates = own.get("largest_updates" if largest else "updates", own.get("updates"))
    rules = None
    if name == "adult" and whole:
        rules = tabular.adult_rules(list(table)).constraints(table).allowed
    every_threshold = "test threshold" not in flaws or (whole and largest)
    arguments = {
        "folds": _folds(settings, name, table, rows, flaws),
        "recipe": settings["recipe"] | {"learning_rate": rate, "updates": updates},
        "threshold": own["threshold"],
        "shares": settings["shares"] if every_threshold else [],
        "rules": rules,
    }
    return Trial(f"{__package__}.trial:castle", arguments, labels, settings["limit"])


def _predictor_trial(
    settings: Settings, entry: Settings, table: pd.DataFrame, labels: Settings
) -> Trial:
    adapter = f"benchmarks.methods.{entry['adapter']}"
    arguments = {
        "folds": _folds(settings, labels["setting"], table, labels["rows"], ()),
        "adapter": adapter,
        "options": entry.get("options", {}),
    }
    function, check = f"{__package__}.trial:predictor", "benchmarks.tasks.contracts:finite"
    return Trial(function, arguments, labels, settings["limit"], (adapter,), check=check)


def _folds(
    settings: Settings, name: str, table: pd.DataFrame, rows: int, flaws: Collection[str]
) -> Settings:
    return {
        "table": table.to_numpy(),
        "rows": rows,
        "classify": name in tabular.CLASSIFIED,
        "balance": name == "adult",
        "flaws": list(flaws),
        **settings["folds"],
    }


def size(trial: Trial) -> float:
    folds, cap = trial.arguments["folds"], trial.arguments.get("recipe", {}).get("updates")
    updates = USUAL_EPOCHS * folds["rows"] / BATCH
    return folds["outer"] * folds["inner"] * min(updates, cap or updates)


def fold_rows(trial: Trial, outcome: Outcome, arms: Collection[str]) -> Iterator[FoldRow]:
    """Yield a row for each arm and fold. A predictor's trial has one arm, and its own label."""
    folds = trial.arguments["folds"]
    fields = {"graph": "edges", "score": "auc" if folds["classify"] else "mse"}
    for arm in arms:
        for member in range(folds["outer"] * folds["inner"]):
            measures: Settings = {}
            for key, values in outcome.values.items():
                if (name := key.removeprefix(f"{arm}/")) != key:
                    measures[fields.get(name, name)] = values[member].sum()
            seed, inner = divmod(member, folds["inner"])
            yield FoldRow(**{"method": arm, **trial.labels}, seed=seed, inner=inner, **measures)


def score(trial: Trial, outcome: Outcome, columns: list[str]) -> Scores:
    """With the table's `columns`, keep the curve over τ and the first fold's graphs too."""
    if trial.imports:
        return Scores(fold_rows(trial, outcome, ["predictor"]))
    arms = [CASTLE, INJECTED, *([] if trial.arguments["rules"] is None else [PARTIAL, REFINED])]
    tables = {}
    if columns:
        shares = {f"{CANDIDATE}{share}": share for share in trial.arguments["shares"]}
        curve = pd.DataFrame(map(asdict, fold_rows(trial, outcome, shares)))
        curve["share"] = curve.method.map(shares)
        tables["curves"] = curve[["share", "seed", "inner", "threshold", "auc", "mse", "edges"]]
    if columns and f"{REFINED}/graph" in outcome.values:
        tables["adult"] = pd.concat(
            edge_table(outcome.values[f"{arm}/graph"][0], columns).assign(method=arm)
            for arm in arms[1:]
        )
    return Scores(fold_rows(trial, outcome, arms), tables)


def headline(results: Results) -> dict[str, float]:
    return {f"{PUBLISHED} / auc": results.select(part=PUBLISHED, method=INJECTED).auc.mean()}


EXPERIMENT = Experiment(
    row=FoldRow, plan=plan, headline=headline, reads=lambda settings: named(*settings["tables"])
)
