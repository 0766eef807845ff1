"""Between the user's named graphs and a network's matrices."""

from collections.abc import Callable, Hashable

import networkx as nx
import numpy as np
import pandas as pd

from ..errors import InputError, listed
from ..graphs.knowledge import Constraints, Knowledge, KnowledgeLike, as_knowledge
from .refinement import Cost, Dag, acyclic

# A note names at most this many of the predictors that a graph has cut.
MOST_NAMED = 5


class Naming:
    """The network has the `used` columns and the target. The graph has every column."""

    def __init__(self, columns: list[Hashable], used: list[Hashable], target: Hashable) -> None:
        if str(target) in map(str, columns):
            raise InputError(f"{target!r} names both the target and a column of X. Rename one.")
        self.names, self.used = [*columns, target], [*used, target]

    def constraints(self, knowledge: Knowledge) -> Constraints:
        return knowledge.constraints(self.names).among(self.names, self.used)

    def table(self, weights: np.ndarray) -> pd.DataFrame:
        table = pd.DataFrame(weights, self.used, self.used)
        return table.reindex(index=self.names, columns=self.names, fill_value=0.0)

    def graph(self, weights: np.ndarray, edges: np.ndarray) -> nx.DiGraph:
        graph = nx.empty_graph(self.names, nx.DiGraph)
        for i, j in np.argwhere(edges):
            graph.add_edge(self.used[i], self.used[j], weight=float(weights[i, j]))
        return graph

    def notes_on_cuts(self, dag: Dag) -> list[str]:
        edges = ", ".join(f"{self.used[i]} → {self.used[j]}" for i, j in dag.cut)
        return [f"Cut to keep the graph acyclic: {edges}."] if edges else []

    def note_on_cost(self, cost: Cost, loss: str, unit: float) -> str:
        """`loss` is the name of the target's loss, and `unit` turns it into the user's units."""
        lost = listed([self.used[i] for i in cost.lost], most=MOST_NAMED)
        advice = "" if cost.by_expert else " To keep one, require its edge in the knowledge."
        return (
            f"{'The expert' if cost.by_expert else 'The graph'} cuts {self.used[-1]!r} off from "
            f"{lost}. That raises its {loss} on the validation rows from "
            f"{cost.before * unit:.3g} to {cost.after * unit:.3g}.{advice}"
        )

    def expert(
        self, expert: Callable[[nx.DiGraph], nx.DiGraph] | KnowledgeLike
    ) -> Callable[[np.ndarray, Dag], Dag] | None:
        """Return the expert as a function of matrices. A file is checked before any training."""
        if expert is None:
            return None
        if not callable(expert):
            advice = self.constraints(as_knowledge(expert))

        def refined(weights: np.ndarray, dag: Dag) -> Dag:
            if callable(expert):
                edited = expert(graph := self.graph(weights, dag.edges))
                known = self.constraints(Knowledge.from_graph(graph if edited is None else edited))
            else:
                known = advice
            kept = acyclic(weights, dag.edges & known.allowed, known.required)
            return Dag(kept.edges, dag.cut + kept.cut)

        return refined
