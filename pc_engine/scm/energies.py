r"""The energy of each kind of variable: −log p(x | η), where its parents predict η.

Weights learn from A(η) − t(x)·η, whose gradient in η is the prediction error E[t] − t(x). So the
update is the same for every kind: input times error. Shapes: x is (rows,), η is (rows, width).
"""

from dataclasses import dataclass, field, replace
from typing import ClassVar, Self

import numpy as np
from scipy import special, stats

from .noise import Mixture

# A value is out of a row's reach if it is less likely than this, or further into a tail.
RARE = 0.01


@dataclass(frozen=True)
class Continuous:
    r"""x = η + u, where u has any `shape`. A counterfactual keeps u.

    Attributes:
        finest: The least deviation of u, so that an exact or rounded variable has a density.
    """

    name: ClassVar[str] = "continuous"
    ridge: ClassVar[float] = 1e-6

    finest: float
    mean: float = 0.0
    sd: float = 1.0
    shape: Mixture = field(default_factory=Mixture)

    def target(self, x: np.ndarray) -> np.ndarray:
        return x[:, None]

    def link(self, expected: np.ndarray) -> np.ndarray:
        return expected

    def expected(self, eta: np.ndarray) -> np.ndarray:
        return eta

    def curvature(self, expected: np.ndarray) -> np.ndarray:
        return np.ones_like(expected)

    def fitted(self, x: np.ndarray, eta: np.ndarray, weights: int = 0) -> Self:
        """Fit the noise's size, allowing for the number of `weights` that were fitted."""
        noise = x - eta[:, 0]
        sd = noise.std(ddof=min(weights, len(x) - 1))
        return replace(self, mean=float(noise.mean()), sd=float(max(sd, self.finest)))

    def shaped(self, x: np.ndarray, eta: np.ndarray) -> Self:
        return replace(self, shape=Mixture.of(self._noise(x, eta), self.finest / self.sd))

    def __call__(self, x: np.ndarray, eta: np.ndarray) -> np.ndarray:
        return self.shape.energy(self._noise(x, eta)) + np.log(self.sd)

    def draw(self, eta: np.ndarray, z: np.ndarray) -> np.ndarray:
        """Turn each row's standard normal `z` into a draw."""
        return eta[:, 0] + self.mean + self.sd * self.shape.from_normal(z)

    def carried(
        self, x: np.ndarray, before: np.ndarray, after: np.ndarray, rng: np.random.Generator
    ) -> np.ndarray:
        """Return what x would have been had the prediction been `after`: the same noise."""
        return x + (after - before)[:, 0]

    def rare(self, x: np.ndarray, eta: np.ndarray) -> np.ndarray:
        return np.abs(self.shape.below(self._noise(x, eta)) - 0.5) > 0.5 - RARE / 10

    def _noise(self, x: np.ndarray, eta: np.ndarray) -> np.ndarray:
        return (x - eta[:, 0] - self.mean) / self.sd


