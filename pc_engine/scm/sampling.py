r"""Draws of the free variables from p ∝ exp(−F), given the clamped ones.

Relaxation would end at a mode. Here each free variable takes random steps, and Metropolis's rule
keeps or undoes each by the same local energies: the variable's own, and its children's.
"""

from collections.abc import Collection, Mapping, Sequence

import numpy as np
from scipy import optimize, special, stats

from ..errors import InputError
from .energies import Continuous
from .equations import Equation

PARTICLES, BATCH = 4000, 100_000
MAX_STAGES, SWEEPS_A_STAGE, LAST_SWEEPS = 200, 3, 10
COOLING = (*np.geomspace(1e-3, 1, 25), *[1.0] * 15)


class Chain:
    """One Markov chain for each row of a state. Variables in `do` stay put, with no error."""

    def __init__(
        self,
        equations: Sequence[Equation],
        clamped: np.ndarray,
        rng: np.random.Generator,
        do: Collection[int] = (),
    ) -> None:
        self.equations = [equation for equation in equations if equation.position not in do]
        self.clamped, self.rng = clamped, rng
        # A free variable with nothing clamped below it constrains no other, and is drawn last.
        self.counted = clamped.copy()
        for equation in reversed(self.equations):
            self.counted[:, equation.parents] |= self.counted[:, [equation.position]]
        self.hidden = self.counted & ~clamped

    def draw(self, state: np.ndarray, cells: np.ndarray) -> None:
        """Draw `cells` from their mechanisms, parents first."""
        for equation in self.equations:
            if len(rows := np.flatnonzero(cells[:, equation.position])):
                z = self.rng.standard_normal(len(rows))
                state[rows, equation.position] = equation.draw(state[rows], z)

    def sweep(self, state: np.ndarray, beta: float = 1.0) -> None:
        """Move each hidden cell. The energies of clamped cells count `beta` times."""
        for own in self.equations:
            j = own.position
            if not len(rows := np.flatnonzero(self.hidden[:, j])):
                continue
            children = [equation for equation in self.equations if j in equation.parents]
            part, weights = state[rows], self._weights(rows, beta)
            x, eta = part[:, j].copy(), own.mechanism(part)
            below = _total(children, part, weights)
            # A fresh draw already follows the variable's own energy.
            part[:, j] = own.energy.draw(eta, self.rng.standard_normal(len(rows)))
            kept = self._keeps((tried := _total(children, part, weights)) - below)
            x, below = np.where(kept, part[:, j], x), np.where(kept, tried, below)
            if isinstance(own.energy, Continuous):
                part[:, j] = x + self._steps(len(rows)) * own.energy.sd
                rise = own.energy(part[:, j], eta) - own.energy(x, eta)
                x = np.where(
                    self._keeps(rise + _total(children, part, weights) - below), part[:, j], x
                )
            state[rows, j] = x

    def leap(self, state: np.ndarray, beta: float) -> None:
        """Move each row along the difference of two others, which follows a narrow valley.

        All rows must have the same clamped values.
        """
        continuous = [e.position for e in self.equations if isinstance(e.energy, Continuous)]
        if moved := [j for j in continuous if self.hidden[0, j]]:
            one, other = self.rng.integers(len(state), size=(2, len(state)))
            tried, weights = state.copy(), self._weights(slice(None), beta)
            step = (state[one] - state[other])[:, moved] * self.rng.random((len(state), 1))
            tried[:, moved] += step * 2.4 / np.sqrt(len(moved))
            rise = _total(self.equations, tried, weights) - _total(self.equations, state, weights)
            np.copyto(state, tried, where=self._keeps(rise)[:, None])

    def _weights(self, rows: np.ndarray | slice, beta: float) -> np.ndarray:
        return beta * self.clamped[rows] + self.hidden[rows]

    def _steps(self, count: int) -> np.ndarray:
        """Steps of many sizes, since children may pin a variable far tighter than its noise."""
        return 3 * self.rng.random(count) ** 3 * self.rng.standard_normal(count)

    def _keeps(self, rise: np.ndarray) -> np.ndarray:
        return rise < self.rng.standard_exponential(len(rise))


