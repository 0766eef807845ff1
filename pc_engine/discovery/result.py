"""What discovery returns."""

from dataclasses import dataclass, field, replace
from html import escape
from os import PathLike
from pathlib import Path
from typing import Any

import networkx as nx
import pandas as pd

from ..errors import check_names
from ..files import write_text
from ..graphs import exports
from ..graphs.graph import CausalGraph
from ..graphs.knowledge import Knowledge

# A layout takes longer than the search beyond this, and nobody can read it.
DRAWN_EDGES = 150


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
        return replace(CausalGraph.from_networkx(self.dag), found=True, knowledge=self._knowledge)

    @property
    def edges(self) -> pd.DataFrame:
        """One row for each edge, with its `source`, `target`, `directed`, `weight`, and `why`.

        `why` names what directs it. After a bootstrap, `stability` is the share of resamples that
        gave the edge again.
        """
        plain = {"directed": True, "weight": float("nan"), "why": "equal noise"}
        rows = [{"source": s, "target": t} | plain | own for s, t, own in self.dag.edges(data=True)]
        edges = pd.DataFrame(rows, columns=None if rows else ["source", "target", *plain])
        return edges.astype({"directed": bool, "weight": float})

    def to_networkx(self) -> nx.DiGraph:
        """Return the graph with each undirected edge both ways. `dag` has it one way."""
        graph = self.dag.copy()
        for source, target, own in self.dag.edges(data=True):
            if not own.get("directed", True):
                graph.add_edge(target, source, **{n: x for n, x in own.items() if n != "weight"})
        return graph

    def to_causal_learn(self) -> Any:
        """Return a `GeneralGraph` of causal-learn, which must be installed."""
        return exports.causal_learn_graph(list(self.dag), self.edges)

    def to_dot(self) -> str:
        return exports.dot(list(self.dag), self.edges)

    def to_csv(self) -> str:
        """Return `edges`, and a row with no target for each column that has none."""
        alone = pd.DataFrame({"source": list(nx.isolates(self.dag))})
        return exports.csv(pd.concat([self.edges.astype(object), alone]))

    def to_graphml(self) -> str:
        return "\n".join(nx.generate_graphml(self.dag, named_key_ids=True)) + "\n"

    def to_svg(self) -> str:
        return exports.svg(self.to_dot())

    def save(self, path: str | PathLike[str]) -> None:
        """Export to a `.csv`, `.dot`, `.graphml` or `.svg` file."""
        suffix = Path(path).suffix.lower()
        check_names([suffix], (".csv", ".dot", ".graphml", ".svg"), "kind of file")
        write_text(path, getattr(self, f"to_{suffix[1:]}")())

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
