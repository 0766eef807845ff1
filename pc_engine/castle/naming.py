"""Between the user's named graphs and a network's matrices."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd

from ..errors import InputError, listed
from ..graphs.knowledge import Constraints, Knowledge, KnowledgeLike, as_knowledge
from .refinement import Cost, Dag, acyclic

# A note names at most this many of the predictors that a graph has cut.
MOST_NAMED = 5


def target_name(y: Any, columns: Sequence[Hashable], referred_to: bool) -> Hashable:
    """Return y's name, or `y`, with underscores after it until no column has that name.

    If knowledge may have `referred_to` a name that the user gave to both, it could mean either.
    """
    given = y.columns[0] if isinstance(y, pd.DataFrame) else getattr(y, "name", None)
    name, taken = "y" if given is None else given, set(map(str, columns))
    if len(taken) < len(columns):
        twins = [column for column in columns if list(map(str, columns)).count(str(column)) > 1]
        raise InputError(f"The columns {listed(twins)} have the same name as text. Rename one.")
    if referred_to and given is not None and str(given) in taken:
        raise InputError(f"{given!r} names both the target and a column of X. Rename one.")
    while str(name) in taken:
        name = f"{name}_"
    return name


class Naming:
    """The network has the `used` columns and the target. The graph has every column."""

    def __init__(self, columns: list[Hashable], used: list[Hashable], target: Hashable) -> None:
        self.names, self.used = [*columns, target], [*used, target]

    def constraints(self, knowledge: Knowledge) -> Constraints:
        return knowledge.constraints(self.names).among(self.names, self.used)

    def table(self, weights: np.ndarray) -> pd.DataFrame:
        whole, places = np.zeros(2 * [len(self.names)]), list(map(self.names.index, self.used))
        whole[np.ix_(places, places)] = weights
        names = pd.Index(self.names, tupleize_cols=False)
        return pd.DataFrame(whole, names, names)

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
