"""First the searches, then queries on each graph that was found and on the true one."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from math import isqrt, nan

import numpy as np
import pandas as pd

from ...datasets import scms
from ...datasets.random_graphs import as_table
from ...harness import synthetic
from ...harness.experiment import Experiment, Job, Scores
from ...harness.results import Results, select
from ...harness.trials import Outcome, Trial
from ...harness.workspace import Options, Workspace
from ...metrics.objective import objective_gap
from ...recipes.discovery import DiscoveryMethod
from ...tasks import discovery, queries
from .. import PAPER
from .recipes import Settings, readings

ON_FOUND, ON_TRUE = "Found graph", "True graph"
# The threshold of 0.3 could never find the weights 0.05 and 0.25 of the chapter `queries`.
DRAWN: Options = {"mean": (0, 0), "sd": (1, 1), "new_weights": True}
MODELS = {"drawn weights": DRAWN, "small weights": {}}


@dataclass(kw_only=True)
class EndToEndRow(queries.QueryRow, discovery.GraphRow):
    """`part` is `structure` or `queries`, or one of `MODELS` if the row tries a `reading`."""

    weight_mae: float = nan
    objective_gap: float = nan
    reading: str = ""


def generate(settings: Settings) -> synthetic.Datasets:
    parts = {"test": (DRAWN, list(settings.reported_seeds))}
    parts |= {name: (model, settings.reading_seeds) for name, model in MODELS.items()}
    return {
        (part, graph, seed): scms.draw(graph, True, seed, settings.row_counts, **model)
        for part, (model, seeds) in parts.items()
        for graph in settings.graphs
        for seed in seeds
    }


def searches(settings: Settings, workspace: Workspace) -> Iterator[Job]:
    for (part, graph, seed), arrays in synthetic.load(workspace.synthetic("end_to_end")).items():
        table, method = as_table(arrays["train"]), DiscoveryMethod.of(settings.search)
        variants = [({"part": "structure"}, method)]
        if part in MODELS:
            tried = readings(settings.search).items()
            variants = [({"part": part, "reading": name}, read) for name, read in tried]
        for own, method in variants:
            labels = own | {"method": PAPER, "setting": graph, "seed": seed}
            trial = discovery.discovery_trial(method, table, labels, settings.limit)
            scorer = partial(score_search, weights=arrays["weights"])
            yield Job(trial, scorer, discovery.size(trial))


def score_search(trial: Trial, outcome: Outcome, weights: np.ndarray) -> Scores:
    row = EndToEndRow(**trial.labels, **discovery.measured(outcome, weights != 0))
    if row.reading:
        return Scores([row])
    if outcome.status != "ok":  # There is then no graph to ask.
        unasked = EndToEndRow(part="queries", method=ON_FOUND, setting=row.setting, seed=row.seed)
        return Scores([row, unasked])
    table = trial.arguments["table"]
    row.weight_mae = discovery.weight_error(outcome, weights)
    row.objective_gap = objective_gap(outcome.values["weights"], weights, table.to_numpy())
    return Scores([row], {"edges": discovery.edge_table(outcome.values["graph"], list(table))})


def fits(settings: Settings, workspace: Workspace, found: Results) -> Iterator[Job]:
    """The seeds that share a graph are fitted as one stack."""
    stacks: dict[tuple[str, str, bytes], dict[int, synthetic.Arrays]] = defaultdict(dict)
    for (part, graph, seed), arrays in synthetic.load(workspace.synthetic("end_to_end")).items():
        if part in MODELS:
            continue
        truth = arrays["weights"] != 0
        stacks[ON_TRUE, graph, truth.tobytes()][seed] = arrays
        if len(found.select(setting=graph, seed=seed, status="ok")):
            edges = _found_graph(found, graph, seed, len(truth))
            stacks[ON_FOUND, graph, edges.tobytes()][seed] = arrays
    for (method, graph, matrix), stack in stacks.items():
        trial = queries.query_trial(
            settings.pc_graph,
            stack,
            {"part": "queries", "method": method, "setting": graph},
            settings.limit,
            graph=graph,
            linear=True,
            shifts=settings.shifts,
            edges=np.frombuffer(matrix, dtype=bool).reshape(isqrt(len(matrix)), -1),
        )
        yield Job(trial, score_fit, queries.size(trial))


def _found_graph(found: Results, graph: str, seed: int, nodes: int) -> np.ndarray:
    matrix, names = np.zeros((nodes, nodes), dtype=bool), as_table(np.eye(nodes)).columns
    if "edges" in found.tables:
        edges = select(found.tables["edges"], setting=graph, seed=seed)
        matrix[names.get_indexer(edges.source), names.get_indexer(edges.target)] = True
    return matrix


def score_fit(trial: Trial, outcome: Outcome) -> Scores:
    return Scores([EndToEndRow(**fields) for fields in queries.by_seed(trial, outcome)])


def answers(results: Results) -> pd.DataFrame:
    """Return the trials of queries, with a column that says if the found graph was `exact`."""
    exact = results.select(part="structure").set_index(["setting", "seed"]).shd.eq(0)
    return results.select(part="queries").join(exact.rename("exact"), on=["setting", "seed"])


def headline(results: Results) -> dict[str, float]:
    structure = results.select(part="structure")[["shd", "f1"]].mean(skipna=False)
    errors = results.select(method=ON_FOUND)[["do_mmd", "cf_mse"]].mean(skipna=False)
    return {**structure, **errors}


EXPERIMENT = Experiment(
    row=EndToEndRow, plan=searches, follow_up=fits, headline=headline, generate=generate
)
