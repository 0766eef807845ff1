"""Two small measurements of relaxation itself."""

import sys
import time
from collections.abc import Callable, Mapping
from functools import partial
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
import torch

from pc_engine import PCGraph

from ...datasets import scms
from ...datasets.random_graphs import as_table, random_dag, random_weights, seeded
from ...harness.trials import packed
from ...metrics.queries import Scorer

REPEATS = 3
# Salvatori et al. (2024), App. C.
PAPER_STEPS, PAPER_RATE = 8, 3e-3
# An exogenous node's curvature is 1 or 2, so each such step at least halves its distance to go.
TO_THE_END = {"steps": 40, "rate": 0.5}
READINGS = {"8 steps": {"steps": PAPER_STEPS, "rate": PAPER_RATE}, "to the end": TO_THE_END}


def intervention(
    nodes: list[int], seeds: list[int], rows: int, steps: int
) -> dict[str, np.ndarray]:
    """Check Proposition 3.1 and count its work on random DAGs, at the node with most parents."""
    _compare(min(nodes), seeds[0], rows, steps)  # The first query also imports modules.
    found = [_compare(n, seed, rows, steps) for n in nodes for seed in range(*seeds)]
    return packed(intervention=pd.DataFrame(found))


def _compare(nodes: int, seed: int, rows: int, steps: int) -> dict[str, float]:
    rng = seeded("intervention", nodes, seed)
    weights = random_weights(random_dag("SF4", nodes, rng), rng) / 4
    target = int((weights != 0).sum(axis=0).argmax())
    action = {str(target): rng.normal(size=rows)}
    evidence = {str((target + 1) % nodes): rng.normal(size=rows)}
    mutilated = weights * (np.arange(nodes) != target)
    whole, cut = _graph(weights), _graph(mutilated)
    relax = partial(PCGraph.relax, steps=steps, rate=0.02, start="zeros")
    ways = {
        "intervene": lambda: relax(whole, evidence, action),
        "cut_and_condition": lambda: relax(_graph(mutilated), evidence | action),
        "condition": lambda: relax(cut, evidence | action),
    }
    # Counted first, so that each way pays for planning its query.
    calls = {f"{way}_calls": _calls(call) for way, call in ways.items()}
    seconds = pd.DataFrame(
        [{f"{way}_seconds": _time(call) for way, call in ways.items()} for _ in range(REPEATS)]
    )
    states = [ways["condition"](), ways["intervene"](), relax(whole, evidence | action)]
    expected, intervened, uncut = (torch.cat(list(state.values())) for state in states)
    return {
        "nodes": nodes,
        "seed": seed,
        "difference": (intervened - expected).abs().max().item(),
        "uncut_difference": (uncut - expected).abs().max().item(),
        **calls,
        **seconds.min(),
    }


def _graph(weights: np.ndarray) -> PCGraph:
    edges = [(str(i), str(j), weights[i, j]) for i, j in np.argwhere(weights)]
    return PCGraph(map(str, range(len(weights))), edges)


def _calls(call: Callable[[], object]) -> int:
    """Count the functions that it calls, torch's among them. No load on the machine moves that."""
    events, before = list[str](), sys.getprofile()
    sys.setprofile(lambda frame, event, argument: events.append(event))
    try:
        call()
    finally:
        sys.setprofile(before)
    return events.count("call") + events.count("c_call")


def _time(call: Callable[[], object]) -> float:
    start = time.process_time()
    call()
    return time.process_time() - start


def abduction() -> dict[str, np.ndarray]:
    """Return the share of the noise that reaches u, step by step, and each reading's errors."""
    graph = PCGraph(["u", "x"], [("u", "x", 1.0)])
    relax = partial(graph.relax, rate=PAPER_RATE, start="zeros")
    shares = pd.DataFrame(
        {
            "exogenous_error": name,
            "steps": steps,
            "share": relax({"x": 1}, steps=steps, flat=flat)["u"].item(),
        }
        for name, flat in {"dropped": ["u"], "kept": []}.items()
        for steps in (2**power for power in range(13))
    )
    errors = pd.DataFrame(row for name in scms.EDGES for row in _readings(name))
    return packed(abduction=shares, readings=errors)


def _readings(name: str) -> list[dict[str, object]]:
    data = scms.draw(name, True, 0, {"rows": 300, "test_rows": 300})
    truth = scms.SCM(name, True, data["weights"], data["mean"], data["sd"])
    scorer, rows = Scorer(truth, as_table(data["train"]), as_table(data["test"]), 0), []
    for (relaxes, dynamics), error in product(READINGS.items(), ("kept", "dropped")):
        model = _Reading(truth, dynamics, error == "dropped")
        scores = scorer.abduction(model) | scorer.counterfactual(model, scms.featured(name), 1)
        rows.append({"graph": name, "relaxes": relaxes, "exogenous_error": error, **scores})
    return rows


class _Reading:
    """A true linear model that abduces by relaxation, so all of its error is the reading's."""

    def __init__(self, truth: scms.SCM, dynamics: Mapping[str, Any], flat: bool) -> None:
        self.truth, self.sample, size = truth, truth.sample, len(truth.mean)
        self.x, self.u = (tuple(f"{kind}{i}" for i in range(size)) for kind in "xu")
        edges = [(self.x[i], self.x[j], truth.weights[i, j]) for i, j in np.argwhere(truth.weights)]
        edges += [(u, x, 1.0) for u, x in zip(self.u, self.x, strict=True)]
        graph = PCGraph([*self.x, *self.u], edges, bias=self.u).double()
        for node, mean in zip(self.u, truth.mean, strict=True):
            graph.bias(node)[:] = mean
        flat_nodes = self.u if flat else ()
        self.graph, self.options = graph, {"start": "prediction", "flat": flat_nodes, **dynamics}

    def abduce(self, table: pd.DataFrame) -> pd.DataFrame:
        state = self.graph.relax({self.x: torch.tensor(table.to_numpy())}, **self.options)
        return as_table(torch.cat([state[node] for node in self.u], dim=1).numpy())

    def counterfactual(self, table: pd.DataFrame, do: Mapping[str, float]) -> pd.DataFrame:
        return self.truth.solve(self.abduce(table).to_numpy(), do)
