"""What discovery returns."""

from dataclasses import dataclass, field

import networkx as nx
import pandas as pd


@dataclass(frozen=True, eq=False)
class Discovery:
    """A causal graph found in a table.

    Attributes:
        dag: One acyclic graph over every column, with each edge's `weight`.
        weights: The learned matrix before any edge was dropped, row → column.
        notes: What was done to the table or the graph: rows left out, edges cut.
    """

    dag: nx.DiGraph
    weights: pd.DataFrame = field(repr=False)
    notes: tuple[str, ...] = ()

    @property
    def edges(self) -> pd.DataFrame:
        """One row for each edge: `source`, `target`, `directed` and `weight`."""
        rows = [
            (source, target, True, weight)
            for source, target, weight in self.dag.edges(data="weight")
        ]
        edges = pd.DataFrame(rows, columns=["source", "target", "directed", "weight"])
        return edges.astype({"directed": bool, "weight": float})

    def __repr__(self) -> str:
        title = f"Discovery: {len(self.dag)} nodes, {self.dag.number_of_edges()} edges"
        table = [self.edges.to_string(index=False, max_rows=40)] if self.dag.edges else []
        return "\n".join([title, *table, *self.notes])
