"""A structural causal model is a list of equations, parents first.

On a DAG, setting each free variable to its prediction plus its noise leaves every error at 0. So
one pass gives the minimum that relaxation would reach, and a test compares the two.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from .columns import Column
from .energies import Continuous, Energy
from .learning import learn
from .mechanisms import Mechanism


@dataclass(frozen=True, eq=False)
class Equation:
    """One variable. `explained` is the share of its variance that it explains in held-out rows."""

    column: Column
    mechanism: Mechanism
    energy: Energy
    explained: float | None = None

    @property
    def position(self) -> int:
        return self.column.position

    @property
    def parents(self) -> list[int]:
        return [parent.position for parent in self.mechanism.parents]

    def __call__(self, state: np.ndarray) -> np.ndarray:
        """Return each row's energy."""
        return self.energy(state[:, self.position], self.mechanism(state))

    def expected(self, state: np.ndarray) -> np.ndarray:
        return self.energy.expected(self.mechanism(state))

    def errors(self, state: np.ndarray) -> np.ndarray:
        return self.energy.target(state[:, self.position]) - self.expected(state)

    def noise(self, state: np.ndarray) -> np.ndarray:
        errors = self.errors(state)
        if isinstance(self.energy, Continuous):
            return errors[:, 0] + self.mechanism.constant
        return errors.max(axis=1) if errors.shape[1] > 2 else errors[:, -1]

    def draw(self, state: np.ndarray, z: np.ndarray) -> np.ndarray:
        return self.energy.draw(self.mechanism(state), z)

    def with_weights(self, weights: np.ndarray, state: np.ndarray) -> Self:
        """Take these weights, and fit the noise that they leave."""
        mechanism = replace(self.mechanism, weights=weights)
        energy = self.energy.fitted(state[:, self.position], mechanism(state), len(weights))
        return replace(self, mechanism=mechanism, energy=energy)

    def refitted(self, state: np.ndarray, counts: np.ndarray | None = None) -> Self:
        x = state[:, self.position]
        return self.with_weights(learn(self.mechanism, self.energy, state, x, counts), state)


def counterfactual(
    equations: Sequence[Equation],
    facts: np.ndarray,
    do: Mapping[int, np.ndarray],
    rng: np.random.Generator,
) -> np.ndarray:
    """Abduce each row's noise, act, and predict. What `do` cannot reach stays as it is."""
    world, moved = facts.copy(order="F"), set(do)
    for position, value in do.items():
        world[:, position] = value
    for equation in equations:
        if equation.position not in do and moved.intersection(equation.parents):
            moved.add(j := equation.position)
            before, after = equation.mechanism(facts), equation.mechanism(world)
            world[:, j] = equation.energy.carried(facts[:, j], before, after, rng)
    return world
