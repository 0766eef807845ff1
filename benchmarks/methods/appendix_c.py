"""A causal model that follows Salvatori et al. (2024), App. C, to the letter.

Its answers are wrong, so the library does not offer it. Every relaxation starts its free nodes at
N(0, 1) and takes a fixed number of steps, and an exogenous node keeps its own error.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd
import torch
from torch import Tensor, nn
from torch.nn import functional

from pc_engine import PCGraph


class Equations(nn.Module):
    """One variable's equation in each of K models: (rows, parents × K) → (rows, K)."""

    def __init__(self, widths: Sequence[int], models: int) -> None:
        super().__init__()
        # As in `nn.Linear`. A matrix's last row holds its constants.
        self.layers = nn.ParameterList(
            (2 * torch.rand(models, m + 1, n) - 1) / m**0.5 for m, n in pairwise(widths)
        )
        self.models = models

    def forward(self, parents: Tensor) -> Tensor:
        x = parents.view(len(parents), -1, self.models).permute(2, 0, 1)
        for depth, layer in enumerate(self.layers.parameters()):
            x = torch.baddbmm(layer[:, -1:], functional.elu(x) if depth else x, layer[:, :-1])
        return x.squeeze(2).T


class Stack:
    """K models in one `PCGraph`. Each node has a unit for each, and they share no weight."""

    def __init__(
        self, dag: nx.DiGraph, names: pd.Index, hidden: Sequence[int], models: int, **steps: Any
    ) -> None:
        self.x, self.u = tuple(names), tuple(f"noise of {name}" for name in names)
        edges: list[Sequence[Any]] = [(*pair, 1.0) for pair in zip(self.u, self.x, strict=True)]
        self.equations = {
            child: Equations([len(parents), *hidden, 1], models)
            for child, parents in dag.pred.items()
            if parents
        }
        edges += [(tuple(dag.pred[x]), x, module) for x, module in self.equations.items()]
        self.graph = PCGraph(dict.fromkeys(self.x + self.u, models), edges, bias=self.u)
        self.models, self.steps = models, steps

    def from_random(self, free: tuple[str, ...], rows: int) -> dict[str, Any]:
        return {"start": {free: torch.randn(rows, len(free) * self.models)}, **self.steps}


@dataclass(frozen=True)
class Model:
    """One `member` of a stack, and the rows that it learns from."""

    stack: Stack
    member: int
    train: pd.DataFrame

    def abduce(self, table: pd.DataFrame) -> pd.DataFrame:
        """An equation's constant counts as part of the noise, as it does in the true model."""
        return self._read(self._abduced(table), self.stack.u) + self._constants()

    def counterfactual(self, table: pd.DataFrame, do: Mapping[str, float]) -> pd.DataFrame:
        return self._predict(self.abduce(table), do)

    def sample(
        self, rows: int, *, do: Mapping[str, float] | None = None, seed: int
    ) -> pd.DataFrame:
        noise, rng = self.abduce(self.train), np.random.default_rng(seed)
        drawn = rng.normal(noise.mean(), noise.std(), (rows, noise.shape[1]))
        return self._predict(pd.DataFrame(drawn, columns=noise.columns), do or {})

    def energy(self, table: pd.DataFrame) -> pd.Series:
        """Return each node's mean ½ e² after abduction."""
        predicted = self.stack.graph(state := self._abduced(table))
        errors = {node: (state[node] - predicted[node])[:, self.member] for node in state}
        return pd.Series({node: e.square().mean().item() / 2 for node, e in errors.items()})

    def _constants(self) -> pd.Series:
        last = {x: f.layers[-1][self.member, -1].item() for x, f in self.stack.equations.items()}
        return pd.Series(last, dtype=float).reindex(self.train.columns, fill_value=0)

    def _abduced(self, table: pd.DataFrame) -> dict[str, Tensor]:
        start = self.stack.from_random(self.stack.u, len(table))
        return self.stack.graph.relax({self.stack.x: self._shown(table)}, **start)

    def _predict(self, noise: pd.DataFrame, do: Mapping[str, float]) -> pd.DataFrame:
        stack, noise = self.stack, noise - self._constants()
        start = stack.from_random(tuple(node for node in stack.x if node not in do), len(noise))
        return self._read(stack.graph.relax({stack.u: self._shown(noise)}, do, **start), stack.x)

    def _shown(self, table: pd.DataFrame) -> Tensor:
        return torch.tensor(table.to_numpy("float32")).repeat_interleave(self.stack.models, dim=1)

    def _read(self, state: Mapping[str, Tensor], nodes: tuple[str, ...]) -> pd.DataFrame:
        columns = torch.stack([state[node][:, self.member] for node in nodes], dim=1)
        return pd.DataFrame(columns.double().numpy(), columns=self.train.columns)


def fit(
    graph: nx.DiGraph,
    tables: list[pd.DataFrame],
    seeds: list[int],
    linear: bool,
    callback: Callable[[int, list[Model]], None],
    *,
    epochs: int,
    batch_size: int,
    steps: int,
    rate: float,
    learning_rate: float,
    weight_decay: float,
    hidden: Sequence[int],
) -> list[Model]:
    torch.manual_seed(seeds[0])
    stack = Stack(
        graph, tables[0].columns, () if linear else hidden, len(seeds), steps=steps, rate=rate
    )
    models = [Model(stack, member, table) for member, table in enumerate(tables)]
    rows = torch.tensor(np.stack(tables, axis=2), dtype=torch.float32).flatten(1)
    optimizer = torch.optim.AdamW(
        stack.graph.parameters(), learning_rate, weight_decay=weight_decay, fused=True
    )
    for epoch in range(1, epochs + 1):
        for batch in rows[torch.randperm(len(rows))].split(batch_size):
            start = stack.from_random(stack.u, len(batch))
            stack.graph.learn(optimizer, {stack.x: batch}, **start)
        callback(epoch, models)
    return models
