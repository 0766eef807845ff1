"""Search over orders of the variables, each of which allows only acyclic graphs.

It moves one variable at a time to its best place (BOSS, Andrews et al. 2023), updates only the
parents that a move touches, and restarts near the best order (FLOP, Wienöbst et al. 2025).
"""

from typing import NamedTuple

import numpy as np

from ..compiling import compiler
from .parents import GAIN, Factor, Problem, choose, energy_of, new_factor, offer

compiled = compiler(error_model="numpy")


class Found(NamedTuple):
    """An `order`, its best `dag` (row → column), and that graph's `energy`."""

    energy: float
    order: np.ndarray
    dag: np.ndarray


def search(problem: Problem, order: np.ndarray, restarts: int, rng: np.random.Generator) -> Found:
    """Descend from `order`, and then from `restarts` disturbed copies of the best order so far."""
    factor, count = new_factor(problem), len(order)
    swaps = rng.integers(count, size=(restarts + 1, max(2, round(np.log(count))), 2))
    swaps[0] = 0
    energy, order, parents = _restart(problem, factor, order.astype(np.int64), swaps, True)
    return Found(energy, order, parents.T.copy())


def graph_of(problem: Problem, order: np.ndarray) -> Found:
    """Return the best graph for one order."""
    swaps = np.zeros((1, 1, 2), np.int64)
    energy, order, parents = _restart(
        problem, new_factor(problem), order.astype(np.int64), swaps, False
    )
    return Found(energy, order, parents.T.copy())


def graph_energy(problem: Problem, dag: np.ndarray) -> float:
    factor = new_factor(problem)
    return sum(energy_of(problem, factor, child, own) for child, own in enumerate(dag.T.copy()))


def least_variance_first(covariance: np.ndarray, first: int) -> np.ndarray:
    """Pick, again and again, the variable that those already picked explain best."""
    left, order = covariance.copy(), [first]
    while len(order) < len(left):
        left -= np.outer(left[order[-1]], left[order[-1]] / max(left[order[-1], order[-1]], 1e-14))
        variances = left.diagonal().copy()
        variances[order] = np.inf
        order.append(int(variances.argmin()))
    return np.array(order)


@compiled
def _restart(
    problem: Problem, factor: Factor, best_order: np.ndarray, swaps: np.ndarray, moves: bool
) -> tuple[float, np.ndarray, np.ndarray]:
    count = len(best_order)
    lowest, best_parents, energies = np.inf, problem.required.copy(), np.zeros(count)
    for pairs in swaps:
        order, parents, before = best_order.copy(), best_parents.copy(), np.zeros(count, np.bool_)
        for i, j in pairs:
            order[i], order[j] = order[j], order[i]
        for place in range(count):
            # Bring forward the first variable whose required parents have all had their turn.
            ready = place
            while _waits(problem.required[order[ready]], before):
                ready += 1
            _move(order, ready, place)
            child = order[place]
            for other in range(count):
                parents[child, other] = best_parents[child, other] and before[other]
            energies[child] = choose(problem, factor, child, parents[child], before)
            before[child] = True
        moved, trial, tried = moves, parents.copy(), energies.copy()
        while moved:
            moved, before_sweep = False, energies.sum()
            for variable in order.copy():
                moved |= _reinsert(
                    problem, factor, variable, order, parents, energies, trial, tried
                )
            # Beside an impossible family's huge energy, rounding can pass for a gain for ever.
            moved = moved and energies.sum() < before_sweep
        if energies.sum() < lowest - GAIN:
            lowest, best_order, best_parents = energies.sum(), order, parents
    return lowest, best_order, best_parents


@compiled
def _reinsert(
    problem: Problem,
    factor: Factor,
    variable: int,
    order: np.ndarray,
    parents: np.ndarray,
    energies: np.ndarray,
    trial: np.ndarray,
    tried: np.ndarray,
) -> bool:
    """Slide a variable past the others both ways, and leave it where the energy is lowest.

    Returns whether that is lower than it was. `trial` and `tried` are room for the parents and
    energies of those that it passes.
    """
    count, home, before = (
        len(order),
        int(np.argmax(order == variable)),
        np.zeros(len(order), np.bool_),
    )
    own, best_own = np.empty_like(before), parents[variable].copy()
    best_place, best_change, best_energy = home, 0.0, energies[variable]
    for step in (1, -1):
        for place in range(count):
            before[order[place]], own[place] = place < home, parents[variable, place]
        energy, others = energies[variable], 0.0
        for place in range(home + step, count if step > 0 else -1, step):
            other = order[place]
            if problem.required[other, variable] or problem.required[variable, other]:
                break
            _copy(parents[other], trial[other])
            before[other], before[variable] = False, step < 0
            tried[other] = offer(
                problem, factor, other, trial[other], before, variable, energies[other]
            )
            before[other], before[variable] = step > 0, False
            energy = offer(problem, factor, variable, own, before, other, energy)
            others += tried[other] - energies[other]
            change = others + energy - energies[variable]
            # A tie moves it too: that walks among equivalent graphs, to where a way down opens.
            if change < best_change + GAIN / 10:
                best_place, best_change, best_energy = place, min(change, best_change), energy
                _copy(own, best_own)
    _move(order, home, best_place)
    for other in order[min(home, best_place) : max(home, best_place) + 1]:
        _copy(best_own if other == variable else trial[other], parents[other])
        energies[other] = best_energy if other == variable else tried[other]
    return best_change < -100 * GAIN


@compiled
def _waits(required: np.ndarray, before: np.ndarray) -> bool:
    for other in range(len(before)):  # noqa: SIM110 (Numba has no generators here.)
        if required[other] and not before[other]:
            return True
    return False


@compiled
def _move(order: np.ndarray, start: int, end: int) -> None:
    step = 1 if end > start else -1
    for place in range(start, end, step):
        order[place], order[place + step] = order[place + step], order[place]


@compiled
def _copy(source: np.ndarray, target: np.ndarray) -> None:
    """Numba compiles a slice assignment slowly, and runs it slowly too."""
    for i in range(len(source)):
        target[i] = source[i]
