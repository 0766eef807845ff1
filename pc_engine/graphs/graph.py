"""The one type for a causal graph: what discovery finds, files hold, and a model is fitted to."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import networkx as nx

from ..errors import InputError, listed
from .acyclic import check_acyclic
from .equivalence import consistent_extension

if TYPE_CHECKING:
    from .knowledge import Knowledge

# The values of `why` under which an arrow that a search found is more than a guess.
KNOWLEDGE, INTERVENTION = "knowledge", "intervention"
TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


class Kind(StrEnum):
    DIRECTED = "->"
    UNDIRECTED = "--"  # One end causes the other, and nobody has said which.
    BIDIRECTED = "<->"  # Something hidden causes both ends.


@dataclass(frozen=True)
class Edge:
    """A found edge has `why`, `weight` and perhaps `stability` among its `attributes`."""

    source: Hashable
    target: Hashable
    kind: Kind = Kind.DIRECTED
    attributes: Mapping[str, Any] = field(default_factory=dict, compare=False)

    @property
    def ends(self) -> tuple[Hashable, Hashable]:
        return self.source, self.target

    @property
    def why(self) -> str:
        return str(self.attributes.get("why") or "")

    def marked(self) -> Self:
        """Fold the attribute `known` into `why`. It wins, so a user can confirm a guess."""
        own = {name: x for name, x in self.attributes.items() if name != "known"}
        given = self.why in (KNOWLEDGE, INTERVENTION)
        if self.kind is Kind.DIRECTED and flag(self.attributes, "known", default=given) != given:
            own["why"] = "" if given else KNOWLEDGE
        return replace(self, attributes=own)


@dataclass(frozen=True, eq=False)
class CausalGraph:
    """A mixed graph whose arrows form no cycle. Build one with `of` or `from_networkx`.

    Attributes:
        latent: The nodes that were not measured.
        found: Whether a search found it, so that an arrow may be a guess and an absent edge may
            have been missed. False for the user's own graph, and None if that was not recorded.
        knowledge: What that search was told, if it is still at hand.
        cautions: What it noticed in the table that could make an answer wrong.
    """

    nodes: tuple[Hashable, ...]
    edges: tuple[Edge, ...]
    latent: frozenset[Hashable] = frozenset()
    found: bool | None = False
    knowledge: "Knowledge | None" = None
    cautions: tuple[str, ...] = ()

    @classmethod
    def of(
        cls,
        nodes: Iterable[Hashable],
        edges: Iterable[Edge],
        latent: Iterable[Hashable] = (),
        found: bool | None = False,
    ) -> Self:
        """Add the edges' ends to the nodes, keep the first of repeated edges, and check it."""
        distinct: dict[tuple[object, Kind], Edge] = {}
        for edge in edges:
            pair = edge.ends if edge.kind is Kind.DIRECTED else frozenset(edge.ends)
            distinct.setdefault((pair, edge.kind), edge.marked())
        ends = (node for edge in distinct.values() for node in edge.ends)
        names = tuple(dict.fromkeys([*nodes, *ends]))
        graph = cls(names, tuple(distinct.values()), frozenset(latent), found)
        graph._check()
        return graph

    @classmethod
    def from_networkx(cls, graph: nx.Graph) -> Self:
        """Read `directed`, `bidirected` and `known` of edges, `latent` of nodes, and `found` of the
        graph. By default it is found if its edges say `known`, or `directed` and `why`.
        """
        edges = []
        for source, target, own in graph.edges(data=True):
            directed = graph.is_directed() and flag(own, "directed", default=True)
            kind = Kind.DIRECTED if directed else Kind.UNDIRECTED
            rest = {name: x for name, x in own.items() if name not in ("directed", "bidirected")}
            kind = Kind.BIDIRECTED if flag(own, "bidirected") else kind
            edges.append(Edge(source, target, kind, rest))
        # Of an undirected edge's two arcs, the one that was fitted has the weight.
        fitted = {edge.ends for edge in edges if "weight" in edge.attributes}
        edges = [
            edge
            for edge in edges
            if edge.kind is not Kind.UNDIRECTED
            or edge.ends in fitted
            or edge.ends[::-1] not in fitted
        ]
        latent = [node for node, own in graph.nodes(data=True) if is_latent(own)]
        explained = any(is_explained(own) for *_, own in graph.edges(data=True))
        whole = cls.of(graph, edges, latent, flag(graph.graph, "found", default=explained))
        return replace(whole, cautions=tuple(str(graph.graph.get("cautions", "")).splitlines()))

    def to_networkx(self) -> nx.DiGraph:
        """Return what `from_networkx` reads. An edge that is no arrow runs both ways."""
        graph = (nx.MultiDiGraph if self.pairs(Kind.BIDIRECTED) else nx.DiGraph)()
        graph.graph["found"] = bool(self.found)
        graph.graph |= {"cautions": "\n".join(self.cautions)} if self.cautions else {}
        graph.add_nodes_from(self.nodes)
        nx.set_node_attributes(graph, dict.fromkeys(self.latent, True), "latent")
        for edge in self.edges:
            own = {**edge.attributes, "directed": edge.kind is Kind.DIRECTED, **self.mark(edge)}
            own |= {"bidirected": True} if edge.kind is Kind.BIDIRECTED else {}
            graph.add_edges_from([(edge.source, edge.target, own)])
            if edge.kind is not Kind.DIRECTED:
                back = {name: x for name, x in own.items() if name != "weight"}
                graph.add_edges_from([(edge.target, edge.source, back)])
        return graph

    def pairs(self, kind: Kind) -> list[tuple[Hashable, Hashable]]:
        return [edge.ends for edge in self.edges if edge.kind is kind]

    def is_known(self, edge: Edge) -> bool:
        """Whether it is an arrow whose direction the user or an experiment gave."""
        given = not self.found or edge.why in (KNOWLEDGE, INTERVENTION)
        return edge.kind is Kind.DIRECTED and given

    def mark(self, edge: Edge) -> dict[str, bool]:
        """Return the attribute `known` for an export. In the user's own graph it goes unsaid."""
        return {"known": self.is_known(edge)} if self.found else {}

    def among(self, names: Iterable[Hashable]) -> Self:
        """Return the graph without the edges of the other nodes."""
        kept = set(names)
        return replace(self, edges=tuple(edge for edge in self.edges if kept.issuperset(edge.ends)))

    def named_as(self, columns: Iterable[Hashable]) -> Self:
        """Give nodes the names of the `columns` that have their text. A file has only text."""
        exact = dict.fromkeys(columns)
        by_text = {str(column).strip(): column for column in exact if column not in self.nodes}
        return self.renamed(
            {n: by_text.get(n, n) for n in self.nodes if n not in exact and isinstance(n, str)}
        )

    def renamed(self, names: Mapping[Hashable, Hashable]) -> Self:
        def new(node: Hashable) -> Hashable:
            return names.get(node, node)

        edges = tuple(replace(e, source=new(e.source), target=new(e.target)) for e in self.edges)
        latent = frozenset(map(new, self.latent))
        return replace(self, nodes=tuple(map(new, self.nodes)), edges=edges, latent=latent)

    def oriented(self) -> Self:
        """List each undirected edge so that it closes no cycle and, if it can, no new collider."""
        arrows, undirected = self.pairs(Kind.DIRECTED), self.pairs(Kind.UNDIRECTED)
        chosen = set(consistent_extension(arrows, undirected) or _acyclic(arrows, undirected))
        edges = (
            replace(edge, source=edge.target, target=edge.source)
            if edge.kind is Kind.UNDIRECTED and edge.ends not in chosen
            else edge
            for edge in self.edges
        )
        return replace(self, edges=tuple(edges))

    @cached_property
    def dag(self) -> nx.DiGraph:
        """What is fitted, once it is `oriented`: the arrows, and undirected edges as listed."""
        dag = nx.empty_graph(self.nodes, nx.DiGraph)
        dag.add_edges_from(edge.ends for edge in self.edges if edge.kind is not Kind.BIDIRECTED)
        return dag

    def _check(self) -> None:
        if not self.nodes:
            raise InputError("The graph has no nodes.")
        if loops := [edge.source for edge in self.edges if edge.source == edge.target]:
            raise InputError(f"A cycle: an edge joins {listed(loops)} to itself. Remove it.")
        arrows = nx.DiGraph(self.pairs(Kind.DIRECTED))
        for one, other in (edge for edge in arrows.edges if arrows.has_edge(*edge[::-1])):
            raise InputError(
                f"The graph has the cycle {one!r} → {other!r} → {one!r}. Remove one of its edges "
                "or, if the direction is unknown, set `directed` to false on both."
            )
        check_acyclic(arrows)
        for one, other in self.pairs(Kind.UNDIRECTED):
            if arrows.has_edge(one, other) or arrows.has_edge(other, one):
                raise InputError(
                    f"Both an arrow and an undirected edge join {one!r} and {other!r}. Keep one."
                )


