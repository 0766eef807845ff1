"""The edges that a learned adjacency keeps."""

import copy
from collections.abc import Collection, Iterable
from typing import Any

from .edges import Edge, ModuleEdge, Pair


def kept_edges(edges: Iterable[Edge], pairs: Collection[Pair]) -> list[tuple[Any, ...]]:
    """Return those of `pairs` as `PCGraph` takes them, with no strengths or linear weights."""
    kept: list[tuple[Any, ...]] = []
    for edge in edges:
        for pair in filter(pairs.__contains__, edge.pairs):
            if isinstance(edge, ModuleEdge):
                kept.append((*pair, edge.module))
            else:
                kept.append(pair if edge.learned else (*pair, 1.0))
    return copy.deepcopy(kept)  # All at once, so that edges that shared a module still do.
