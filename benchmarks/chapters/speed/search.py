"""The order search's time against nodes and rows, beside FLOP's."""

import time
import tracemalloc
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from ...datasets.random_graphs import as_table, linear, standardised
from ...harness.trials import packed
from ...harness.workspace import Options
from ...methods import flop, order_search
from ...metrics.graphs import equivalence_class, shd
from .. import OURS

LINEAR = f"{OURS}, linear-Gaussian"


def contest(plans: list[Options]) -> dict[str, np.ndarray]:
    """Each plan names an `axis`, `graphs`, `rows`, `seeds`, and FLOP's `restarts`. One thread."""
    found = []
    for plan in plans:
        methods: dict[str, Callable[..., dict[str, np.ndarray]]] = {
            LINEAR: partial(order_search.discover, method="order", assumptions=[]),
            "FLOP": partial(flop.discover, restarts=plan["restarts"]),
            OURS: order_search.discover,
        }
        for graph in plan["graphs"]:
            kind, nodes = graph.split("-")
            for rows, seed in (
                (rows, seed) for rows in plan["rows"] for seed in range(plan["seeds"])
            ):
                drawn = linear(kind, int(nodes), rows, seed)
                table, truth = standardised(as_table(drawn.pop("data"))), drawn["graph"]
                for name, method in methods.items():
                    if name == OURS and int(nodes) > plan.get("default_nodes", np.inf):
                        continue
                    labels = {"method": name, "setting": plan["axis"], "seed": seed}
                    labels |= {"graph": graph, "nodes": int(nodes), "rows": rows}
                    traced = name == OURS and rows == max(plan["rows"]) > min(plan["rows"])
                    found.append(labels | _timed(partial(method, table, seed), truth, traced))
    return packed(rows=pd.DataFrame(found))


def _timed(
    call: Callable[[], dict[str, np.ndarray]], truth: np.ndarray, traced: bool
) -> dict[str, Any]:
    """Tracing the memory slows a call, so it is done only where memory is in question."""
    if traced:
        tracemalloc.start()
    with threadpool_limits(1):
        start, graphs = time.perf_counter(), call()
        seconds = time.perf_counter() - start
    peak = tracemalloc.get_traced_memory()[1] / 2**30 if traced else np.nan
    tracemalloc.stop()
    found = equivalence_class(graphs["dag"]) if "dag" in graphs else graphs["graph"]
    wrong = shd(equivalence_class(truth), found)
    return {"seconds": seconds, "peak_gb": peak, "class_errors": wrong}
