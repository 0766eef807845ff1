"""Find a graph from a table."""

from dataclasses import dataclass
from math import nan

import networkx as nx
import numpy as np
import pandas as pd

from ..datasets.random_graphs import normal_scores, standardised
from ..harness.rows import Gain, Loss, Row
from ..harness.settings import Method
from ..harness.trials import Outcome, Trial
from ..harness.workspace import Options
from ..metrics.graphs import graph_scores

SCALES = {"raw": lambda table: table, "standardised": standardised}
# What a method's option `columns` may do to the table before the method sees it.
COLUMNS = SCALES | {"ranks": normal_scores}
# The columns of the first paper's Tables 2 and 4, each with its title and digits.
GRAPH_MEASURES = {
    "fdr": ("FDR", 2),
    "tpr": ("TPR", 2),
    "fpr": ("FPR", 2),
    "shd": ("SHD", 1),
    "nnz": ("edges", 1),
    "f1": ("F1", 2),
}


@dataclass(kw_only=True)
class GraphRow(Row):
    """`metrics.graphs` defines these."""

    fdr: float = nan
    tpr: float = nan
    fpr: float = nan
    shd: Loss = nan
    nnz: float = nan
    f1: Gain = nan
    class_shd: Loss = nan
    aid: Loss = nan


def discovery_trial(method: Method, table: pd.DataFrame, labels: Options, limit: float) -> Trial:
    options = dict(method.options)
    table = COLUMNS[options.pop("columns", "raw")](table)
    arguments = {"table": table, "seed": labels["seed"], **options}
    function = f"{method.module}:discover"
    return Trial(function, arguments, labels, limit, check=f"{__package__}.contracts:graph")


def size(trial: Trial) -> float:
    """A gradient method's time goes with its steps, and a search's with the pairs of columns."""
    return trial.arguments.get("steps") or trial.arguments["table"].shape[1] ** 2


def measured(outcome: Outcome, truth: np.ndarray) -> Options:
    """Return the measures of `GraphRow`, or none if the trial did not end well."""
    return graph_scores(truth, outcome.values["graph"]) if outcome.status == "ok" else {}


def weight_error(outcome: Outcome, weights: np.ndarray) -> float:
    """Return the MAE of the weights (Salvatori et al. 2024, Eq. 13), if the method gave any."""
    return np.abs(outcome.values.get("weights", nan) - weights).mean()


def edge_table(matrix: np.ndarray, names: list[str]) -> pd.DataFrame:
    graph = nx.from_numpy_array(matrix, create_using=nx.DiGraph, nodelist=names, edge_attr=None)
    return nx.to_pandas_edgelist(graph)
