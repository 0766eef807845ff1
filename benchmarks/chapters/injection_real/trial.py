"""The arms of Table 1, and plain predictors, on the folds of one table."""

from collections.abc import Mapping, Sequence
from pkgutil import resolve_name
from typing import Any

import numpy as np

from pc_engine import CastleNetwork

from ...methods.castle_recipe import Recipe, edges_on_cycles, leak
from .folds import Folds, nested

CANDIDATE = "share "


def castle(
    folds: Mapping[str, Any],
    recipe: Mapping[str, Any],
    threshold: float,
    shares: Sequence[float],
    rules: np.ndarray | None,
) -> dict[str, np.ndarray]:
    """Return `arm/measure` for each member, (K,).

    Arguments:
        folds: The arguments of `nested`.
        threshold: The authors' τ, which they chose on test scores.
        shares: The candidate τ keep these shares of Eq. 2's edges, fewest first. Each is an arm.
        rules: The edges that common sense allows, for the arms Partial and Refined.
    """
    data, flaws, trainer = nested(**folds), folds["flaws"], Recipe(**recipe)
    train, validation, members = data.train, data.validation, np.arange(len(data.train))
    fresh = trainer.network(train.shape[2], members.tolist(), data.classify)
    stop = data.test if "test stopping" in flaws else validation
    base = trainer.fit(fresh, train, validation)
    arms = {"CASTLE": base}
    if "more training" in flaws:
        base = trainer.fit(fresh, np.concatenate([train, validation], axis=1), stop)
    else:  # The control trains on too, without a mask.
        arms["CASTLE"] = trainer.fit(base, train, validation)

    taus = dict(zip([f"{CANDIDATE}{s}" for s in shares], base.thresholds(shares), strict=True))
    if "test threshold" in flaws:
        taus["Injected"] = np.full(len(members), threshold)
    graphs = base.edges(base.adjacency(), list(taus.values()))
    candidates, chosen = base.refine(graphs, train, validation, **trainer.options(train))
    arms |= zip(taus, candidates, strict=True)
    found = {f"{arm}/threshold": tau for arm, tau in taus.items()}
    for arm, network in arms.items():
        found |= _measured(arm, network, data)
    if "Injected" not in arms:
        for measure in ("threshold", "score", "graph", "leak"):
            each = np.stack([found[f"{arm}/{measure}"] for arm in taus])
            found[f"Injected/{measure}"] = each[chosen, members]
    if rules is not None:
        for arm, graph in {"Partial": rules, "Refined": rules & found["Injected/graph"]}.items():
            found |= _measured(arm, trainer.fit(base.inject(graph), train, validation), data)
    found["Injected/on_cycles"] = np.array(list(map(edges_on_cycles, found["Injected/graph"])))
    return found


def _measured(arm: str, network: CastleNetwork, data: Folds) -> dict[str, np.ndarray]:
    return {
        f"{arm}/score": data.score(network.predict(data.test, target_only=True)[..., 0]),
        f"{arm}/graph": network.allowed,
        f"{arm}/leak": leak(network, data.test),
    }


def predictor(
    folds: Mapping[str, Any], adapter: str, options: Mapping[str, Any]
) -> dict[str, np.ndarray]:
    """A predictor gets the training and the validation rows, and may split them as it likes."""
    data, make = nested(**folds), resolve_name(f"{adapter}:estimator")
    predictions = []
    for seed, (train, validation, test) in enumerate(zip(*data[:3], strict=True)):
        rows = np.vstack([train, validation])
        model = make(data.classify, seed, **options).fit(rows[:, :-1], rows[:, -1])
        x = test[:, :-1]
        predictions.append(model.predict_proba(x)[:, 1] if data.classify else model.predict(x))
    return {"predictor/score": data.score(np.stack(predictions))}
