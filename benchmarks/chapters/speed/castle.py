"""The fits a minute of a stack of CASTLE networks, beside a plain loop."""

import time

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from ...datasets.additive import additive
from ...harness.trials import packed
from ...harness.workspace import Options
from ...methods.castle_recipe import LOSS, Recipe
from .. import OURS
from .plain_castle import PlainCastle

PLAIN = "plain loop"


def contest(plan: Options) -> dict[str, np.ndarray]:
    """Both train the same networks for the same epochs, in turns, on one thread."""
    seeds, rows = range(plan["fits"]), plan["rows"]
    data = np.stack([additive(plan["nodes"], 2, rows * 5 // 4, seed)["data"] for seed in seeds])
    train, validation = np.split(data, [rows], axis=1)
    network = Recipe(size="large").network(plan["nodes"], seeds)
    options = LOSS | {"learning_rate": 1e-3, "epochs": plan["epochs"]}

    def stacked(members: list[int]) -> np.ndarray:
        stack, data = network.members(members), (train[members], validation[members])
        return stack.fit(*data, patience=plan["epochs"], **options).weights

    def plain(members: list[int]) -> np.ndarray:
        fits = [PlainCastle(network, k).fit(train[k], validation[k], **options) for k in members]
        return np.stack(fits)

    engines = {OURS: stacked, PLAIN: plain}
    found = []
    with threadpool_limits(1):
        for fit in engines.values():
            fit([0])  # Compiles, or warms up.
        for round_ in range(plan["rounds"]):
            seconds, moves = {}, {}
            for name, fit in engines.items():
                start = time.perf_counter()
                moves[name] = fit(list(seeds)) - network.weights
                seconds[name] = time.perf_counter() - start
            gaps = np.linalg.norm(moves[PLAIN] - moves[OURS], axis=1)
            found += [
                {
                    "method": name,
                    "seed": round_,
                    "seconds": own,
                    "fits_a_minute": 60 * len(seeds) / own,
                    "times_ours": own / seconds[OURS],
                    "weight_difference": np.median(gaps / np.linalg.norm(moves[OURS], axis=1)),
                }
                for name, own in seconds.items()
            ]
    return packed(rows=pd.DataFrame(found))
