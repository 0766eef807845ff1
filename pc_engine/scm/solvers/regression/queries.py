"""Queries answered from the fitted equations, in one pass with parents first."""

from collections.abc import Mapping

import numpy as np

from ... import equations
from ...fitting import Fit


class OnePass:
    """Answers queries with arrays of (rows, variables). `facts` has no empty cell."""

    def __init__(self, fit: Fit) -> None:
        self.fit = fit
        self.in_order = sorted(fit.equations, key=lambda equation: equation.position)

    def sample(
        self,
        rows: int,
        given: Mapping[int, np.ndarray],
        do: Mapping[int, np.ndarray],
        rng: np.random.Generator,
    ) -> np.ndarray:
        return self.fit.sample(rows, given, do, rng)

    def counterfactual(
        self, facts: np.ndarray, do: Mapping[int, np.ndarray], rng: np.random.Generator
    ) -> np.ndarray:
        return equations.counterfactual(self.fit.equations, facts, do, rng)

    def noise(self, facts: np.ndarray) -> np.ndarray:
        return np.transpose([equation.noise(facts) for equation in self.in_order])

    def energy(self, facts: np.ndarray) -> np.ndarray:
        return np.transpose([equation.surprise(facts) for equation in self.in_order])
