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
    """A causal graph that `discover` found in a table. A notebook draws it.

    Pass it to `CausalModel` as it is, so that each effect knows which arrows are guesses.

    Attributes:
        dag: One acyclic `networkx.DiGraph` over every column. Where an edge is not `directed`, its
            direction here is only one of those that fit.
        weights: A square DataFrame with the slope of each edge, from its row to its column. The
            gradient method also leaves in the weights that were too small to become edges.
        notes: Sentences on what was done to the table, and what was assumed.

    Example:
        >>> noise = np.random.default_rng(0).normal(size=(3, 500))
        >>> table = pd.DataFrame({"age": 50 + 10 * noise[0]})
        >>> table["dose"] = table.age / 10 + noise[1]
        >>> table["recovery"] = 3 * table.dose + 2 * noise[2]
        >>> found = pce.discover(table, knowledge=pce.Knowledge(no_causes=["age"]))
        >>> found.edges[["source", "target", "directed", "known"]]
          source    target  directed  known
        0    age      dose      True   True
        1   dose  recovery      True  False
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
        """A DataFrame with a row for each edge, from its `source` to its `target`.

        `directed` is False if either direction fits. `weight` is a straight line's slope. `why`
        names what directs the edge, and `known` is True if that is knowledge or an intervention:
        any other direction is a guess. After a bootstrap, `stability` is the share of resamples
        that joined the two columns again, in any direction. For a directed edge, `same_direction`
        is the share that gave the same arrow.
        """
        plain = {"directed": True} | UNEXPLAINED
        rows = [{"source": s, "target": t} | plain | own for s, t, own in self.dag.edges(data=True)]
        edges = pd.DataFrame(rows, columns=None if rows else ["source", "target", *plain])
        edges["known"] = edges.directed & edges.why.isin([KNOWLEDGE, INTERVENTION])
        return edges.astype({"directed": bool, "weight": float, "known": bool})

    def to_networkx(self) -> nx.DiGraph:
        """Convert the graph for networkx.

        Returns:
            A `DiGraph` whose edges have the columns of `edges` as attributes. An undirected edge
            runs both ways in it, whereas `dag` has it one way.

        Example:
            >>> found.to_networkx().edges["age", "dose"]["why"]
            'knowledge'
        """
        graph = self.dag.copy()
        known = dict(zip(self.dag.edges, self.edges.known.tolist(), strict=True))
        nx.set_edge_attributes(graph, known, "known")
        for source, target, own in list(graph.edges(data=True)):
            if not own.get("directed", True):
                graph.add_edge(target, source, **{n: x for n, x in own.items() if n != "weight"})
        return graph

    def to_causal_learn(self) -> Any:
        """Convert the graph for causal-learn, which must be installed.

        Returns:
            A `GeneralGraph`, whose `attributes["known"]` lists the known arrows.

        Example:
            >>> found.to_causal_learn().get_node_names()
            ['age', 'dose', 'recovery']
        """
        return conversions.causal_learn_graph(self.__causal_graph__())

    def to_dot(self) -> str:
        """Write the graph in Graphviz's language, DOT.

        Returns:
            The text of a `.dot` file.

        Example:
            >>> '"age" -> "dose"' in found.to_dot()
            True
        """
        return dot.write(self.__causal_graph__())

    def to_csv(self) -> str:
        """Write the graph as a table of edges.

        Returns:
            The text of a `.csv` file. It holds `edges`, and a row with no target for each column
            that has no edge.

        Example:
            >>> found.to_csv().splitlines()[0]
            'source,target,directed,weight,why,known'
        """
        return edge_table.write(self.__causal_graph__())

    def to_graphml(self) -> str:
        """Write the graph as GraphML.

        Returns:
            The text of a `.graphml` file.

        Example:
            >>> list(nx.parse_graphml(found.to_graphml()).edges)
            [('age', 'dose'), ('dose', 'recovery')]
        """
        return graphml.write(self.__causal_graph__())

    def to_svg(self) -> str:
        """Draw the graph. A known arrow is solid, and a guess is dashed.

        Returns:
            The text of an `.svg` picture.

        Example:
            >>> "<svg" in found.to_svg()
            True
        """
        return conversions.svg(self.__causal_graph__())

    def save(self, path: str | PathLike[str]) -> None:
        """Write the graph to a file that `CausalModel` and other tools read, or as a picture.

        Arguments:
            path: The file to write. Its suffix names the format: `.csv`, `.dagitty`, `.dot`,
                `.gml`, `.graphml`, `.txt` for Tetrad's, or `.svg` for a picture.

        Example:
            >>> found.save("clinic.dagitty")
            >>> pce.CausalModel("clinic.dagitty").fit(table).sample(5).shape
            (5, 3)
        """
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
