"""Fit a causal model on a given graph, and answer the three kinds of query."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import nan
from typing import Any

from ..harness.rows import Loss, Row
from ..harness.settings import Method
from ..harness.synthetic import Arrays
from ..harness.trials import Outcome, Trial
from ..harness.workspace import Options
from ..recipes.queries import PAPER_EPOCHS

NAMES = {
    "obs_mmd": "observational MMD",
    "do_mae": "interventional MAE",
    "do_mmd": "interventional MMD",
    "do_meane": "interventional MeanE",
    "do_stde": "interventional StdE",
    "cf_mae": "counterfactual MAE",
    "cf_mse": "counterfactual MSE",
    "cf_sse": "counterfactual SSE",
    "noise_mae": "noise MAE",
    "noise_mse": "noise MSE",
    "noise_sse": "noise SSE",
}


@dataclass(kw_only=True)
class QueryRow(Row):
    """`metrics.queries` defines these. `fit_seconds` is the time of all the trial's seeds."""

    obs_mmd: Loss = nan
    do_mae: float = nan
    do_mmd: Loss = nan
    do_meane: Loss = nan
    do_stde: Loss = nan
    cf_mae: float = nan
    cf_mse: Loss = nan
    cf_sse: float = nan
    noise_mae: Loss = nan
    noise_mse: Loss = nan
    noise_sse: Loss = nan
    fit_seconds: float = nan


def query_trial(
    method: Method | None,
    datasets: Mapping[int, Arrays],
    labels: Options,
    limit: float,
    **problem: Any,
) -> Trial:
    """One trial for all the seeds in `datasets`, so that a method can fit them as a stack.

    With no `method`, the true model answers. `problem` goes to `query_trial.answer`.
    """
    adapter = method.module if method else None
    arguments = {
        "adapter": adapter,
        "options": method.options if method else {},
        "seeds": list(datasets),
        "datasets": list(datasets.values()),
        **problem,
    }
    function, check = f"{__package__}.query_trial:answer", f"{__package__}.contracts:finite"
    return Trial(function, arguments, labels, limit, (adapter,) if adapter else (), check=check)


def size(trial: Trial) -> float:
    epochs = trial.arguments["options"].get("epochs") or PAPER_EPOCHS
    return len(trial.arguments["seeds"]) * epochs


def by_seed(trial: Trial, outcome: Outcome) -> list[Options]:
    """Return the fields of a `QueryRow` for each seed."""
    unmeasured = [{"seed": seed} for seed in trial.arguments["seeds"]]
    return [trial.labels | row for row in outcome.table("scores").to_dict("records") or unmeasured]
