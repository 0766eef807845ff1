"""One step of a Markov chain: a variable's hidden cells move, given its parents and children."""

from collections.abc import Sequence

import numpy as np

from .equations import Equation
from .kinds import Continuous
from .mechanisms import part


class Blanket:
    """A variable's `equation` and its `children`, in the rows in which it is `hidden`.

    A child's energy counts once where it is `hidden` too, and β times where it is `evidence`.
    """

    def __init__(
        self,
        equation: Equation,
        children: Sequence[Equation],
        hidden: np.ndarray,
        evidence: np.ndarray,
    ) -> None:
        self.equation, self.children, column = equation, children, equation.column
        self.rows = rows = np.flatnonzero(hidden[:, equation.position])
        self.hidden, self.evidence = (
            [cells[:, child.position][rows] for child in children] for cells in (hidden, evidence)
        )
        self.slopes = [child.mechanism.slope(column) for child in children]
        kinds = (own.kind for own in [equation, *children])
        self.is_gaussian = (
            all(isinstance(kind, Continuous) and kind.quadratic for kind in kinds)
            and all(slope is not None for slope in self.slopes)
            and column.floor is column.ceiling is None
        )

    def move(
        self, state: np.ndarray, etas: dict[int, np.ndarray], beta: float, rng: np.random.Generator
    ) -> None:
        """Change the `state`, and keep `etas`, each variable's prediction in it, up to date."""
        family, rows = [self.equation, *self.children], self.rows
        values = [state[:, equation.position].take(rows) for equation in family]
        before = [etas[equation.position].take(rows, axis=0) for equation in family]
        weights = [beta * e + h for e, h in zip(self.evidence, self.hidden, strict=True)]
        if self.is_gaussian:
            x = self._exact_draw(values, before, weights, rng)
            after = self._predictions(state, before[1:], x, x - values[0])
        else:
            x, after = self._metropolis(state, values, before, weights, rng)
        state[:, self.equation.position][rows] = x
        for child, eta in zip(self.children, after, strict=True):
            etas[child.position][rows] = eta

    def _exact_draw(
        self,
        values: list[np.ndarray],
        etas: list[np.ndarray],
        weights: list[np.ndarray],
        rng: np.random.Generator,
    ) -> np.ndarray:
        """Every energy is quadratic in the variable, so its posterior is Gaussian."""
        pull, precision = np.zeros((2, len(self.rows)))
        family, slopes = [self.equation, *self.children], [np.array([-1]), *self.slopes]
        for own, x, eta, weight, slope in zip(
            family, values, etas, [1, *weights], slopes, strict=True
        ):
            kind = own.kind
            assert isinstance(kind, Continuous) and slope is not None
            share = weight * (slope[0] / kind.sd**2)
            pull += share * (x - eta[:, 0] - kind.mean)
            precision += share * slope[0]
        step = (pull + rng.standard_normal(len(pull)) * np.sqrt(precision)) / precision
        return self.equation.confined(values[0] + step)

    def _metropolis(
        self,
        state: np.ndarray,
        values: list[np.ndarray],
        etas: list[np.ndarray],
        weights: list[np.ndarray],
        rng: np.random.Generator,
    ) -> tuple[np.ndarray, list[np.ndarray]]:
        """Try a fresh draw, and then a small step. Also return the children's predictions."""
        own, kind, (x, *outcomes), (eta, *now) = self.equation, self.equation.kind, values, etas

        def energy_below(predictions: list[np.ndarray]) -> np.ndarray:
            terms = zip(self.children, weights, outcomes, predictions, strict=True)
            return sum((w * e.kind.energy(y, p) for e, w, y, p in terms), np.zeros(len(eta)))

        below = energy_below(now)

        def attempt(tried: np.ndarray, own_rise: np.ndarray | float) -> None:
            nonlocal x, below, now
            energy = energy_below(moved := self._predictions(state, now, tried, tried - x))
            kept = keeps(own_rise + energy - below, rng)
            x, below = np.where(kept, tried, x), np.where(kept, energy, below)
            now = [np.where(kept[:, None], new, old) for new, old in zip(moved, now, strict=True)]

        # A fresh draw already follows the variable's own energy.
        attempt(own.confined(kind.value(eta, kind.noise(len(x), rng))), 0.0)
        if (spread := kind.spread(eta)) is not None:
            # Steps of many sizes, since children may pin a variable far tighter than its noise.
            sizes = rng.random(len(x))
            tried, _ = stepped(
                own, x, 3 * sizes * sizes * sizes * rng.standard_normal(len(x)) * spread
            )
            attempt(tried, kind.energy(tried, eta) - kind.energy(x, eta))
        return x, now

    def _predictions(
        self, state: np.ndarray, etas: list[np.ndarray], x: np.ndarray, change: np.ndarray
    ) -> list[np.ndarray]:
        """Return the children's η once the variable has gone to `x`, by that `change`."""
        predictions = []
        for child, eta, slope in zip(self.children, etas, self.slopes, strict=True):
            if slope is None:
                causes = part(state, self.rows, child.mechanism.parents)
                causes[:, self.equation.position] = x
                predictions.append(child.mechanism(causes))
            else:
                predictions.append(eta + change[:, None] * slope)
        return predictions


def keeps(rise: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Metropolis's rule."""
    return rise < rng.standard_exponential(len(rise))


def stepped(equation: Equation, x: np.ndarray, step: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return x after the step where the variable can take that value, and where it can."""
    column = equation.column
    tried = x + (step.round() if column.whole else step)
    possible = column.nearest(equation.confined(tried)) == tried
    if not column.whole:  # A bound holds a mass, which a step cannot weigh against a density.
        possible &= ~column.at_a_bound(x)
    if equation.kind.logarithmic:
        possible &= (x > 0) & (tried > 0)
    return np.where(possible, tried, x), possible
