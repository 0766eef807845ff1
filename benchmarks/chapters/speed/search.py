"""The order search's time against nodes and rows, beside FLOP's."""

import time
import tracemalloc
from collections.abc import Callable
from functools import partial
from itertools import product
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
        for graph, rows in product(plan["graphs"], plan["rows"]):
            kind, nodes = graph.split("-")
            drawn = [linear(kind, int(nodes), rows, seed) for seed in range(plan["seeds"])]
            cases = [(standardised(as_table(own.pop("data"))), own["graph"]) for own in drawn]
            ours = _on_each(partial(order_search.discover, method="order", assumptions=[]), cases)
            for restarts in plan["restarts"]:
                theirs = _on_each(partial(flop.discover, restarts=restarts), cases)
                if theirs.class_errors.sum() <= ours.class_errors.sum():
                    break
            timed = {LINEAR: ours, "FLOP": theirs.assign(restarts=restarts)}
            if int(nodes) <= plan.get("default_nodes", np.inf):
                traced = rows == max(plan["rows"]) > min(plan["rows"])
                timed[OURS] = _on_each(order_search.discover, cases, traced)
            labels = {"setting": plan["axis"], "graph": graph, "nodes": int(nodes), "rows": rows}
            found += [own.assign(method=name, **labels) for name, own in timed.items()]
    return packed(rows=pd.concat(found, ignore_index=True))


def _on_each(
    method: Callable[..., dict[str, np.ndarray]],
    cases: list[tuple[pd.DataFrame, np.ndarray]],
    traced: bool = False,
) -> pd.DataFrame:
    return pd.DataFrame(
        {"seed": seed, **_timed(partial(method, table, seed), truth, traced)}
        for seed, (table, truth) in enumerate(cases)
    )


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
