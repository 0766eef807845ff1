"""Table 1 of Russo and Toni (2022), as published and under a fair protocol."""

from collections.abc import Collection, Iterator
from typing import Any

import pandas as pd

from ...datasets import tabular
from .folds import FLAWS
from .trial import CANDIDATE
from ...harness.results import Results, select, trial_table
from ...harness.trials import Outcome, Trial
from ...harness.workspace import FAIR, PUBLISHED, Settings, Workspace
from ...tasks.discovery import edge_table

CASTLE, INJECTED, PARTIAL, REFINED = "CASTLE", "Injected", "Partial", "Refined"
WORKERS = "benchmarks.injection.real_trial"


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


def castle_trial(
    settings: Settings, name: str, table: pd.DataFrame, rows: int, flaws: Collection[str], part: str
) -> Trial:
    """The two protocols also run Adult's rules, and every τ at the largest size."""
    plan, whole = settings["tables"][name], len(flaws) in (0, len(FLAWS))
    rate = plan["rates"][(rows > 200) + (rows > 500)]
    largest = rows == max(plan["rows"])
    updates = plan.get("largest_updates" if largest else "updates", plan.get("updates"))
    rules = None
    if name == "adult" and whole:
        rules = tabular.adult_rules(list(table)).constraints(table).allowed
    arguments = {
        "folds": _folds(settings, name, table, rows, flaws),
        "recipe": settings["recipe"] | {"learning_rate": rate, "updates": updates},
        "threshold": plan["threshold"],
        "shares": settings["shares"]
        if "test threshold" not in flaws or (whole and largest)
        else [],
        "rules": rules,
    }
    labels = {"part": part, "setting": name, "rows": rows}
    return Trial(f"{WORKERS}:castle", arguments, labels, settings["limit"])


def _predictor_trials(settings: Settings, name: str, table: pd.DataFrame) -> Iterator[Trial]:
    sizes = settings["tables"][name]["rows"]
    for method, entry in settings["predictors"].items():
        adapter = f"benchmarks.methods.{entry['adapter']}"
        for rows in (n for n in sizes if n in entry.get("rows", sizes) or n == max(sizes)):
            arguments = {"folds": _folds(settings, name, table, rows, ()), "name": method}
            arguments |= {"adapter": adapter, "options": entry.get("options", {})}
            labels = {"part": FAIR, "setting": name, "rows": rows}
            function, check = f"{WORKERS}:predictor", "benchmarks.contracts:finite"
            yield Trial(function, arguments, labels, settings["limit"], (adapter,), check=check)


def fold_rows(trial: Trial, outcome: Outcome) -> list[dict[str, Any]]:
    """Return a row for each arm and fold. `seed` is the outer fold, and `inner` the inner one."""
    folds = trial.arguments["folds"]
    arms = dict.fromkeys(key.split("/")[0] for key in outcome.values)
    rows = []
    for arm in arms or ([trial.arguments["name"]] if trial.imports else [CASTLE, INJECTED]):
        for member in range(folds["outer"] * folds["inner"]):
            row = dict(zip(("seed", "inner"), divmod(member, folds["inner"]), strict=True))
            for key, values in outcome.values.items():
                if key.startswith(f"{arm}/"):
                    measure = key.split("/")[1].replace("graph", "edges")
                    measure = measure.replace("score", "auc" if folds["classify"] else "mse")
                    row[measure] = values[member].sum()
            rows.append({**trial.labels, "method": arm, **outcome.columns, **row})
    # The candidates' time is part of choosing τ, so the arms share it.
    count = sum(not row["method"].startswith(CANDIDATE) for row in rows)
    return [row | {"seconds": outcome.seconds / count} for row in rows]


def run(settings: Settings, workspace: Workspace) -> Results:
    tables, advice = tabular.load(list(settings["tables"]), workspace.data / "tables")
    trials = []
    for name, table in tables.items():
        for rows in reversed(settings["tables"][name]["rows"]):  # The longest first.
            for protocol, flaws in {PUBLISHED: FLAWS, FAIR: ()}.items():
                trials.append(castle_trial(settings, name, table, rows, flaws, protocol))
        trials += _predictor_trials(settings, name, table)
    done = list(zip(trials, workspace.run(trials, "real data"), strict=True))

    everything = trial_table([row for pair in done for row in fold_rows(*pair)])
    everything = everything.sort_values("rows", kind="stable")
    curve = everything.method.str.startswith(CANDIDATE)
    curves = everything[curve].assign(
        share=lambda t: t.method.str.removeprefix(CANDIDATE).astype(float)
    )
    curves = curves[curves.rows == curves.groupby("setting").rows.transform("max")]
    graphs = [pd.DataFrame(columns=["source", "target", "part", "method"])]
    for trial, outcome in done:
        if f"{REFINED}/graph" in outcome.values and trial.labels["rows"] == max(
            settings["tables"]["adult"]["rows"]
        ):
            for arm in (INJECTED, PARTIAL, REFINED):
                edges = edge_table(outcome.values[f"{arm}/graph"][0], list(tables["adult"]))
                graphs.append(edges.assign(part=trial.labels["part"], method=arm))
    table = everything[~curve]
    scores = select(table, part=PUBLISHED, method=INJECTED).reindex(columns=["auc"])
    figures = {
        "curves": curves.drop(columns=["method", "seconds", "message"]),
        "adult": pd.concat(graphs),
    }
    return Results(table, scores.mean().add_prefix(f"{PUBLISHED} / ").to_dict(), figures, advice)
