"""The fully connected graph as a classifier (the paper's §3.1, App. E and Figs. 5d and 20)."""

import pandas as pd

from ...harness.results import Results, select, trial_table
from ...harness.workspace import PAPER, Settings, Workspace
from ...tasks.images import fit_all


def run(settings: Settings, workspace: Workspace) -> Results:
    fits, advice = fit_all(settings, workspace, "classification")
    if not fits:
        return Results.without_data(advice)
    table = trial_table([fit.row for fit in fits]).drop(columns="error_before_pruning")
    curves = pd.concat(fit.curves for fit in fits if len(fit.curves))
    main = select(table, part="main", method=PAPER, setting="mnist")
    metrics = {
        f"error_{training}": trials.groupby("options").error.mean().min()
        for training, trials in main.groupby("training")
    }
    return Results(table, metrics, {"curves": curves.drop(columns="stage")}, advice)
