"""Whatever a user passes as a graph, as a `CausalGraph`."""

from os import PathLike
from typing import Protocol, TypeAlias, runtime_checkable

import networkx as nx

from ..errors import InputError
from .files import read_graph
from .graph import CausalGraph


@runtime_checkable
class HasGraph(Protocol):
    """A result that holds a graph, such as a `Discovery`."""

    def __causal_graph__(self) -> CausalGraph: ...


GraphLike: TypeAlias = CausalGraph | HasGraph | nx.Graph | str | PathLike[str]


def as_graph(source: GraphLike) -> CausalGraph:
    if isinstance(source, CausalGraph):
        return source
    if isinstance(source, HasGraph):
        return source.__causal_graph__()
    if isinstance(source, nx.Graph):
        return CausalGraph.from_networkx(source)
    if isinstance(source, str | PathLike):
        return read_graph(source)
    raise InputError("Pass the result of `discover`, a networkx graph, or a graph's file.")
