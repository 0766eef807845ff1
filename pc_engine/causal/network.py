"""A structural causal model as a predictive-coding graph. Variables are columns, by position."""

from collections.abc import Mapping, Sequence
from typing import Any

import torch
from torch import Tensor

from ..core.graph import PCGraph
from .mechanisms import MECHANISMS, Mechanism

# Rows that go through the network at once, so that memory follows the table and not the layers.
CHUNK = 2**15


class Network:
    r"""xᵢ is predicted by fᵢ(parents) + uᵢ, and the exogenous uᵢ by a learned mean (Fig. 3).

    With K seeds it is a stack of K independent models: each node has one unit for each.

    Arguments:
        parents: The positions of each variable's parents.
    """

    def __init__(
        self, parents: Sequence[Sequence[int]], mechanism: str, seeds: Sequence[int]
    ) -> None:
        self.observed = x = tuple(f"x{i}" for i in range(len(parents)))
        self.exogenous = u = tuple(f"u{i}" for i in range(len(parents)))
        generators = [torch.Generator().manual_seed(seed) for seed in seeds]
        edges: list[Sequence[Any]] = [(*pair, 1.0) for pair in zip(u, x, strict=True)]
        self.mechanisms = torch.nn.ModuleList()
        for child, positions in zip(x, parents, strict=True):
            if positions:
                self.mechanisms.append(Mechanism(len(positions), MECHANISMS[mechanism], generators))
                edges.append((tuple(x[i] for i in positions), child, self.mechanisms[-1]))
        self.graph = PCGraph(dict.fromkeys([*x, *u], len(seeds)), edges, bias=u)

    @torch.no_grad()
    def copy_from(self, stack: "Network", member: int) -> None:
        """Take the parameters of one model in a stack."""
        pairs = zip(self.mechanisms.parameters(), stack.mechanisms.parameters(), strict=True)
        for own, stacked in pairs:
            own.copy_(stacked[member])
        for node in self.exogenous:
            self.graph.bias(node).copy_(stack.graph.bias(node)[member])

    def abduce(self, facts: Tensor) -> Tensor:
        """Return the u that explains each row, (rows, variables).

        The equations are exact, so u's own error is dropped: kept, it would hold u halfway to its
        mean. The curvature in each uᵢ is then 1, and one step at rate 1 ends at the minimum.
        """
        noise = torch.empty_like(facts)
        for rows in _chunks(facts):
            given = {self.observed: facts[rows]}
            values = self.graph.relax(given, steps=1, rate=1.0, flat=self.exogenous)
            noise[rows] = torch.cat([values[name] for name in self.exogenous], dim=1)
        return noise

    def energy(self, facts: Tensor) -> Tensor:
        """Return each variable's ½ (xᵢ − fᵢ − the learned mean of uᵢ)², averaged over the rows."""
        learned = torch.cat([self.graph.bias(node) for node in self.exogenous])
        return (self.abduce(facts) - learned).square().mean(dim=0) / 2

    def predict(self, noise: Tensor, do: Mapping[int, Tensor]) -> Tensor:
        """Return the x that `noise` gives under `do`, (rows, variables).

        On a DAG, starting by prediction leaves every error at 0, so nothing is left to relax.
        """
        answer = torch.empty_like(noise)
        for rows in _chunks(noise):
            actions = {self.observed[position]: value[rows] for position, value in do.items()}
            given = {self.exogenous: noise[rows]}
            values = self.graph.relax(given, actions, steps=0, start="prediction")
            answer[rows] = torch.cat([values[name] for name in self.observed], dim=1)
        return answer


def _chunks(rows: Tensor) -> list[slice]:
    return [slice(start, start + CHUNK) for start in range(0, len(rows), CHUNK)]
