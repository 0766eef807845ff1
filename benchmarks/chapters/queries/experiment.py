"""Causal queries on known graphs (the paper's §3.2, Apps. C and D)."""

from collections import defaultdict

import numpy as np
import pandas as pd

from ...datasets import scms
from ...harness import synthetic
from ...harness.results import Results, select, trial_table
from ...harness.workspace import PAPER, Settings, Workspace
from ...tasks.discovery import query_rows, query_trial, unpacked

LINKS = {"linear": True, "non-linear": False}
TRUTH = "True SCM"


def variants(data: Settings) -> dict[str, Settings]:
    return {graph: {"graph": graph} for graph in data["graphs"]} | data["robustness"]


def paper_epochs(settings: Settings) -> int:
    return settings["methods"][PAPER]["options"].get("epochs", 1000)


def generate(data: Settings) -> synthetic.Datasets:
    return {
        (link, setting, seed): scms.draw(linear=linear, seed=seed, sizes=data, **variant)
        for link, linear in LINKS.items()
        for setting, variant in variants(data).items()
        for seed in range(data["seeds"])
    }


def run(settings: Settings, workspace: Workspace) -> Results:
    from . import relaxation  # It loads torch, which a reader of results does not need.

    problems: dict[tuple[str, str], dict[int, synthetic.Arrays]] = defaultdict(dict)
    for (link, setting, seed), arrays in synthetic.load(workspace.data / "queries.npz").items():
        problems[link, setting][seed] = arrays
    epochs = paper_epochs(settings)
    watched = np.unique(
        np.geomspace(1, epochs, settings["checkpoints"]).round().astype(int)
    ).tolist()
    graphs = settings["data"]["graphs"]
    trials = [
        query_trial(
            method,
            datasets,
            {"part": link, "method": name, "setting": setting},
            settings["limit"],
            graph=variants(settings["data"])[setting]["graph"],
            linear=LINKS[link],
            shifts=settings["shifts"],
            edges=datasets[0]["weights"] != 0,
            watched=watched if name == PAPER and setting in graphs else [],
        )
        for name, method in (settings["methods"] | {TRUTH: None}).items()
        for (link, setting), datasets in problems.items()
        if setting in (method or {}).get("only", [setting])
    ]
    done = list(zip(trials, workspace.run(trials, "queries"), strict=True))

    table = trial_table([row for trial, outcome in done for row in query_rows(trial, outcome)])
    shown = [
        (trial, outcome)
        for trial, outcome in done
        if trial.labels["method"] in (PAPER, TRUTH) and trial.labels["setting"] in graphs
    ]
    figures = {
        name: pd.concat(
            [unpacked(outcome, name).assign(**trial.labels) for trial, outcome in shown]
        )
        for name in ("curves", "histograms")
    }
    figures["intervention"] = relaxation.intervention(**settings["intervention"])
    figures["abduction"] = relaxation.abduction()
    ours = select(table[table.setting.isin(graphs)], method=PAPER)
    metrics = ours.reindex(columns=["do_mmd", "cf_mse"]).mean(skipna=False).to_dict()
    return Results(table, metrics, figures)
