"""Two small measurements of relaxation itself."""

import time
from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
import torch
from threadpoolctl import threadpool_limits

from pc_engine import PCGraph

from ...datasets.random_graphs import random_dag, random_weights, seeded
from ...harness.trials import packed

REPEATS = 5


def intervention(nodes: list[int], graphs: int, rows: int, steps: int) -> dict[str, np.ndarray]:
    """Check and time Proposition 3.1 on random DAGs, at the node with the most parents."""
    with threadpool_limits(1):
        found = [_compare(n, seed, rows, steps) for n in nodes for seed in range(graphs)]
    return packed(intervention=pd.DataFrame(found))


def _compare(nodes: int, seed: int, rows: int, steps: int) -> dict[str, float]:
    rng = seeded("intervention", nodes, seed)
    weights = random_weights(random_dag("SF4", nodes, rng), rng) / 4
    target = int((weights != 0).sum(axis=0).argmax())
    action = {str(target): rng.normal(size=rows)}
    evidence = {str((target + 1) % nodes): rng.normal(size=rows)}
    mutilated = weights * (np.arange(nodes) != target)
    whole, cut = _graph(weights), _graph(mutilated)
    relax = partial(PCGraph.relax, steps=steps, rate=0.02)
    ways = {
        "intervene": lambda: relax(whole, evidence, action),
        "cut_and_condition": lambda: relax(_graph(mutilated), evidence | action),
        "condition": lambda: relax(cut, evidence | action),
    }
    answers = [torch.cat(list(ways[way]().values())) for way in ("intervene", "condition")]
    seconds = pd.DataFrame(
        [{f"{way}_seconds": _time(call) for way, call in ways.items()} for _ in range(REPEATS)]
    )
    difference = (answers[0] - answers[1]).abs().max().item()
    return {"nodes": nodes, "seed": seed, "difference": difference, **seconds.min()}


def _graph(weights: np.ndarray) -> PCGraph:
    edges = [(str(i), str(j), weights[i, j]) for i, j in np.argwhere(weights)]
    return PCGraph(map(str, range(len(weights))), edges)


def _time(call: Callable[[], object]) -> float:
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def abduction(rate: float = 3e-3) -> dict[str, np.ndarray]:
    """Return the share of a variable's noise that reaches u, by the number of steps at `rate`."""
    graph = PCGraph(["u", "x"], [("u", "x", 1.0)])
    shares = pd.DataFrame(
        {
            "exogenous_error": name,
            "steps": steps,
            "share": graph.relax({"x": 1}, steps=steps, rate=rate, flat=flat)["u"].item(),
        }
        for name, flat in {"dropped": ["u"], "kept": []}.items()
        for steps in (2**power for power in range(13))
    )
    return packed(abduction=shares)
