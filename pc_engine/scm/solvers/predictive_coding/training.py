"""Fit a stack of models by predictive coding."""

import math
import warnings
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import pairwise

import networkx as nx
import numpy as np
import pandas as pd
import torch
from torch import Tensor

from ....data.tables import complete_rows, numeric_table
from ....devices import is_cpu
from ....errors import InputError
from ....pcgraph.nodes import Values
from ....progress import counted
from ...columns import Column
from ...fitting import Fit, families
from ...schema import Schema
from .compiled_training import learn_variable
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
        equations = [stack.equation(member, *family, rows) for family in families(dag, schema)]
        return Fit(schema, equations, rows, known_ties=[])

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
    learner = (_Compiled if is_cpu(training.device) else _OnGraph)(stack, training)
    batches = math.ceil(len(data[0]) / training.batch_size)
    # Batches of even size: a last one of a few rows would get a whole update to itself.
    bounds = np.cumsum([0, *map(len, data[0].tensor_split(batches))])
    epochs = training.epochs or math.ceil(training.updates / batches)
    shufflers = [torch.Generator().manual_seed(seed) for seed in seeds]
    for epoch in counted(range(epochs), "epochs", epochs):
        shuffled = [
            rows[torch.randperm(len(rows), generator=shuffler)]
            for rows, shuffler in zip(data, shufflers, strict=True)
        ]
        learning_rates = np.full(batches, training.learning_rate)
        if training.anneal:
            progress = (epoch + np.arange(batches) / batches) / epochs
            learning_rates *= (1 + np.cos(np.pi * progress)) / 2
        learner.epoch(shuffled, bounds, learning_rates)
        yield


class _OnGraph:
    """Learns by `PCGraph.learn`, on any device."""

    def __init__(self, stack: Network, training: Training) -> None:
        self.stack, self.training = stack, training
        weights = [weight for weight in stack.graph.parameters() if weight.requires_grad]
        self.optimizer = torch.optim.AdamW(weights, weight_decay=training.weight_decay, fused=True)

    def epoch(self, data: list[Tensor], bounds: np.ndarray, learning_rates: np.ndarray) -> None:
        state = torch.stack(data, dim=2).flatten(1)  # (rows, variables × K)
        steps, rate = self.training.steps, self.training.rate
        for (first, last), learning_rate in zip(pairwise(bounds), learning_rates, strict=True):
            self.optimizer.param_groups[0]["lr"] = float(learning_rate)
            given: Values = {self.stack.observed: state[first:last]}
            self.stack.graph.learn(
                self.optimizer, given, steps=steps, rate=rate, start="prediction"
            )


class _Compiled:
    """Takes the same steps on the processor, where torch's overhead would be most of the time."""

    def __init__(self, stack: Network, training: Training) -> None:
        self.stack, self.training, self.done = stack, training, 0
        self.views = [stack.weights(child) for child in range(len(stack.parents))]
        self.weights = [torch.cat([view.flatten(1) for view in own], dim=1) for own in self.views]
        self.moments = [np.zeros((len(own), 2, own.shape[1])) for own in self.weights]

    def epoch(self, data: list[Tensor], bounds: np.ndarray, learning_rates: np.ndarray) -> None:
        training, columns = self.training, [rows.T.contiguous().numpy() for rows in data]
        for child, parents in enumerate(self.stack.parents):
            widths = np.array([len(parents), *(training.hidden if parents else ()), 1])
            weights, views = self.weights[child], self.views[child]
            for member, own in enumerate(weights.numpy()):
                energy = learn_variable(
                    own,
                    self.moments[child][member],
                    widths,
                    columns[member][[*parents, child]],
                    bounds,
                    learning_rates,
                    self.done,
                    training.weight_decay,
                    training.steps,
                    training.rate,
                )
                if not math.isfinite(energy):
                    raise InputError(
                        "Training diverged. Lower the columns' scale, or use recipe='annealed'."
                    )
            parts = weights.split([view[0].numel() for view in views], dim=1)
            for view, part in zip(views, parts, strict=True):
                view.copy_(part.view_as(view))
        self.done += len(learning_rates)
