"""Find a small graph, then answer queries on it (the paper's App. H and Table 4)."""

from collections import defaultdict

import numpy as np
import pandas as pd

from ...datasets import scms
from ...harness import synthetic
from ...datasets.random_graphs import as_table
from ...metrics.objective import objective_gap
from ...harness.results import Results, select, trial_table
from ...harness.workspace import PAPER, Settings, Workspace
from ...tasks.discovery import discovery_row, discovery_trial, edge_table, query_rows, query_trial

ON_FOUND, ON_TRUE = "Found graph", "True graph"


def generate(data: Settings) -> synthetic.Datasets:
    # The threshold of 0.3 could never find the weights 0.05 and 0.25 of the linear SCMs.
    return {
        ("test", graph, seed): scms.draw(
            graph, True, seed, data, mean=(0, 0), sd=(1, 1), new_weights=True
        )
        for graph in data["graphs"]
        for seed in range(data["seeds"])
    }


def run(settings: Settings, workspace: Workspace) -> Results:
    datasets, limit = synthetic.load(workspace.data / "end_to_end.npz"), settings["limit"]
    searches = [
        discovery_trial(
            settings["discovery"],
            as_table(arrays["train"]),
            {"part": "structure", "method": PAPER, "setting": graph, "seed": seed},
            limit,
        )
        for (_, graph, seed), arrays in datasets.items()
    ]
    found = workspace.run(searches, "end to end: graphs")

    rows, edges = [], []
    stacks: dict[tuple[str, str, bytes], dict[int, synthetic.Arrays]] = defaultdict(dict)
    for search, outcome, arrays in zip(searches, found, datasets.values(), strict=True):
        graph, seed, truth = search.labels["setting"], search.labels["seed"], arrays["weights"] != 0
        rows.append(discovery_row(search, outcome, truth, arrays["weights"]))
        stacks[ON_TRUE, graph, truth.tobytes()][seed] = arrays
        if outcome.status == "ok":  # The seeds that found the same graph are fitted as one stack.
            stacks[ON_FOUND, graph, outcome.values["graph"].tobytes()][seed] = arrays
            gap = objective_gap(outcome.values["weights"], arrays["weights"], arrays["train"])
            rows[-1]["objective_gap"] = gap
            names = list(search.arguments["table"])
            edges.append(
                edge_table(outcome.values["graph"], names).assign(setting=graph, seed=seed)
            )
        else:
            rows.append({**search.labels, **outcome.columns, "part": "queries", "method": ON_FOUND})
    fits = [
        query_trial(
            settings["queries"],
            stack,
            {"part": "queries", "method": method, "setting": graph},
            limit,
            graph=graph,
            linear=True,
            shifts=settings["shifts"],
            edges=np.frombuffer(matrix, dtype=bool).reshape(
                datasets["test", graph, 0]["weights"].shape
            ),
        )
        for (method, graph, matrix), stack in stacks.items()
    ]
    answers = workspace.run(fits, "end to end: queries")
    rows += [
        row for fit, outcome in zip(fits, answers, strict=True) for row in query_rows(fit, outcome)
    ]

    table = trial_table(rows)
    structure = select(table, part="structure").reindex(columns=["shd", "f1"])
    queries = select(table, method=ON_FOUND).reindex(columns=["do_mmd", "cf_mse"])
    metrics = pd.concat([structure.mean(skipna=False), queries.mean(skipna=False)]).to_dict()
    return Results(table, metrics, {"edges": pd.concat(edges)} if edges else {})
