"""A structural causal model is a list of equations, parents first.

On a DAG, giving each free variable the value that its prediction and its noise lead to leaves every
error at 0. So one pass gives the minimum that relaxation would reach, and a test compares the two.
"""

import zlib
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from .columns import Column
from .kinds import Continuous, Kind
from .mechanisms import Mechanism, chunks
from .solvers.regression.learning import learn


@dataclass(frozen=True, eq=False)
class Equation:
    """x = g(f(parents), u), for one variable.

    Attributes:
        kind: g, and the distribution of u.
        mechanism: f.
        explained: The share of the variable's variance that it explains in held-out rows.
        within_data: Whether its draws stay between the ends of the data.
    """

    kind: Kind
    mechanism: Mechanism
    explained: float | None = None
    within_data: bool = False

    @property
    def column(self) -> Column:
        return self.kind.column

    @property
    def position(self) -> int:
        return self.column.position

    @property
    def parents(self) -> list[int]:
        return [parent.position for parent in self.mechanism.parents]

    def __call__(self, state: np.ndarray) -> np.ndarray:
        """Return each row's energy."""
        return self.kind.energy(state[:, self.position], self.mechanism(state))

    def expected(self, state: np.ndarray) -> np.ndarray:
        return self.kind.expected(self.mechanism(state))

    def errors(self, state: np.ndarray) -> np.ndarray:
        return self.kind.errors(state[:, self.position], self.mechanism(state))

    def surprise(self, state: np.ndarray) -> np.ndarray:
        return self.kind.surprise(state[:, self.position], self.mechanism(state))

    def noise(self, state: np.ndarray) -> np.ndarray:
        """Return the noise where it adds, with a line's constant, and else the residual."""
        residual = self.kind.residual(state[:, self.position], self.mechanism(state))
        return residual + isinstance(self.kind, Continuous) * self.mechanism.constant

    def draw(self, state: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        parts = (state[rows] for rows in chunks(state))
        drawn = [self.kind.value(self.mechanism(s), self.kind.noise(len(s), rng)) for s in parts]
        return self.confined(np.concatenate(drawn))

    def confined(self, values: np.ndarray) -> np.ndarray:
        return self.column.within_data(values) if self.within_data else values

    def refitted(self, state: np.ndarray, counts: np.ndarray | None = None) -> Self:
        """Learn the weights and the noise's size again. The form stays, and so do any trees."""
        kind, mechanism = learn(self.kind, self.mechanism, state, counts)
        return replace(self, kind=kind, mechanism=mechanism)

    def shaped(self, state: np.ndarray, counts: np.ndarray) -> Self:
        """Learn the noise's shape."""
        kind = self.kind.shaped(state[:, self.position], self.mechanism(state), counts)
        return replace(self, kind=kind)


class Streams:
    """A random stream for each variable, which no other variable's draws can move."""

    def __init__(self, rng: np.random.Generator) -> None:
        self.key = int(rng.integers(2**63))

    def of(self, column: Column) -> np.random.Generator:
        return np.random.default_rng([self.key, zlib.crc32(repr(column.name).encode())])


def descendants(
    equations: Sequence[Equation], sources: Collection[int], held: Collection[int] = ()
) -> list[int]:
    """Return what the `sources` reach by paths that avoid the `held` variables, parents first."""
    reached, found = set(sources), []
    for equation in equations:
        if equation.position not in held and reached.intersection(equation.parents):
            reached.add(equation.position)
            found.append(equation.position)
    return found


def counterfactual(
    equations: Sequence[Equation],
    facts: np.ndarray,
    do: Mapping[int, np.ndarray],
    rng: np.random.Generator,
) -> np.ndarray:
    """Abduce each row's noise, act, and predict. A cell whose parents stay put stays as it is."""
    world, streams = facts.copy(order="F"), Streams(rng)
    for position, value in do.items():
        world[:, position] = value
    reached = descendants(equations, do, do)
    for equation in (equation for equation in equations if equation.position in reached):
        kind, mechanism, stream = equation.kind, equation.mechanism, streams.of(equation.column)
        for before, after in ((facts[rows], world[rows]) for rows in chunks(facts)):
            x = before[:, equation.position]
            value = kind.value(mechanism(after), kind.abduce(x, mechanism(before), stream))
            moved = (before[:, equation.parents] != after[:, equation.parents]).any(axis=1)
            after[:, equation.position] = np.where(moved, value, x)
    return world
