"""CASTLE+ against Injected on synthetic data. It sees the known edges, never the true graph."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ...datasets.additive import additive
from ...methods.castle_recipe import Recipe, leak

# The fair protocol tries the τ that keep these shares of Eq. 2's edges, each for a short time.
SHARES, TRIAL_SHARE = (0.05, 0.15, 0.3, 0.6), 0.05


def arms(
    source: Mapping[str, Any],
    rows: int,
    test_rows: int,
    known: Mapping[str, np.ndarray],
    seeds: Sequence[int],
    recipe: Mapping[str, Any],
) -> dict[str, np.ndarray]:
    """Return `arm/measure` for each seed. `known` holds each injected arm's edges, (K, D, D).

    `CASTLE+` trains once. `Control` trains on like an injected arm, but with no mask.
    """
    ends = [rows, rows * 5 // 4]
    data = np.stack([additive(rows=ends[1] + test_rows, seed=s, **source)["data"] for s in seeds])
    train, validation, test = np.split(data, ends, axis=1)
    trainer = Recipe(**recipe)
    base = trainer.fit(trainer.network(train.shape[2], seeds), train, validation)
    masks = {"Control": base.allowed} | {a: ~k.swapaxes(1, 2) for a, k in known.items()}
    networks = {a: trainer.fit(base.inject(mask), train, validation) for a, mask in masks.items()}
    briefly = trainer.options(train, TRIAL_SHARE)
    found = {}
    for arm, network in {"CASTLE+": base, **networks}.items():
        found[f"{arm}/weights"] = weights = network.adjacency()
        found[f"{arm}/mse"] = network.errors(test, target_only=True).mean(axis=1)
        found[f"{arm}/leak"] = leak(network, test)
        if arm in masks:
            taus = network.thresholds(SHARES)
            graphs = network.edges(weights, taus)
            _, chosen = network.refine(graphs, train, validation, choose_on=["all"], **briefly)
            found[f"{arm}/threshold"] = taus[chosen, np.arange(len(seeds))]
    return found
