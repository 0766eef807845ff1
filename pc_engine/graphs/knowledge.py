"""What an expert knows of a causal graph."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from itertools import product
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple, Self, TypeAlias

import networkx as nx
import numpy as np

from ..errors import InputError, check_names
from ..files import naming
from .acyclic import check_acyclic, reachable
from .files import parse_graph, read_text
from .graph import KNOWLEDGE, Kind
from .hidden import without_hidden_causes
from .knowledge_files import EDGE_LISTS, is_graph, parse_arguments, write_arguments
from .sources import GraphLike, HasGraph, as_graph

Edge: TypeAlias = tuple[Hashable, Hashable]


class Constraints(NamedTuple):
    """Knowledge about a table's columns, as Boolean matrices, row → column."""

    allowed: np.ndarray
    required: np.ndarray

    def among(self, columns: Sequence[Hashable], used: Sequence[Hashable]) -> "Constraints":
        """Keep the `used` columns. The others can have no edge, so none may be required."""
        places = {name: i for i, name in enumerate(columns)}
        for edge in np.argwhere(self.required):
            source, target = (columns[i] for i in edge)
            if unused := {source, target}.difference(used):
                raise InputError(
                    f"{source!r} → {target!r} is required, but {unused.pop()!r} is constant, an "
                    "identifier, a date or free text. Recode the column, or drop the edge."
                )
        kept = np.ix_(*2 * [[places[name] for name in used]])
        return Constraints(self.allowed[kept], self.required[kept])


