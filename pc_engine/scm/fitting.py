"""A fitted model, and the default recipe."""

from collections.abc import Collection, Hashable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import NamedTuple

import networkx as nx
import numpy as np

from ..data.encoding import take_rows
from ..data.shuffling import shuffled
from ..errors import InputError
from ..threads import in_parallel
from . import roots, sampling
from .augmentation import Augmentation, Family
from .columns import Column
from .equations import Equation
from .mechanisms import Mechanism
from .schema import Schema
from .solvers.regression.selection import choose
from .source import Source

MAX_WEIGHTS = 10_000


class Note(NamedTuple):
    """A doubt that belongs on any answer that rests on the variables that it is `about`.

    If it is about none, it belongs on every answer.
    """

    text: str
    about: tuple[Hashable, ...] = ()


@dataclass(frozen=True, eq=False)
class Fit:
    """A fitted model.

    Attributes:
        schema: Its columns.
        equations: Parents first.
        rows: The training state, with NaN in empty cells. It has no rows if they were not saved.
        draws: Several draws of those cells, (draws, empty cells).
        weights: How much each row counts, with mean 1.
        clusters: Each row's cluster, as an integer.
        identifiers: The codes of each column whose name or pattern marks rows as one unit's.
        intervened: For some positions, the rows in which that variable was set from outside.
        known_ties: The `ties`, if they are not to be fitted to the rows.
        notes: What a reader of its answers should know of the table.
        source: How the table is known again. A file of format 1 or 2 has none.
    """

    schema: Schema
    equations: list[Equation]
    rows: np.ndarray
    draws: np.ndarray = field(default_factory=lambda: np.empty((1, 0)))
    weights: np.ndarray | None = None
    clusters: np.ndarray | None = None
    intervened: Mapping[int, np.ndarray] = field(default_factory=dict)
    known_ties: list[Equation] | None = None
    notes: list[Note] = field(default_factory=list)
    source: Source | None = field(default_factory=Source)
    identifiers: Mapping[Hashable, np.ndarray] = field(default_factory=dict)

    @cached_property
    def ties(self) -> list[Equation]:
        """How the variables with no cause go together. Most effects never need to know."""
        if self.known_ties is not None:
            return self.known_ties
        return _ties(self, self.equations, self.completed(), curved=True)

    def stamp(self) -> Source:
        """Return its `source`, with the digests of its rows."""
        design = [x for x in (self.weights, self.clusters) if x is not None]
        design += self.identifiers.values()
        design += [mask * (1 + j) for j, mask in sorted(self.intervened.items())]
        source = replace(self.source or Source(), identifiers=list(self.identifiers))
        return source.stamped(self.schema, self.rows, design)

    def completed(self, draw: int = 0) -> np.ndarray:
        if not self.draws.size:
            return self.rows
        state = self.rows.copy(order="F")
        state[np.isnan(state)] = self.draws[draw]
        return state

    def equation(self, column: Column) -> Equation:
        return next(e for e in self.equations if e.position == column.position)

    def counts(self, *positions: int) -> np.ndarray:
        """Return the rows' weights, with 0 where any of these variables was set from outside."""
        counts = np.ones(len(self.rows)) if self.weights is None else self.weights
        for position in self.intervened.keys() & positions:
            counts = counts * ~self.intervened[position]
        return counts

    def notes_on(self, names: Collection[Hashable]) -> list[str]:
        """Return the doubts about an answer that rests on these variables."""
        return [n.text for n in self.notes if not n.about or not set(n.about).isdisjoint(names)]

    def require_rows(self, purpose: str) -> None:
        if not len(self.rows):
            raise InputError(
                f"This model was saved without its rows, which `{purpose}` needs. Open it with "
                "the table that it was fitted to: `load(path, table)`."
            )

    def sample(
        self,
        rows: int,
        given: Mapping[int, np.ndarray],
        do: Mapping[int, np.ndarray],
        rng: np.random.Generator,
    ) -> np.ndarray:
        """Draw a state from the world in which `do` was done and `given` was then seen."""
        equations = roots.joined(self.equations, self.ties, do)
        return sampling.sample(equations, rows, given, do, rng)[:, : len(self.equations)]

    def guessed(self, facts: np.ndarray, draws: int, rng: np.random.Generator) -> np.ndarray:
        """Return `facts` with each empty cell drawn given its row: the mean or mode of `draws`."""
        return sampling.guessed(roots.joined(self.equations, self.ties), facts, draws, rng)


