"""What discovery returns."""

from dataclasses import dataclass, field, replace
from html import escape
from os import PathLike
from typing import Any

import networkx as nx
import pandas as pd

from ..graphs import conversions
from ..graphs.files import write_graph
from ..graphs.formats import dot, edge_table, graphml
from ..graphs.graph import INTERVENTION, KNOWLEDGE, CausalGraph
from ..graphs.knowledge import Knowledge

# A layout takes longer than the search beyond this, and nobody can read it.
DRAWN_EDGES = 150
# The gradient method records no reason for an edge: it has only the one.
UNEXPLAINED = {"weight": float("nan"), "why": "equal noise"}


@dataclass(frozen=True, eq=False)
class Discovery:
    """A causal graph found in a table.

    Attributes:
        dag: One acyclic graph over every column. Where an edge is not `directed`, its direction
            here is only one of those that fit.
        weights: Each edge's slope, row → column. The gradient method's has those it dropped too.
        notes: What was done to the table, and what was assumed.
    """

    dag: nx.DiGraph
    weights: pd.DataFrame = field(repr=False)
    notes: tuple[str, ...] = ()
    _knowledge: Knowledge | None = field(default=None, repr=False)

    def __causal_graph__(self) -> CausalGraph:
        graph = CausalGraph.from_networkx(self.dag)
        edges = (replace(e, attributes=UNEXPLAINED | dict(e.attributes)) for e in graph.edges)
        return replace(graph, edges=tuple(edges), found=True, knowledge=self._knowledge)

    @property
    def edges(self) -> pd.DataFrame:
        """One row for each edge, with its `source`, `target`, `directed`, `weight`, and `why`.

        `why` names what directs it. `known` is True if that is knowledge or an intervention; any
        other direction is a guess. After a bootstrap, `stability` is the share of resamples that
        gave the edge again.
        """
        plain = {"directed": True} | UNEXPLAINED
        rows = [{"source": s, "target": t} | plain | own for s, t, own in self.dag.edges(data=True)]
        edges = pd.DataFrame(rows, columns=None if rows else ["source", "target", *plain])
        edges["known"] = edges.directed & edges.why.isin([KNOWLEDGE, INTERVENTION])
        return edges.astype({"directed": bool, "weight": float, "known": bool})

    def to_networkx(self) -> nx.DiGraph:
        """Return the graph with each undirected edge both ways. `dag` has it one way."""
        graph = self.dag.copy()
        known = dict(zip(self.dag.edges, self.edges.known.tolist(), strict=True))
        nx.set_edge_attributes(graph, known, "known")
        for source, target, own in list(graph.edges(data=True)):
            if not own.get("directed", True):
                graph.add_edge(target, source, **{n: x for n, x in own.items() if n != "weight"})
        return graph

    def to_causal_learn(self) -> Any:
        """Return a `GeneralGraph` of causal-learn, which must be installed."""
        return conversions.causal_learn_graph(self.__causal_graph__())

    def to_dot(self) -> str:
        return dot.write(self.__causal_graph__())

    def to_csv(self) -> str:
        """Return `edges`, and a row with no target for each column that has none."""
        return edge_table.write(self.__causal_graph__())

    def to_graphml(self) -> str:
        return graphml.write(self.__causal_graph__())

    def to_svg(self) -> str:
        return conversions.svg(self.__causal_graph__())

    def save(self, path: str | PathLike[str]) -> None:
        """Export to a `.csv`, `.dagitty`, `.dot`, `.gml`, `.graphml`, `.txt` (Tetrad) or `.svg`."""
        write_graph(path, self.__causal_graph__())

    def __repr__(self) -> str:
        title = f"Discovery: {len(self.dag)} nodes, {self.dag.number_of_edges()} edges"
        table = [self.edges.to_string(index=False, max_rows=40)] if self.dag.edges else []
        return "\n".join([title, *table, *self.notes])

    def _repr_html_(self) -> str:
        picture = self.to_svg() if self.dag.number_of_edges() <= DRAWN_EDGES else ""
        notes = "".join(f"<p>{escape(note)}</p>" for note in self.notes)
        return (
            picture
            + self.edges.to_html(index=False, max_rows=40, float_format="{:.3g}".format)
            + notes
        )
