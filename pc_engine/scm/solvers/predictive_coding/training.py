"""Fit a stack of models by predictive coding."""

import math
import warnings
from collections.abc import Callable, Iterator, Sequence
from functools import partial

import networkx as nx
import numpy as np
import pandas as pd
import torch
from torch import Tensor

from ....data.tables import complete_rows, numeric_table
from ....errors import InputError
from ...columns import Column
from ...fitting import Fit, families
from ...schema import Schema
from .network import Network
from .recipes import Training


def train(
    dag: nx.DiGraph, tables: Sequence[pd.DataFrame], training: Training, seeds: Sequence[int]
) -> Iterator[list[Callable[[], Fit]]]:
    """After each epoch, yield for each table a function that reads its model off the stack."""
    prepared = [_prepared(dag, table, training.standardise) for table in tables]
    if len({(*schema.names, len(rows)) for schema, rows in prepared}) > 1:
        raise InputError("Models fitted together need the same columns and number of rows.")
    names = prepared[0][0].names
    parents = [sorted(map(names.get_loc, dag.pred[name])) for name in names]
    stack = Network(parents, training.hidden, seeds)
    stack.graph.to(training.device)
    data = [
        torch.tensor(np.hstack([column.inputs(rows) for column in schema.columns])).to(
            training.device, torch.get_default_dtype()
        )
        for schema, rows in prepared
    ]

    def read(member: int) -> Fit:
        schema, rows = prepared[member]
        return Fit(schema, [stack.equation(member, *f, rows) for f in families(dag, schema)], rows)

    for _ in _epochs(stack, data, training, seeds):
        yield [partial(read, member) for member in range(len(seeds))]


def _prepared(dag: nx.DiGraph, table: pd.DataFrame, standardise: bool) -> tuple[Schema, np.ndarray]:
    least = 2 + max(degree for _, degree in dag.in_degree)
    complete, left_out = complete_rows(numeric_table(table), least)
    if left_out:
        warnings.warn(left_out, stacklevel=6)
    rows = complete.to_numpy()
    columns = [Column.plain(name, j, rows[:, j], standardise) for j, name in enumerate(complete)]
    return Schema(columns), rows


def _epochs(
    stack: Network, data: Sequence[Tensor], training: Training, seeds: Sequence[int]
) -> Iterator[None]:
    """Clamp the variables, relax the exogenous nodes, and update.

    Each model of the stack has its own `data`, (rows, variables), and its own order of rows.
    """
    weights = [weight for weight in stack.graph.parameters() if weight.requires_grad]
    optimizer = torch.optim.AdamW(
        weights, training.learning_rate, weight_decay=training.weight_decay, fused=True
    )
    batches = math.ceil(len(data[0]) / training.batch_size)
    epochs = training.epochs or math.ceil(training.updates / batches)
    shufflers = [torch.Generator().manual_seed(seed) for seed in seeds]
    for epoch in range(epochs):
        shuffled = [
            rows[torch.randperm(len(rows), generator=shuffler)]
            for rows, shuffler in zip(data, shufflers, strict=True)
        ]
        state = torch.stack(shuffled, dim=2).flatten(1)  # (rows, variables × K)
        # Batches of even size: a last one of a few rows would get a whole update to itself.
        for batch, rows in enumerate(state.tensor_split(batches)):
            if training.anneal:
                share = (1 + math.cos(math.pi * (epoch + batch / batches) / epochs)) / 2
                optimizer.param_groups[0]["lr"] = training.learning_rate * share
            given = {stack.observed: rows}
            stack.graph.learn(
                optimizer, given, steps=training.steps, rate=training.rate, start="prediction"
            )
        yield
