r"""Draws of the free variables from p ∝ exp(−F), given the clamped ones.

Relaxation would end at a mode. Here each free variable takes random steps, and Metropolis's rule
keeps or undoes each by the same local energies: the variable's own, and its children's.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property

import numpy as np
from scipy import optimize, special, stats

from ..data.encoding import take_rows
from ..errors import InputError
from ..progress import counted
from .blankets import Blanket, keeps, stepped
from .equations import Equation, Streams
from .mechanisms import part

PARTICLES, BATCH = 4000, 100_000
MAX_STAGES, SWEEPS_A_STAGE, LAST_SWEEPS = 200, 3, 10
COOLING = (*np.geomspace(1e-3, 1, 25), *[1.0] * 15)
# The best size of a random step in d dimensions is this over √d (Roberts et al. 1997).
LEAP = 2.4


class Chain:
    """One Markov chain for each row of a state.

    Arguments:
        equations: The model, parents first.
        clamped: The cells that were seen, (rows, variables).
        rng: The source of its steps.
        do: Variables that stay put, with no error.
        intervened: Clamped cells that have no error either, (rows, variables).
    """

    def __init__(
        self,
        equations: Sequence[Equation],
        clamped: np.ndarray,
        rng: np.random.Generator,
        do: Collection[int] = (),
        intervened: np.ndarray | None = None,
    ) -> None:
        self.equations = [equation for equation in equations if equation.position not in do]
        clamped = np.asfortranarray(clamped)
        self.clamped, self.rng = clamped, rng
        self.evidence = clamped if intervened is None else clamped & ~intervened
        # A free variable with no evidence below it constrains no other, and is drawn last.
        self.counted = self.evidence.copy(order="F")
        for equation in reversed(self.equations):
            own = self.counted[:, [equation.position]]
            self.counted[:, equation.parents] |= own & ~clamped[:, equation.parents]
        self.hidden = self.counted & ~clamped
        self.unconstrained = ~self.counted & ~clamped

    def draw(self, state: np.ndarray, cells: np.ndarray) -> None:
        """Draw `cells` from their mechanisms, parents first."""
        for equation in self.equations:
            if len(rows := np.flatnonzero(cells[:, equation.position])):
                causes = part(state, rows, equation.mechanism.parents)
                state[rows, equation.position] = equation.draw(causes, self.rng)

    def sweep(self, state: np.ndarray, betas: Iterable[float]) -> None:
        """Move each hidden cell once for each β. The energies of clamped cells count β times."""
        read = {e.position: e for own in self._blankets for e in [own.equation, *own.children]}
        etas = {position: equation.mechanism(state) for position, equation in read.items()}
        for beta in betas:
            for blanket in self._blankets:
                blanket.move(state, etas, beta, self.rng)

    def leap(self, state: np.ndarray, beta: float) -> None:
        """Move each row along the difference of two others, which follows a narrow valley.

        All rows must have the same clamped values.
        """
        moved = [e for e in self.equations if e.kind.exact and self.hidden[0, e.position]]
        if not moved:
            return
        one, other = self.rng.integers(len(state), size=(2, len(state)))
        size = self.rng.random(len(state)) * LEAP / np.sqrt(len(moved))
        tried, possible = state.copy(order="F"), np.ones(len(state), bool)
        for equation in moved:
            x = state[:, equation.position]
            tried[:, equation.position], own = stepped(equation, x, size * (x[one] - x[other]))
            possible &= own
        tried, weights = (
            np.where(possible[:, None], tried, state),
            beta * self.evidence + self.hidden,
        )
        rise = _total(self.equations, tried, weights) - _total(self.equations, state, weights)
        np.copyto(state, tried, where=keeps(rise, self.rng)[:, None])

    @cached_property
    def _blankets(self) -> list[Blanket]:
        children = defaultdict(list)
        for equation in self.equations:
            for position in equation.parents:
                children[position].append(equation)
        return [
            Blanket(equation, children[equation.position], self.hidden, self.evidence)
            for equation in self.equations
            if self.hidden[:, equation.position].any()
        ]


def _total(equations: Sequence[Equation], state: np.ndarray, weights: np.ndarray) -> np.ndarray:
    weighed = (equation for equation in equations if weights[:, equation.position].any())
    return sum((weights[:, e.position] * e(state) for e in weighed), np.zeros(len(state)))


def sample(
    equations: Sequence[Equation],
    rows: int,
    given: Mapping[int, np.ndarray],
    do: Mapping[int, np.ndarray],
    rng: np.random.Generator,
) -> np.ndarray:
    """Draw rows from the world in which `do` was done and `given` was then seen."""
    state, streams = np.zeros((rows, len(equations)), order="F"), Streams(rng)
    for position, value in {**given, **do}.items():
        state[:, position] = value
    clamped = np.isin(np.arange(len(equations)), list(given))[None]
    upstream = np.flatnonzero(Chain(equations, clamped, rng, do).hidden).tolist()
    if hidden := [position for position in upstream if position not in do]:
        particles = np.repeat(state[:1], max(rows, PARTICLES), axis=0)
        chain = Chain(equations, np.repeat(clamped, len(particles), axis=0), rng, do)
        state[:, hidden] = rng.permutation(_tempered(chain, particles))[:rows, hidden]
    for equation in equations:
        if equation.position not in {*given, *do, *hidden}:
            state[:, equation.position] = equation.draw(state, streams.of(equation.column))
    return state


def _tempered(chain: Chain, state: np.ndarray) -> np.ndarray:
    """Sequential Monte Carlo: let the evidence in by stages, so that each mode gets its share."""
    chain.draw(state := np.asfortranarray(state), chain.hidden)
    beta = 0.0
    for _ in range(MAX_STAGES):
        evidence = _total(chain.equations, state, chain.evidence)
        if not np.isfinite(evidence).all():
            break
        beta += (step := _longest_step(evidence, 1 - beta))
        marks = (np.arange(len(state)) + chain.rng.random()) / len(state)
        survivors = special.softmax(-step * evidence).cumsum()[:-1].searchsorted(marks)
        state = take_rows(state, survivors)
        for _ in range(LAST_SWEEPS if (done := beta > 1 - 1e-12) else SWEEPS_A_STAGE):
            chain.sweep(state, [beta])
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
    batches = np.array_split(holed, min(len(holed), 1 + len(holed) * draws // BATCH) or 1)
    for rows in counted(batches, "batches", len(batches)):
        repeated = np.asfortranarray(np.tile(facts[rows], (draws, 1)))
        state, chain = np.nan_to_num(repeated), Chain(equations, ~np.isnan(repeated), rng)
        chain.draw(state, ~chain.clamped)
        chain.sweep(state, COOLING)
        chain.draw(state, chain.unconstrained)
        for column in (equation.column for equation in equations):
            drawn = state[:, column.position].reshape(draws, len(rows))
            guess = stats.mode(drawn).mode if column.labels else column.nearest(drawn.mean(axis=0))
            whole[rows, column.position] = guess
    return np.where(np.isnan(facts), whole, facts)