@dataclass(frozen=True)
class Categorical:
    r"""x = argmaxₖ (ηₖ + uₖ), with Gumbel noise u: the softmax of η.

    A counterfactual keeps u, drawn given the observed label (Oberst and Sontag 2019). A row then
    moves only to a label that has gained on its own. Data cannot confirm that assumption.
    """

    name: ClassVar[str] = "categorical"
    ridge: ClassVar[float] = 0.1

    labels: int

    def target(self, x: np.ndarray) -> np.ndarray:
        return (x == np.arange(self.labels)[:, None]).T.astype(float)

    def link(self, expected: np.ndarray) -> np.ndarray:
        return np.log(expected + 1e-4)

    def expected(self, eta: np.ndarray) -> np.ndarray:
        return special.softmax(np.asfortranarray(eta), axis=1)  # Short rows are slow to sum.

    def curvature(self, expected: np.ndarray) -> np.ndarray:
        return expected * (1 - expected) + 1e-4

    def partition(self, eta: np.ndarray) -> np.ndarray:
        top = (eta := np.asfortranarray(eta)).max(axis=1)
        return top + np.log(np.exp(eta - top[:, None]).sum(axis=1))

    def fitted(self, x: np.ndarray, eta: np.ndarray, weights: int = 0) -> Self:
        return self

    def __call__(self, x: np.ndarray, eta: np.ndarray) -> np.ndarray:
        return self.partition(eta) - eta[np.arange(len(x)), x.astype(int)]

    def draw(self, eta: np.ndarray, z: np.ndarray) -> np.ndarray:
        below = self.expected(eta).cumsum(axis=1)[:, :-1]
        return (below < special.ndtr(z)[:, None]).sum(axis=1).astype(float)

    def carried(
        self, x: np.ndarray, before: np.ndarray, after: np.ndarray, rng: np.random.Generator
    ) -> np.ndarray:
        # As a race: label k arrives at an exponential time of rate pₖ, and x came first.
        first = rng.standard_exponential((len(x), 1))
        later = rng.standard_exponential(before.shape) / (self.expected(before) + 1e-300)
        times = first + later * (1 - self.target(x))
        return (after - before - np.log(times)).argmax(axis=1).astype(float)

    def rare(self, x: np.ndarray, eta: np.ndarray) -> np.ndarray:
        return self(x.round().clip(0, self.labels - 1), eta) > -np.log(RARE)


@dataclass(frozen=True)
class Count:
    r"""x is negative binomial, with mean μ = exp η and variance μ + `dispersion` μ².

    A counterfactual keeps the row's rank in that distribution.
    """

    name: ClassVar[str] = "count"
    ridge: ClassVar[float] = 0.1

    dispersion: float = 1e-6

    def target(self, x: np.ndarray) -> np.ndarray:
        return x[:, None]

    def link(self, expected: np.ndarray) -> np.ndarray:
        return np.log(expected + 1e-4)

    def expected(self, eta: np.ndarray) -> np.ndarray:
        return np.exp(eta.clip(-20, 20))

    def curvature(self, expected: np.ndarray) -> np.ndarray:
        return expected * (1 + self.dispersion * expected) + 1e-4

    def partition(self, eta: np.ndarray) -> np.ndarray:
        return (self.expected(eta) * (1 + (eta - 20).clip(0)))[:, 0]  # Straight past the clip.

    def fitted(self, x: np.ndarray, eta: np.ndarray, weights: int = 0) -> Self:
        mean = self.expected(eta)[:, 0]
        excess = ((x - mean) ** 2 - mean).sum() / (mean**2).sum()
        return replace(self, dispersion=float(max(excess, 1e-6)))

    def __call__(self, x: np.ndarray, eta: np.ndarray) -> np.ndarray:
        return -stats.nbinom.logpmf(x, *self._parameters(eta))

    def draw(self, eta: np.ndarray, z: np.ndarray) -> np.ndarray:
        return self._at_rank(special.ndtr(z), eta)

    def carried(
        self, x: np.ndarray, before: np.ndarray, after: np.ndarray, rng: np.random.Generator
    ) -> np.ndarray:
        low, high = stats.nbinom.cdf([x - 1, x], *self._parameters(before))
        ranked = self._at_rank(low + rng.random(len(x)) * (high - low), after)
        # Too far into a tail for floats to hold a rank: keep the ratio to the mean instead.
        scaled = (x * (self.expected(after) / self.expected(before))[:, 0]).round()
        return np.where(high - low > 1e-10, ranked, scaled)

    def rare(self, x: np.ndarray, eta: np.ndarray) -> np.ndarray:
        low, high = stats.nbinom.cdf([x - 1, x], *self._parameters(eta))
        return np.minimum(1 - low, high) < RARE / 10

    def _parameters(self, eta: np.ndarray) -> tuple[float, np.ndarray]:
        return 1 / self.dispersion, 1 / (1 + self.dispersion * self.expected(eta)[:, 0])

    def _at_rank(self, rank: np.ndarray, eta: np.ndarray) -> np.ndarray:
        return stats.nbinom.ppf(rank.clip(1e-12, 1 - 1e-12), *self._parameters(eta))


Energy = Continuous | Categorical | Count