def _total(equations: Sequence[Equation], state: np.ndarray, weights: np.ndarray) -> np.ndarray:
    counted = (equation for equation in equations if weights[:, equation.position].any())
    return sum((weights[:, e.position] * e(state) for e in counted), np.zeros(len(state)))


def sample(
    equations: Sequence[Equation],
    rows: int,
    given: Mapping[int, np.ndarray],
    do: Mapping[int, np.ndarray],
    rng: np.random.Generator,
) -> np.ndarray:
    """Draw rows from the world in which `do` was done and `given` was then seen."""
    z = rng.standard_normal((rows, len(equations)))
    state, known = np.zeros(z.shape, order="F"), {*given, *do}
    for position, value in {**given, **do}.items():
        state[:, position] = value
    clamped = np.isin(np.arange(len(equations)), list(given))[None]
    hidden = [j for j in np.flatnonzero(Chain(equations, clamped, rng, do).hidden) if j not in do]
    if hidden:
        particles = np.repeat(state[:1], max(rows, PARTICLES), axis=0)
        chain = Chain(equations, np.repeat(clamped, len(particles), axis=0), rng, do)
        state[:, hidden] = rng.permutation(_tempered(chain, particles))[:rows, hidden]
    for equation in equations:
        if equation.position not in known and equation.position not in hidden:
            state[:, equation.position] = equation.draw(state, z[:, equation.position])
    return state


def _tempered(chain: Chain, state: np.ndarray) -> np.ndarray:
    """Sequential Monte Carlo: let the evidence in by stages, so that each mode gets its share."""
    chain.draw(state, chain.hidden)
    beta = 0.0
    for _ in range(MAX_STAGES):
        evidence = _total(chain.equations, state, chain.clamped)
        if not np.isfinite(evidence).all():
            break
        beta += (step := _longest_step(evidence, 1 - beta))
        marks = (np.arange(len(state)) + chain.rng.random()) / len(state)
        state = state[special.softmax(-step * evidence).cumsum()[:-1].searchsorted(marks)]
        for _ in range(LAST_SWEEPS if (done := beta > 1 - 1e-12) else SWEEPS_A_STAGE):
            chain.sweep(state, beta)
            chain.leap(state, beta)
        if done:
            return state
    raise InputError("The model cannot reach the values in `given`. Choose some nearer the data.")


def _longest_step(evidence: np.ndarray, most: float) -> float:
    """Return the rise in β that leaves half of the rows effective."""

    def spare(log_step: float) -> float:
        shares = special.softmax(-np.exp(log_step) * evidence)
        return 1 / np.square(shares).sum() - len(evidence) / 2

    top = np.log(most)
    return most if spare(top) >= 0 else float(np.exp(optimize.brentq(spare, -600, top, xtol=0.05)))


def guessed(
    equations: Sequence[Equation], facts: np.ndarray, draws: int, rng: np.random.Generator
) -> np.ndarray:
    """Return `facts` with each empty cell drawn given its row: the mean or mode of `draws`."""
    whole, holed = facts.copy(), np.flatnonzero(np.isnan(facts).any(axis=1))
    for rows in np.array_split(holed, min(len(holed), 1 + len(holed) * draws // BATCH) or 1):
        repeated = np.tile(facts[rows], (draws, 1))
        state, chain = np.nan_to_num(repeated), Chain(equations, ~np.isnan(repeated), rng)
        chain.draw(state, ~chain.clamped)
        for beta in COOLING:
            chain.sweep(state, beta)
        chain.draw(state, ~chain.counted)
        for equation in equations:
            drawn = state[:, equation.position].reshape(draws, len(rows))
            guess = stats.mode(drawn).mode if equation.column.labels else drawn.mean(axis=0)
            whole[rows, equation.position] = guess
    return np.where(np.isnan(facts), whole, facts)