def families(dag: nx.DiGraph, schema: Schema) -> list[Family]:
    """Return each column with its parents, parents first, in an order that the table fixes."""
    by_name = {column.name: column for column in schema.columns}
    order = nx.lexicographical_topological_sort(
        dag.subgraph(by_name), lambda n: by_name[n].position
    )
    return [(by_name[n], [c for c in schema.columns if dag.has_edge(c.name, n)]) for n in order]


def fit(dag: nx.DiGraph, bare: Fit, form: str, seed: int) -> Fit:
    """Give `bare` its equations. Each learns from the rows in which it was not set from outside."""
    columns, empty = bare.schema.columns, np.isnan(bare.rows)
    numbers = [bare.rows[:, column.position] for column in columns if not column.labels]
    labels = [bare.rows[:, column.position] for column in columns if column.labels]
    order = shuffled([*numbers, bare.counts()], [*labels, *bare.intervened.values()])
    intervened = {position: rows[order] for position, rows in bare.intervened.items()}
    rows, weights = take_rows(bare.rows, order), bare.counts()[order]
    fitted = _fit(
        dag, Fit(bare.schema, [], rows, weights=weights, intervened=intervened), form, seed
    )
    # The draws go back into the order of the table's cells.
    places = np.argsort(order[np.nonzero(empty[order])[0]], kind="stable")
    return replace(bare, equations=fitted.equations, draws=fitted.draws[:, places])


def _fit(dag: nx.DiGraph, bare: Fit, form: str, seed: int) -> Fit:
    rows, plan, empty = bare.rows, families(dag, bare.schema), np.isnan(bare.rows)
    counts = {}
    for column, parents in plan:
        own = bare.counts(j := column.position)
        # A root that was set in every row has no other distribution to learn.
        counts[j] = own if parents or own.any() else bare.counts()
        _check_family(column, parents, int((counts[j][~empty[:, j]] > 0).sum()), bare)
    if empty.any():
        chain = Augmentation(rows, counts, bare.intervened, form, seed)
        equations, draws = chain.run(plan, partial(_ties, bare))
        return replace(bare, equations=equations, draws=draws)

    def chosen(family: Family) -> Equation:
        return choose(*family, rows, form, seed, counts[family[0].position])

    return replace(bare, equations=in_parallel(chosen, plan, "variables"))


def _ties(
    bare: Fit, equations: list[Equation], state: np.ndarray, curved: bool = False
) -> list[Equation]:
    """Rows in which a root was set say nothing of its ties, unless that is every row."""
    natural = [e.position for e in equations if not e.parents and bare.counts(e.position).any()]
    holed = np.flatnonzero(np.isnan(bare.rows).any(axis=0)).tolist()
    return roots.ties(equations, state, bare.counts(*natural), holed, curved)


def _check_family(column: Column, parents: list[Column], rows: int, bare: Fit) -> None:
    inputs = sum(parent.width for parent in Mechanism(parents).encoded)
    if rows < inputs + 2:
        unset = " in which it was not set" if column.position in bare.intervened else ""
        raise InputError(
            f"At least {inputs + 2} rows{unset} are needed to fit {column.name!r}, not {rows}. "
            "Add rows, or remove some of its parents."
        )
    if not column.many and inputs * column.width > MAX_WEIGHTS:
        raise InputError(
            f"{column.name!r} would need {inputs * column.width:,} weights, and may have "
            f"{MAX_WEIGHTS:,}. Merge rare labels, or remove some of its parents."
        )
