"""What a worker runs: one method's estimate of an effect. It never sees the truth."""

import warnings
from collections.abc import Mapping, Sequence
from pkgutil import resolve_name
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd

Edges = Sequence[tuple[str, str]]


def _fitted(
    adapter: str, options: Mapping[str, Any], table: pd.DataFrame, edges: Edges, seed: int
) -> Any:
    graph, unwatched = nx.DiGraph(edges), lambda *_: None
    fit = resolve_name(f"{adapter}:fit")
    return fit(graph, [table], [seed], linear=False, callback=unwatched, **options)[0]


def estimate(
    adapter: str,
    options: Mapping[str, Any],
    table: pd.DataFrame,
    edges: Edges,
    seed: int,
    on_treated: bool,
) -> dict[str, Any]:
    """Return the average effect and `each` row's. A model with `effect` gives an interval too."""
    model, outcome = _fitted(adapter, options, table, edges, seed), table.columns[-1]
    with warnings.catch_warnings(action="ignore"):  # They are returned, as `notes`.
        control, treated = (model.counterfactual(table, {"treat": t})[outcome] for t in (0, 1))
        found = _averaged(np.asarray(treated - control), table, on_treated)
        if hasattr(model, "effect"):
            given = {"treat": 1} if on_treated else {}
            effect = model.effect("treat", outcome, control=0, treated=1, given=given)
            found |= {"estimate": effect.value, "low": effect.low, "high": effect.high}
            found["poor_overlap"] = any("overlap" in note for note in effect.notes)
    return found


def baseline(kind: str, table: pd.DataFrame, on_treated: bool) -> dict[str, Any]:
    """Fit each arm by its mean (`raw`), or by a regression on the other columns (`arms`)."""
    x, y = table.iloc[:, :-1].assign(treat=1.0), table.iloc[:, -1]
    x = x if kind == "arms" else x[["treat"]]
    control, treated = (
        np.linalg.lstsq(x[table.treat == t], y[table.treat == t])[0] for t in (0, 1)
    )
    return _averaged(x.to_numpy() @ (treated - control), table, on_treated)


def _averaged(each: np.ndarray, table: pd.DataFrame, on_treated: bool) -> dict[str, Any]:
    return {"each": each, "estimate": each[table.treat == 1].mean() if on_treated else each.mean()}


def shifted_means(
    adapter: str,
    options: Mapping[str, Any],
    table: pd.DataFrame,
    edges: Edges,
    shifts: Mapping[str, tuple[str, list[float]]],
) -> dict[str, np.ndarray]:
    """Return every column's mean under each shift: a variable, and the values that it is set to."""
    model, facts = _fitted(adapter, options, table, edges, 0), table.head(1000)
    with warnings.catch_warnings(action="ignore"):  # Every shift lies outside the data.
        return {
            name: np.mean([model.counterfactual(facts, {cause: x}).mean() for x in values], axis=0)
            for name, (cause, values) in shifts.items()
        }


def unchanged_means(table: pd.DataFrame, shifts: Mapping[str, object]) -> dict[str, np.ndarray]:
    return dict.fromkeys(shifts, table.mean().to_numpy())
