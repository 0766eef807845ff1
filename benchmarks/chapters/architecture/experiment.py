"""Six clusters that learn how they are joined (the paper's §4.1, App. G.2 and Fig. 5b to d)."""

import pandas as pd

from .shapes import routes, shape, surviving
from ...harness.results import Results, select, trial_table
from ...harness.workspace import OURS, Settings, Workspace
from ...tasks.images import Fit, fit_all

ACYCLIC, NEGATIVES, L1_ALONE = "Acyclic prior", "Negative samples", "L1 alone"
LABELS = ["part", "method", "setting", "seed", "options"]


def run(settings: Settings, workspace: Workspace) -> Results:
    fits, advice = fit_all(settings, workspace, "architecture")
    if not any(fit.outcome.status == "ok" for fit in fits):
        return Results.without_data(advice or "No trial ended well.")
    rows, strengths, edges = [], [], []
    for fit in fits:
        labels = {name: fit.labels[name] for name in LABELS}
        if not (history := _adjacencies(fit)):
            rows.append(fit.row)
            continue
        last = history[max(history)]
        graph = surviving(last, settings["threshold"])
        found = {"shape": shape(graph), "edges": graph.number_of_edges(), **routes(last)}
        energy = fit.outcome.values["history/trained/energy"][-1]
        rows.append(fit.row | found | {"energy": energy})
        if labels["part"] == "main":
            strengths += [labels | {"epoch": t, **routes(a)} for t, a in history.items()]
        if labels["part"] != "tuning" and labels["seed"] == 0:
            shown = history if labels["part"] == "main" else {max(history): last}
            edges += [_edges(a).assign(epoch=t, **labels) for t, a in shown.items()]
    table = trial_table(rows).drop(columns="error_interventional")
    curves = pd.concat(f.curves for f in fits if len(f.curves) and f.labels["part"] == "main")
    figures = {
        "curves": curves[[*LABELS, "stage", "epoch", "energy", "validation_error"]],
        "routes": pd.DataFrame(strengths),
        "edges": pd.concat(edges),
    }
    mnist = select(table, part="main", setting="mnist")
    metrics = {
        "error_before_pruning": select(mnist, method=ACYCLIC).error_before_pruning.mean(),
        "error": select(mnist, method=OURS).error.mean(skipna=False),
    }
    return Results(table, metrics, figures, advice)


def _adjacencies(fit: Fit) -> dict[float, pd.DataFrame]:
    values = fit.outcome.values
    if "history/trained/adjacency" not in values:
        return {}
    nodes = values["nodes"].tolist()
    looks = zip(values["history/trained/epoch"], values["history/trained/adjacency"], strict=True)
    return {round(float(t), 3): pd.DataFrame(a, nodes, nodes) for t, a in looks}


def _edges(adjacency: pd.DataFrame) -> pd.DataFrame:
    used = adjacency.loc[:, ~adjacency.columns.str.endswith("image")].astype(float).round(3)
    return used.rename_axis(index="source", columns="target").stack().reset_index(name="strength")
