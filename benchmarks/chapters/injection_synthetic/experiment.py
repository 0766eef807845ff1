"""CASTLE+ against Injected on random DAGs (Russo and Toni 2022, §5.2 and Figs. 1, 5 and 6)."""

from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from ...harness import synthetic
from ...datasets.additive import additive, known_edges
from ...methods.castle_recipe import edges_on_cycles
from .recovery import best_threshold, recovery
from ...harness.results import Results, select, trial_table
from ...harness.trials import Outcome, Trial
from ...harness.workspace import FAIR, PUBLISHED, Settings, Workspace

BASELINE, INJECTED = "CASTLE+", "Injected"
AXES = ["nodes", "degree", "samples", "link", "noise", "size"]


def cells(data: Settings) -> dict[str, Settings]:
    """Each slice crosses some axes, and leaves the others at the centre. Returns them by name."""
    found: dict[str, Settings] = {}
    for piece in data["slices"]:
        axes = {axis: piece[axis] for axis in AXES if axis in piece}
        for values in product(*axes.values()):
            cell = data["centre"] | piece | dict(zip(axes, values, strict=True))
            found |= {"-".join(str(cell[axis]) for axis in AXES): cell}
    return found


def generate(data: Settings) -> synthetic.Datasets:
    """Keep only the graphs. The paper's rows would fill 10 GB, so each trial draws its own."""
    return {
        ("main", name, seed): {"graph": additive(rows=2, seed=seed, **_source(cell))["graph"]}
        for name, cell in cells(data).items()
        for seed in range(cell["seeds"])
    }


def _source(cell: Settings) -> Settings:
    return {key: cell[key] for key in ("nodes", "degree", "link", "noise")}


def run(settings: Settings, workspace: Workspace) -> Results:
    datasets = synthetic.load(workspace.data / "injection_synthetic.npz")
    trials, truths = [], []
    for name, cell in cells(settings["data"]).items():
        seeds = list(range(cell["seeds"]))
        graphs = np.stack([datasets["main", name, seed]["graph"] for seed in seeds])
        known = {
            str(share): np.stack([known_edges(graphs[seed], share, seed) for seed in seeds])
            for share in cell["known"]
        }
        recipe = settings["recipe"] | {key: cell[key] for key in ("size", "epochs") if key in cell}
        arguments = {"source": _source(cell), "rows": cell["samples"] * cell["nodes"]}
        arguments |= {"test_rows": settings["data"]["test_rows"], "known": known}
        arguments |= {"seeds": seeds, "recipe": recipe}
        labels = {"setting": name, **{axis: cell[axis] for axis in AXES}}
        function = "benchmarks.injection.synthetic_trial:arms"
        trials.append(Trial(function, arguments, labels, settings["limit"]))
        truths.append(graphs)
    outcomes = workspace.run(trials, "synthetic")
    table = trial_table(
        [r for done in zip(trials, outcomes, truths, strict=True) for r in _rows(*done)]
    )
    centre = select(table, part=PUBLISHED, known=0.2)
    metrics = centre.reindex(columns=["method", "recall"]).groupby("method").recall.mean()
    return Results(table, metrics.add_suffix(" / recall").to_dict())


def _rows(trial: Trial, outcome: Outcome, graphs: np.ndarray) -> Iterator[dict[str, Any]]:
    """For each share of known edges, a row for each protocol, arm and seed."""
    given = trial.arguments["known"]
    plan = list(product(given, (PUBLISHED, FAIR), (BASELINE, INJECTED), trial.arguments["seeds"]))
    for share, protocol, method, seed in plan:
        row = {"part": protocol, "method": method, "seed": seed, "known": float(share)}
        row |= {**trial.labels, **outcome.columns, "seconds": outcome.seconds / len(plan)}
        if outcome.status == "ok":
            arm = share if method == INJECTED else BASELINE if protocol == PUBLISHED else "Control"
            found = {
                key.removeprefix(f"{arm}/"): values[seed]
                for key, values in outcome.values.items()
                if key.startswith(f"{arm}/")
            }
            weights, truth = found["weights"], graphs[seed]
            tau = best_threshold(weights, truth) if protocol == PUBLISHED else found["threshold"]
            graph = CastleNetwork.edges(weights, tau)
            row |= recovery(graph, truth, given[share][seed], credit_known=protocol == PUBLISHED)
            row |= {"mse": found["mse"], "leak": found["leak"], "threshold": float(tau)}
            row |= {"on_cycles": edges_on_cycles(graph)}
            row |= {"on_cycles_eq_2": edges_on_cycles(CastleNetwork.edges(weights, 0))}
        yield row


def means(results: Results, protocol: str, **labels: object) -> pd.DataFrame:
    """Return each seed's mean scores over the cells with these labels; NaN if one did not end."""
    trials = results.select(part=protocol, **labels)
    measures = trials.columns.intersection(["recall", "precision", "rebased", "mse"])
    return trials.groupby("seed")[list(measures)].mean(skipna=False)
