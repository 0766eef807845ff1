"""Abduction and prediction by relaxation (Salvatori et al. 2024, §3.1)."""

from collections.abc import Mapping
from functools import cached_property
from typing import cast

import numpy as np
import torch

from ...equations import descendants
from ...fitting import Fit
from ...kinds import Continuous
from ...mechanisms import chunks
from ..regression.queries import OnePass
from .network import Network

# Relaxation ends when no gradient is larger than this, in the units of training.
TOLERANCE = 1e-8
# Each free node of these queries has a curvature of 1, so a step halves its distance to the end.
RATE, MOST_STEPS = 0.5, 200


class Relaxation(OnePass):
    """Answers queries on the `PCGraph` of a trained model. States are in the table's units."""

    def __init__(self, fit: Fit) -> None:
        super().__init__(fit)
        self.centres = np.array([e.column.centre for e in self.in_order])
        self.scales = np.array([e.column.scale for e in self.in_order])

    @cached_property
    def network(self) -> Network:
        return Network.of(self.fit.equations)

    def energy(self, facts: np.ndarray) -> np.ndarray:
        """Return ½ error², in the units of training."""
        errors = np.transpose(
            [facts[:, e.position] - e.expected(facts)[:, 0] for e in self.in_order]
        )
        return np.square(errors / np.where(self.scales > 0, self.scales, 1)) / 2

    def noise(self, facts: np.ndarray) -> np.ndarray:
        """Return each row's u, with a line's constant counted as part of it."""
        shifts = [e.mechanism.constant - e.mechanism.weights[0, 0] for e in self.in_order]
        noise = np.vstack([self._abduced(facts[rows]) for rows in chunks(facts)])
        return noise * self.scales + self.centres + shifts

    def counterfactual(
        self, facts: np.ndarray, do: Mapping[int, np.ndarray], rng: np.random.Generator
    ) -> np.ndarray:
        """Abduce, act and predict. A cell keeps its last digit unless a cause of it was changed."""
        noise = np.vstack([self._abduced(facts[rows]) for rows in chunks(facts)])
        moved = np.zeros(facts.shape, bool)
        for position, value in do.items():
            below = [position, *descendants(self.fit.equations, [position], do)]
            moved[:, below] |= (facts[:, position] != value)[:, None]
        return np.where(moved, self._predicted(noise, do), facts)

    def sample(
        self,
        rows: int,
        given: Mapping[int, np.ndarray],
        do: Mapping[int, np.ndarray],
        rng: np.random.Generator,
    ) -> np.ndarray:
        """Draw each u from its fitted Gaussian, act and predict."""
        if given:  # Relaxation would end at a mode, so rows that meet a condition are sampled.
            return super().sample(rows, given, do, rng)
        kinds = [cast(Continuous, equation.kind) for equation in self.in_order]
        means = [
            e.mechanism.weights[0, 0] + k.mean for e, k in zip(self.in_order, kinds, strict=True)
        ]
        noise = rng.normal(means, [kind.sd for kind in kinds], (rows, len(kinds)))
        return self._predicted(self._standardised(noise), do)

    def _abduced(self, facts: np.ndarray) -> np.ndarray:
        """Clamp every x, drop the errors of u, and let u relax."""
        x, u = self.network.observed, self.network.exogenous
        given = {x: torch.tensor(self._standardised(facts))}
        relaxed = self.network.graph.relax(
            given, steps=MOST_STEPS, rate=RATE, start="zeros", flat=u, tolerance=TOLERANCE
        )
        return torch.cat([relaxed[node] for node in u], dim=1).numpy()

    def _predicted(self, noise: np.ndarray, do: Mapping[int, np.ndarray]) -> np.ndarray:
        """Clamp every u, intervene, and let the other x relax."""
        x, u = self.network.observed, self.network.exogenous
        state = np.zeros(noise.shape)
        for position, value in do.items():
            state[:, position] = value
        for rows in chunks(state):
            acts = torch.tensor(self._standardised(state[rows]))
            relaxed = self.network.graph.relax(
                {u: torch.tensor(noise[rows])},
                {x[position]: acts[:, position] for position in do},
                steps=MOST_STEPS,
                rate=RATE,
                tolerance=TOLERANCE,
                method="errors",
            )
            for j in set(range(len(x))).difference(do):
                state[rows, j] = relaxed[x[j]][:, 0].numpy() * self.scales[j] + self.centres[j]
        return state

    def _standardised(self, state: np.ndarray) -> np.ndarray:
        return (state - self.centres) / np.where(self.scales > 0, self.scales, np.inf)
