"""The edges that a learned adjacency keeps."""

import copy
from collections.abc import Iterable, Mapping
from typing import Any

from torch import Tensor, nn

from .edges import Edge, ModuleEdge, Pair


class Scaled(nn.Module):
    """A module times the strength that its edge had."""

    strength: Tensor

    def __init__(self, module: nn.Module, strength: Tensor) -> None:
        super().__init__()
        self.module = module
        self.register_buffer("strength", strength)

    def forward(self, inputs: Tensor) -> Tensor:
        return self.strength * self.module(inputs)


def kept_edges(edges: Iterable[Edge], strengths: Mapping[Pair, Tensor]) -> list[tuple[Any, ...]]:
    """Return the edges of `strengths` as `PCGraph` takes them. Linear ones still need weights."""
    kept: list[tuple[Any, ...]] = []
    for edge in edges:
        for pair in filter(strengths.__contains__, edge.pairs):
            if isinstance(edge, ModuleEdge):
                kept.append((*pair, Scaled(edge.module, strengths[pair].clone())))
            else:
                kept.append(pair if edge.learned else (*pair, 1.0))
    return copy.deepcopy(kept)  # All at once, so that edges that shared a module still do.
