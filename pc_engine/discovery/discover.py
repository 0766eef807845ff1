"""The entry point of discovery: check the table, search, and return a DAG."""

import warnings
from dataclasses import fields
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd

from ..errors import InputError, check_count, check_names, listed
from ..graphs import break_cycles
from ..tables import Table, check_independent, complete_rows, constant_columns, numeric_table
from .result import Discovery

# With fewer rows for each column, chance alone lifts many weights over the threshold.
ROWS_PER_COLUMN = 10

UNITS = "The gradient method assumes noise of one size in every column: other units, other graph."


def discover(table: Table, *, method: str = "auto", seed: int = 0, **options: Any) -> Discovery:
    """Find a directed acyclic graph over the columns of a numeric table.

    Arguments:
        table: A DataFrame or a 2-D array, with at least 10 complete rows for each column.
        method: `gradient` is the method of Salvatori et al. (2024), §4. It assumes linear effects,
            no hidden common cause, and noise of one size everywhere. `auto` takes the best method
            of this version, which is `gradient`, and no options.
        seed: Fixes the order of the batches.
        options: For `gradient`: `threshold`, `steps`, `batch_size`, `learning_rate`, `l1`,
            `acyclicity`, `device` and `callback`.
    """
    from .gradient import MAX_COLUMNS, GradientSearch  # Only this method needs torch.

    check_names([method], ("auto", "gradient"), "method")
    check_count("seed", seed, least=0)
    if options and method == "auto":
        raise InputError(f"To set {listed(options)}, name the method too: method='gradient'.")
    check_names(options, [field.name for field in fields(GradientSearch)], "option")
    search = GradientSearch(**options)
    numbers = numeric_table(table)
    if (count := numbers.shape[1]) > MAX_COLUMNS:
        raise InputError(f"The gradient method takes at most {MAX_COLUMNS} columns, not {count}.")
    rows, left_out = complete_rows(numbers, least=ROWS_PER_COLUMN * count)
    notes = [left_out] if left_out else []
    if constant := constant_columns(rows):
        notes.append(f"Constant, and so left without edges: {listed(constant)}.")
    varying = ~rows.columns.isin(constant)
    weights = np.zeros((count, count))
    if varying.sum() > 1:
        check_independent(rows.loc[:, varying])
        weights[np.ix_(varying, varying)] = search.weights(rows.to_numpy()[:, varying], seed)

    dag = nx.DiGraph()
    dag.add_nodes_from(names := list(rows.columns))
    strong = np.argwhere(np.abs(weights) > search.threshold)
    dag.add_weighted_edges_from((names[i], names[j], float(weights[i, j])) for i, j in strong)
    if cut := break_cycles(dag):
        edges = ", ".join(f"{source} → {target}" for source, target in cut)
        notes.append(f"Cut to keep the graph acyclic: {edges}.")
    for note in notes:
        warnings.warn(note, stacklevel=2)
    return Discovery(dag, pd.DataFrame(weights, rows.columns, rows.columns), (*notes, UNITS))