@dataclass(frozen=True, kw_only=True)
class Knowledge:
    """Edges that must, or must not, be in a causal graph.

    `discover` and the CASTLE estimators take it. Names match columns by their text. Knowledge that
    contradicts itself raises `InputError`. Each argument is also an attribute.

    Arguments:
        tiers: Lists of variables, earliest first. No edge runs into an earlier tier. A variable
            that is in no tier is free.
        forbid: A list of edges that cannot be there, each as `(source, target)`.
        require: A list of edges that must be there.
        no_causes: The variables with no edge into them.
        no_effects: The variables with no edge out of them.
        complete: Whether there is no edge but those in `require` and `allow`.
        allow: With `complete`, a list of edges that the data may add.
        cannot_change: A list of pairs `(a, b)` in which a does not cause b, directly or through
            others. The search forbids the edge, and an effect overrules any longer path.

    Example:
        >>> knowledge = pce.Knowledge(
        ...     tiers=[["age"], ["dose", "recovery"]], require=[("dose", "recovery")]
        ... )
        >>> knowledge.tiers
        (('age',), ('dose', 'recovery'))
    """

    tiers: Sequence[Sequence[Hashable]] = ()
    forbid: Sequence[Edge] = ()
    require: Sequence[Edge] = ()
    no_causes: Sequence[Hashable] = ()
    no_effects: Sequence[Hashable] = ()
    complete: bool = False
    allow: Sequence[Edge] = ()
    cannot_change: Sequence[Edge] = ()

    def __post_init__(self) -> None:
        as_tuples = {
            "tiers": tuple(_names(tier, "A tier") for tier in _items(self.tiers, "tiers")),
            **{n: tuple(map(_edge, _items(getattr(self, n), n))) for n in EDGE_LISTS},
            **{n: _names(getattr(self, n), n) for n in ("no_causes", "no_effects")},
        }
        for name, value in as_tuples.items():
            object.__setattr__(self, name, value)
        self._check_consistent()

    @classmethod
    def from_graph(cls, graph: GraphLike) -> Self:
        """Make the knowledge that a graph lacks no edge.

        Its arrows are required. An undirected edge is left to the data: either way, or neither.
        Every arc of an acyclic `networkx.DiGraph` is an arrow, so `found.dag` fixes them all.

        Arguments:
            graph: A networkx graph, a result of `discover`, or the path of a graph's file.

        Returns:
            A `Knowledge` that is `complete`.

        Example:
            >>> whole = pce.Knowledge.from_graph(nx.DiGraph([("dose", "recovery")]))
            >>> whole.require, whole.complete
            ((('dose', 'recovery'),), True)
        """
        whole = without_hidden_causes(as_graph(graph))
        arrows, undirected = whole.pairs(Kind.DIRECTED), whole.pairs(Kind.UNDIRECTED)
        if isinstance(graph, nx.DiGraph) and nx.is_directed_acyclic_graph(graph):
            arrows, undirected = list(whole.dag.edges), []
        return cls(
            require=arrows,
            allow=[edge for pair in undirected for edge in (pair, pair[::-1])],
            no_causes=list(nx.isolates(whole.dag)),  # So that their names are checked too.
            complete=True,
        )

    @classmethod
    def read(cls, path: str | PathLike[str]) -> Self:
        """Read knowledge from a file.

        Arguments:
            path: A YAML file whose keys are the arguments of `Knowledge`, a knowledge file of
                Tetrad's, or a graph's file, which is read as in `from_graph`.

        Returns:
            A `Knowledge`.

        Example:
            >>> with open("known.yaml", "w") as file:
            ...     print("forbid: [recovery -> dose]", file=file)
            >>> pce.Knowledge.read("known.yaml").forbid
            (('recovery', 'dose'),)
        """
        with naming(path):
            text, suffix = read_text(path), Path(path).suffix
            if is_graph(text, suffix):
                return cls.from_graph(parse_graph(text, suffix))
            return cls(**parse_arguments(text))

    def save(self, path: str | PathLike[str]) -> None:
        """Write a YAML file, for an expert to edit.

        Arguments:
            path: The file to write.

        Example:
            >>> knowledge.save("known.yaml")
            >>> pce.Knowledge.read("known.yaml") == knowledge
            True
        """
        write_arguments(path, vars(self))

    def constraints(self, columns: Iterable[Hashable]) -> Constraints:
        """Work out which edges the knowledge allows, and which it requires.

        Arguments:
            columns: The names of the variables. They must include each that the knowledge names.

        Returns:
            A named pair of square Boolean arrays, `allowed` and `required`. An entry stands for the
            edge from its row to its column, in the order of `columns`.

        Example:
            >>> knowledge.constraints(["age", "dose", "recovery"]).allowed.astype(int)
            array([[0, 1, 1],
                   [0, 0, 1],
                   [0, 0, 0]])
        """
        index = {str(column): i for i, column in enumerate(columns)}
        check_names(self._mentioned(), index, "column")

        def at(names: Iterable[Hashable]) -> list[int]:
            return [index[str(name)] for name in names]

        tier = np.full(len(index), np.nan)
        for rank, names in enumerate(self.tiers):
            tier[at(names)] = rank
        allowed = ~(tier[:, None] > tier) & ~np.eye(len(index), dtype=bool)
        allowed[:, at(self.no_causes)] = allowed[at(self.no_effects)] = False
        required = np.zeros_like(allowed)
        for edge in self.require:
            required[*at(edge)] = True
        # An edge back along a required path would close a cycle.
        paths = nx.transitive_closure_dag(nx.DiGraph(list(self.require)))
        for edge in [*self.forbid, *self.cannot_change, *paths.reverse().edges]:
            allowed[*at(edge)] = False
        if self.complete:
            listed = np.zeros_like(allowed)
            for edge in self.allow:
                listed[*at(edge)] = True
            allowed = required | (allowed & listed)
        return Constraints(allowed, required)

    def _names_after(self, columns: Iterable[Hashable]) -> list[Hashable]:
        return list(dict.fromkeys([*map(str, columns), *self._mentioned()]))

    def _mentioned(self) -> list[Hashable]:
        groups = (
            *self.tiers,
            *self.forbid,
            *self.require,
            *self.allow,
            *self.cannot_change,
            self.no_causes,
            self.no_effects,
        )
        return list(dict.fromkeys(name for group in groups for name in group))

    def _check_consistent(self) -> None:
        rank: dict[Hashable, int] = {}
        for number, tier in enumerate(self.tiers, 1):
            for name in tier:
                if rank.setdefault(name, number) != number:
                    raise InputError(f"{name!r} is in tiers {rank[name]} and {number}. Keep one.")
        if self.allow and not self.complete:
            raise InputError("`allow` lists the exceptions to `complete`. Set that, or drop it.")
        forbidden = set(self.forbid)
        for source, target in self.require:
            clashes = {
                "it is forbidden too": (source, target) in forbidden,
                f"{source!r} has no effects": source in self.no_effects,
                f"{target!r} has no causes": target in self.no_causes,
            }
            for clash in (text for text, found in clashes.items() if found):
                raise InputError(f"{source!r} → {target!r} is required, but {clash}. Drop one.")
        if self.require:
            check_acyclic(graph := nx.DiGraph(list(self.require)), "The required edges have")
            for source, target in self.cannot_change:
                if source in graph and target in nx.descendants(graph, source):
                    path = " → ".join(map(repr, nx.shortest_path(graph, source, target)))
                    raise InputError(
                        f"{path} is required, but {source!r} cannot change {target!r}. Drop one."
                    )
            for source, target in product(graph.nodes & rank.keys(), repeat=2):
                if rank[source] > rank[target] and nx.has_path(graph, source, target):
                    path = " → ".join(map(repr, nx.shortest_path(graph, source, target)))
                    raise InputError(
                        f"{path} is required, but runs from tier {rank[source]} back to tier "
                        f"{rank[target]}. Drop one."
                    )


