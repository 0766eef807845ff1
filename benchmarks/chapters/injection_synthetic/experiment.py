"""One trial for each cell of the grid, scored under both protocols."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import product
from math import nan

import numpy as np
import pandas as pd

from pc_engine import CastleNetwork

from ...datasets.additive import additive, known_edges
from ...harness import synthetic
from ...harness.experiment import Experiment, Job, Scores
from ...harness.grids import points
from ...harness.results import Results
from ...harness.rows import Gain, Loss, Row
from ...harness.trials import Outcome, Trial
from ...harness.workspace import Settings, Workspace
from ...methods.castle_recipe import USUAL_EPOCHS, edges_on_cycles
from .. import FAIR, PUBLISHED
from .recovery import best_threshold, recovery

BASELINE, INJECTED = "CASTLE+", "Injected"
AXES = ["nodes", "degree", "samples", "link", "noise", "size"]


@dataclass(kw_only=True)
class SyntheticRow(Row):
    """`part` is the protocol. The cell's axes come first; `recovery.py` defines the scores."""

    known: float
    nodes: int
    degree: int
    samples: int
    link: str
    noise: float
    size: str
    recall: Gain = nan
    precision: Gain = nan
    rebased: float = nan
    nnz: float = nan
    mse: Loss = nan
    leak: Loss = nan
    threshold: float = nan
    on_cycles: float = nan
    on_cycles_eq_2: float = nan


def cells(data: Settings) -> dict[str, Settings]:
    """Each slice crosses some axes, and leaves the others at the centre. Returns them by name."""
    found: dict[str, Settings] = {}
    for piece in data["slices"]:
        for point in points({axis: piece[axis] for axis in AXES if axis in piece}):
            cell = data["centre"] | piece | point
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


def plan(settings: Settings, workspace: Workspace) -> Iterator[Job]:
    datasets = synthetic.load(workspace.data / "injection_synthetic.npz")
    for name, cell in cells(settings["data"]).items():
        seeds, rows = list(range(cell["seeds"])), cell["samples"] * cell["nodes"]
        graphs = np.stack([datasets["main", name, seed]["graph"] for seed in seeds])
        known = {
            str(share): np.stack([known_edges(graphs[seed], share, seed) for seed in seeds])
            for share in cell["known"]
        }
        recipe = settings["recipe"] | {key: cell[key] for key in ("size", "epochs") if key in cell}
        arguments = {"source": _source(cell), "rows": rows, "known": known, "seeds": seeds}
        arguments |= {"test_rows": settings["data"]["test_rows"], "recipe": recipe}
        labels = {"setting": name, **{axis: cell[axis] for axis in AXES}}
        trial = Trial(f"{__package__}.trial:arms", arguments, labels, settings["limit"])
        epochs = len(seeds) * (2 + len(known)) * min(recipe.get("epochs", np.inf), USUAL_EPOCHS)
        yield Job(trial, partial(score, graphs=graphs), epochs * rows * cell["nodes"] ** 3)


def score(trial: Trial, outcome: Outcome, graphs: np.ndarray) -> Scores:
    """For each share of known edges, a row for each protocol, arm and seed."""
    given, rows = trial.arguments["known"], []
    for share, protocol, method, seed in product(
        given, (PUBLISHED, FAIR), (BASELINE, INJECTED), trial.arguments["seeds"]
    ):
        arm = share if method == INJECTED else BASELINE if protocol == PUBLISHED else "Control"
        found = {
            key.removeprefix(f"{arm}/"): values[seed]
            for key, values in outcome.values.items()
            if key.startswith(f"{arm}/")
        }
        scores = _measured(found, graphs[seed], given[share][seed], protocol) if found else {}
        labels = {"part": protocol, "method": method, "seed": seed, **trial.labels}
        rows.append(SyntheticRow(**labels, known=float(share), **scores))
    return Scores(rows)


def _measured(found: Settings, truth: np.ndarray, known: np.ndarray, protocol: str) -> Settings:
    weights = found["weights"]
    tau = best_threshold(weights, truth) if protocol == PUBLISHED else found["threshold"]
    graph = CastleNetwork.edges(weights, tau)
    return recovery(graph, truth, known, credit_known=protocol == PUBLISHED) | {
        "mse": found["mse"],
        "leak": found["leak"],
        "threshold": tau,
        "on_cycles": edges_on_cycles(graph),
        "on_cycles_eq_2": edges_on_cycles(CastleNetwork.edges(weights, 0)),
    }


def means(results: Results, protocol: str, **labels: object) -> pd.DataFrame:
    """Return each seed's mean scores over the cells with these labels; NaN if one did not end."""
    seeds = results.select(part=protocol, **labels).groupby("seed")
    return seeds[["recall", "precision", "rebased", "mse"]].mean(skipna=False)


def headline(results: Results) -> dict[str, float]:
    recalls = results.select(part=PUBLISHED, known=0.2).groupby("method").recall.mean()
    return recalls.add_suffix(" / recall").to_dict()


EXPERIMENT = Experiment(row=SyntheticRow, plan=plan, headline=headline, generate=generate)
