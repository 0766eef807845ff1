"""Every discovery method on real measurements, against the biologists' consensus graph."""

from itertools import product

import networkx as nx
import pandas as pd

from ...datasets import registry, sachs
from ...harness.results import Results, select, trial_table
from ...harness.workspace import PAPER, Settings, Workspace
from ...tasks.discovery import discovery_row, discovery_trial, edge_table
from ..discovery.experiment import SCALES


def run(settings: Settings, workspace: Workspace) -> Results:
    folder = workspace.data / "sachs"
    if advice := registry.missing(folder):
        return Results.without_data(advice)
    tables = {sample: sachs.proteins(folder, sample) for sample in settings["samples"]}
    trials = [
        discovery_trial(
            method,
            SCALES[scale](tables[sample]),
            {"part": scale, "method": name, "setting": sample, "seed": seed},
            settings["limit"],
        )
        for (name, method), scale, sample, seed in product(
            settings["methods"].items(), SCALES, tables, range(settings["seeds"])
        )
    ]
    done = list(zip(trials, workspace.run(trials, "sachs"), strict=True))

    names = list(trials[0].arguments["table"])
    truth = nx.to_numpy_array(sachs.consensus(folder), names).astype(bool)
    table = trial_table([discovery_row(trial, outcome, truth) for trial, outcome in done])
    edges = [
        edge_table(outcome.values["graph"], names).assign(**trial.labels)
        for trial, outcome in done
        if outcome.status == "ok" and trial.labels["seed"] == 0
    ]
    raw = select(table, method=PAPER, part="raw").reindex(columns=["shd", "f1"])
    figures = {"consensus": edge_table(truth, names), "edges": pd.concat(edges)}
    return Results(table, raw.mean(skipna=False).to_dict(), figures)
