"""One run of the arms of Table 1, or of a plain predictor, on one table."""

from collections.abc import Mapping
from pkgutil import resolve_name
from typing import Any

import numpy as np

from ...methods.castle_recipe import Recipe, edges_on_cycles, leak
from .folds import split
from .recipes import CASTLE

INJECTED, PARTIAL, REFINED = "Injected", "Partial", "Refined"
ZERO, HALF, QUARTER = "τ = 0", "half of the edges of τ = 0", "a quarter of the edges of τ = 0"
# Validation rows choose among the τ that keep these shares of Eq. 2's edges. Each is an arm too.
SHARES = {QUARTER: 0.25, HALF: 0.5, ZERO: 1.0}


def castle(
    folds: Mapping[str, Any],
    recipe: Mapping[str, Any],
    thresholds: Mapping[str, float],
    masks: Mapping[str, np.ndarray],
) -> dict[str, Any]:
    """Return `arm/measure`.

    Arguments:
        folds: The arguments of `split`.
        recipe: The fields of `Recipe`.
        thresholds: Each arm's fixed τ. Without any, validation rows choose Injected's.
        masks: The edges that each further arm may use. With Partial's, there is Refined too.
    """
    data, flaws, trainer = split(**folds), folds["flaws"], Recipe(**recipe)
    train, validation = data.train, data.validation
    fresh = trainer.network(train.shape[1], [folds["seed"]], data.classify)
    base = trainer.fit(fresh, train, validation)
    # A fair control trains on like the other arms, but without a mask.
    arms = {CASTLE: base if "trains once" in flaws else trainer.fit(base, train, validation)}
    if "head start" in flaws:
        base = trainer.fit(fresh, np.vstack([train, validation]), data.test)

    shares = base.thresholds(list(SHARES.values()))[:, 0]
    taus = dict(thresholds or zip(SHARES, shares, strict=True))
    graphs = base.edges(base.adjacency()[0], list(taus.values()))
    candidates, (chosen,) = base.refine(graphs, train, validation, **trainer.options())
    arms |= zip(taus, candidates, strict=True)
    if not thresholds:
        arms[INJECTED], taus[INJECTED] = candidates[chosen], shares[chosen]
    if PARTIAL in masks:
        masks = {**masks, REFINED: masks[PARTIAL] & arms[INJECTED].allowed[0]}
    arms |= {arm: trainer.fit(base.inject(mask), train, validation) for arm, mask in masks.items()}

    found: dict[str, Any] = {f"{arm}/threshold": tau for arm, tau in taus.items()}
    for arm, network in arms.items():
        measures = data.scores(network.predict(data.test, target_only=True)[0, :, 0])
        measures |= {"graph": network.allowed[0], "leak": leak(network, data.test)}
        measures["epochs"] = network.epochs_[0]
        found |= {f"{arm}/{name}": value for name, value in measures.items()}
    return found | {f"{INJECTED}/on_cycles": edges_on_cycles(arms[INJECTED].allowed[0])}


def predictor(folds: Mapping[str, Any], adapter: str, options: Mapping[str, Any]) -> dict[str, Any]:
    """A predictor gets the training and the validation rows, and may split them as it likes."""
    data, make = split(**folds), resolve_name(f"{adapter}:estimator")
    rows, x = np.vstack([data.train, data.validation]), data.test[:, :-1]
    model = make(data.classify, folds["seed"], **options).fit(rows[:, :-1], rows[:, -1])
    scores = data.scores(model.predict_proba(x)[:, 1] if data.classify else model.predict(x))
    return {f"predictor/{name}": value for name, value in scores.items()}
