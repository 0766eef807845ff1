"""A fitted model, and the default recipe, in which empty cells are free variables."""

from collections.abc import Collection, Hashable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import networkx as nx
import numpy as np

from ..data.imputation import impute
from ..data.shuffling import shuffled
from ..errors import InputError
from ..progress import counted
from ..threads import in_parallel
from . import roots, sampling
from .columns import Column
from .equations import Equation
from .kinds import Continuous
from .mechanisms import Mechanism, part
from .schema import Schema
from .solvers.regression.selection import choose
from .source import Source

# The rounds before which the mechanisms are chosen again, and those whose draws are kept. The
# draws forget their start fast if no column has more than a few empty cells.
LONG, SHORT, FEW_EMPTY = ((15, 35), range(50, 80, 3)), ((3,), range(7, 13)), 0.1
SWEEPS_A_ROUND = 3
# A number starts from the rows that have it and its parents, if it has so many for each weight.
ROWS_PER_WEIGHT = 20
# With fewer rows, a refit is too brief for threads.
BRIEF_ROWS = 15_000
MAX_WEIGHTS = 10_000

# A variable and its parents.
Family = tuple[Column, list[Column]]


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
    rows, weights = bare.rows.T.take(order, axis=1).T, bare.counts()[order]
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
        return _by_data_augmentation(bare, plan, counts, form, seed)

    def chosen(family: Family) -> Equation:
        return choose(*family, rows, form, seed, counts[family[0].position])

    return replace(bare, equations=in_parallel(chosen, plan, "variables"))


def _by_data_augmentation(
    bare: Fit,
    plan: list[Family],
    counts: Mapping[int, np.ndarray],
    form: str,
    seed: int,
) -> Fit:
    """Draw the empty cells from the model's posterior, draw the weights, and repeat.

    Tanner and Wong (1987). Relaxing to the mode would fit cells that agree with the model too
    well, and steepen slopes.
    """
    rng, empty, draws = np.random.default_rng(seed), np.isnan(bare.rows), []
    state, holed = np.asfortranarray(impute(bare.rows, rng)), np.flatnonzero(empty.any(axis=1))
    intervened, lacking = np.zeros_like(empty), set(np.flatnonzero(empty.any(axis=0)))
    for position, rows in bare.intervened.items():
        intervened[:, position] = rows
    # The chain reads only the rows with an empty cell.
    seen, intervened = (np.asfortranarray(cells[holed]) for cells in (~empty, intervened))

    def touched(column: Column, parents: list[Column]) -> bool:
        return any(own.position in lacking for own in [column, *parents])

    def chosen(family: Family) -> Equation:
        return choose(*family, state, form, seed, counts[family[0].position])

    def started(family: Family) -> Equation:
        """The first draws ignore their rows, and would pass for curves and for heavy tails."""
        if not touched(*family):
            return chosen(family)
        column, parents = family
        line = choose(*family, state, "linear", seed, own := counts[column.position], shaped=False)
        whole = (own > 0) & ~empty[:, [c.position for c in [column, *parents]]].any(axis=1)
        enough = whole.sum() >= ROWS_PER_WEIGHT * len(line.mechanism.weights)
        if enough and isinstance(line.kind, Continuous) and not line.mechanism.grouping:
            rows = part(state, whole, [column, *parents])
            return line.refitted(rows, own[whole]).shaped(rows, own[whole])
        return line.shaped(state, own)

    def redrawn(equations: list[Equation], resample: np.ndarray) -> list[Equation]:
        def refitted(equation: Equation) -> Equation:
            if not touched(equation.column, equation.mechanism.parents):
                return equation
            return equation.refitted(state, resample * counts[equation.position])

        return in_parallel(refitted, equations, "variables", brief=len(state) < BRIEF_ROWS)

    equations = in_parallel(started, plan, "variables")
    ties, moving = _ties(bare, equations, state), [f for f in plan if touched(*f)]
    choices, kept = LONG if empty.mean(axis=0).max() > FEW_EMPTY else SHORT
    for turn in counted(range(kept.stop), "rounds of drawing the empty cells", kept.stop):
        resample = rng.standard_exponential(len(state))
        if turn in choices:
            new = {e.position: e for e in in_parallel(chosen, moving, "variables")}
            equations = [new.get(e.position, e) for e in equations]
            ties = _ties(bare, equations, state)
        else:
            equations, ties = redrawn(equations, resample), redrawn(ties, resample)
        chain = sampling.Chain(roots.joined(equations, ties), seen, rng, intervened=intervened)
        chain.sweep(own := state.T.take(holed, axis=1).T, [1.0] * SWEEPS_A_ROUND)
        chain.draw(own, chain.unconstrained)
        state[holed] = own
        if turn in kept:
            draws.append(state[empty])
    fits = []
    for draw in counted(draws, "draws", len(draws)):
        state[empty] = draw
        fits.append(redrawn(equations, np.ones(len(state))))
    equations = [
        _pooled(own) if touched(*family) else own[0]
        for family, *own in zip(plan, *fits, strict=True)
    ]
    return replace(bare, draws=np.array(draws), equations=equations)


def _ties(
    bare: Fit, equations: list[Equation], state: np.ndarray, curved: bool = False
) -> list[Equation]:
    """Rows in which a root was set say nothing of its ties, unless that is every row."""
    natural = [e.position for e in equations if not e.parents and bare.counts(e.position).any()]
    holed = np.flatnonzero(np.isnan(bare.rows).any(axis=0)).tolist()
    return roots.ties(equations, state, bare.counts(*natural), holed, curved)


def _pooled(fits: list[Equation]) -> Equation:
    """Return the mean of the fits to each draw of the empty cells."""
    equation = fits[0]
    tables = zip(*(e.mechanism.intercepts for e in fits), strict=True)
    mechanism = replace(
        equation.mechanism,
        weights=np.mean([e.mechanism.weights for e in fits], axis=0),
        intercepts=[np.mean(own, axis=0) for own in tables],
    )
    kind = fits[0].kind.with_parameters(np.mean([e.kind.parameters for e in fits], axis=0))
    return replace(equation, kind=kind, mechanism=mechanism)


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