def flag(attributes: Mapping[str, Any], name: str, default: bool = False) -> bool:
    """Read a Boolean attribute. Files hold it as text."""
    value = attributes.get(name, "")
    if not isinstance(value, str):
        return bool(value)
    if value and value.lower() not in TRUTH:
        raise InputError(f"`{name}` must be true or false, not {value!r}.")
    return TRUTH.get(value.lower(), default)


def is_explained(attributes: Iterable[str]) -> bool:
    """Whether an edge with attributes of these names came from a search."""
    return "known" in attributes or {"directed", "why"}.issubset(attributes)


def is_latent(attributes: Mapping[str, Any]) -> bool:
    """DoWhy writes `observed="no"`."""
    return flag(attributes, "latent") or not flag(attributes, "observed", default=True)


def _acyclic(
    arrows: list[tuple[Hashable, Hashable]], undirected: list[tuple[Hashable, Hashable]]
) -> list[tuple[Hashable, Hashable]]:
    """Direct each undirected edge as it is listed, unless that closes a cycle."""
    dag = nx.DiGraph(arrows)
    dag.add_nodes_from(node for pair in undirected for node in pair)
    for one, other in undirected:
        dag.add_edge(*((other, one) if nx.has_path(dag, other, one) else (one, other)))
    return list(dag.edges)