KnowledgeLike: TypeAlias = Knowledge | GraphLike | None


def as_knowledge(source: KnowledgeLike) -> Knowledge:
    if isinstance(source, str | PathLike):
        return Knowledge.read(source)
    if isinstance(source, nx.Graph | HasGraph):
        return Knowledge.from_graph(source)
    if source is not None and not isinstance(source, Knowledge):
        raise InputError("Pass a Knowledge, a networkx graph, or the path of a file of either.")
    return source or Knowledge()


def ruled_out_paths(knowledge: Knowledge, columns: Sequence[Hashable]) -> np.ndarray:
    """Return where a row cannot cause a column, directly or through other `columns`, (D, D)."""
    names = knowledge._names_after(columns)
    allowed, required = knowledge.constraints(names)
    place = {name: i for i, name in enumerate(names)}
    tier = np.full(len(names), np.nan)
    for rank, members in enumerate(knowledge.tiers):
        tier[[place[str(name)] for name in members]] = rank
    stated = tier[:, None] > tier
    for source, target in knowledge.cannot_change:
        stated[place[str(source)], place[str(target)]] = True
    # If a cannot cause b, then nothing that a causes can cause b or a cause of b.
    forced = reachable(required)
    follows = forced.T.astype(np.float32) @ stated @ forced.T > 0
    ruled_out = (follows | forced.T | ~reachable(allowed)) & ~np.eye(len(names), dtype=bool)
    return ruled_out[: len(columns), : len(columns)]


def mark_found(graph: nx.DiGraph, knowledge: Knowledge) -> None:
    """Note on `graph` that a search found it, and which of its arrows `knowledge` gave."""
    graph.graph["found"] = not np.array_equal(*(known := knowledge.constraints(graph)))
    place = {node: i for i, node in enumerate(graph)}
    for source, target, own in graph.edges(data=True):
        if not known.allowed[place[target], place[source]]:
            own["why"] = KNOWLEDGE
        own |= {"known": own.get("why") == KNOWLEDGE} if graph.graph["found"] else {}


def _items(value: Any, what: str) -> list[Any]:
    if isinstance(value, str | dict) or not isinstance(value, Iterable):
        raise InputError(f"{what} must be a list, not {value!r}.")
    return list(value)


def _names(value: Any, what: str) -> tuple[str, ...]:
    names = [value] if isinstance(value, str) else _items(value, what)
    if not all(isinstance(name, Hashable) for name in names):
        raise InputError(f"{what} must be a list of names, with no list inside.")
    return tuple(map(str, names))


def _edge(value: Any) -> tuple[str, ...]:
    if isinstance(value, str | set) or len(edge := _names(value, "An edge")) != 2:
        raise InputError(
            f"Write the edge {value!r} as a pair (source, target), in a list of edges."
        )
    return edge
