"""One run of CASTLE+ against Injected. Training sees the known edges, never the true graph."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ...datasets.additive import additive, known_edges
from ...methods.castle_recipe import Recipe, leak
from .. import FAIR, PUBLISHED

PLAIN = "plain"
# The fair protocol tries the τ that keep these shares of Eq. 2's edges, each for a few epochs.
SHARES, BRIEFLY = (0.05, 0.15, 0.3, 0.6), {"epochs": 10, "warm_up": 0}


def arms(
    source: Mapping[str, Any],
    rows: int,
    test_rows: int,
    recipe: Mapping[str, Any],
    known: Sequence[float],
    fair_known: Sequence[float],
    head_start: bool,
) -> dict[str, Any]:
    """Return `arm/measure`, where an arm is `plain`, or a protocol and its share of known edges.

    Arguments:
        source: The arguments of `additive`, but for its rows.
        rows: The training rows. A quarter as many validate.
        test_rows: The rows that measure the MSE.
        recipe: The fields of `Recipe`.
        known: The shares to inject under the authors' protocol. With 0, the network only trains on.
        fair_known: The same under the fair protocol, whose baseline is the share 0.
        head_start: Whether the authors' injected arms start from a network of their own, which
            trains on the validation rows too, and stops on the test rows.
    """
    seen, seed, nodes = rows * 5 // 4, source["seed"], source["nodes"]
    drawn = additive(rows=seen + test_rows, **source)
    data = (drawn["data"] - drawn["data"][:seen].mean(axis=0)) / drawn["data"][:seen].std(axis=0)
    train, validation, test = np.split(data, [rows, seen])
    trainer = Recipe(**recipe)
    fresh = trainer.network(nodes, [seed], extra=data.shape[1] - nodes)
    networks = {PLAIN: (plain := trainer.fit(fresh, train, validation))}
    ahead = trainer.fit(fresh, data[:seen], test) if head_start else plain
    for protocol, base, shares in ((PUBLISHED, ahead, known), (FAIR, plain, fair_known)):
        for share in shares:
            masked = base.inject(~known_edges(drawn["graph"], share, seed).T)
            networks[f"{protocol} {share:g}"] = trainer.fit(masked, train, validation)
    found: dict[str, Any] = {}
    for arm, network in networks.items():
        found[f"{arm}/weights"] = weights = network.adjacency()[0]
        found[f"{arm}/mse"] = network.errors(test, target_only=True).mean()
        found[f"{arm}/leak"], found[f"{arm}/epochs"] = leak(network, test), network.epochs_[0]
        if arm.startswith(FAIR):
            taus, options = network.thresholds(SHARES)[:, 0], trainer.options() | BRIEFLY
            graphs = network.edges(weights, taus)
            _, (chosen,) = network.refine(graphs, train, validation, choose_on=["all"], **options)
            found[f"{arm}/threshold"] = taus[chosen]
    return found
