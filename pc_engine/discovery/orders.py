"""Search over orders of the variables, each of which allows only acyclic graphs.

It moves one variable at a time to its best place (BOSS, Andrews et al. 2023), updates only the
parents that a move touches, and restarts near the best order (FLOP, Wienöbst et al. 2025).
"""

from typing import NamedTuple

import numpy as np

from ..compiling import compiler
from ..progress import counted
from .parents import GAIN, ZERO, Memo, Problem, choose, lean, may_gain, new_memo


class Found(NamedTuple):
    """An `order`, its best `dag` (row → column), and that graph's `energy`."""

    energy: float
    order: np.ndarray
    dag: np.ndarray


class Families(NamedTuple):
    """Each variable's `parents`, child by parent, and its `energies` with them."""

    parents: np.ndarray
    energies: np.ndarray


def search(
    problem: Problem,
    order: np.ndarray,
    restarts: int,
    rng: np.random.Generator,
    memo: Memo | None = None,
) -> Found:
    """Descend from `order`, and then from `restarts` disturbed copies of the best order so far.

    Problems that differ only in `required` may share a `memo`.
    """
    memo, best = memo or new_memo(problem), Found(np.inf, order, problem.required.T)
    swaps = rng.integers(len(order), size=(restarts + 1, max(2, round(np.log(len(order)))), 2))
    swaps[0] = 0
    for pairs in counted(swaps.tolist(), "starts", len(swaps)):
        order = best.order.copy()
        for i, j in pairs:
            order[i], order[j] = order[j], order[i]
        found = _descent(problem, memo, order, best.dag, moves=True)
        best = found if found.energy < best.energy - GAIN else best
    return best


def graph_of(problem: Problem, order: np.ndarray) -> Found:
    """Return the best graph for one order."""
    return _descent(problem, new_memo(problem), order, problem.required.T, moves=False)


def graph_energy(problem: Problem, dag: np.ndarray) -> float:
    penalties = np.where(dag.T, problem.penalties, np.inf).copy(order="C")
    fixed = problem._replace(required=dag.T.copy(), penalties=penalties)
    return graph_of(fixed, np.arange(len(dag))).energy


def least_variance_first(covariance: np.ndarray, first: int) -> np.ndarray:
    """Pick, again and again, the variable that those already picked explain best."""
    left, order = covariance.copy(), [first]
    while len(order) < len(left):
        left -= np.outer(left[order[-1]], left[order[-1]] / max(left[order[-1], order[-1]], 1e-14))
        variances = left.diagonal().copy()
        variances[order] = np.inf
        order.append(int(variances.argmin()))
    return np.array(order)


def _descent(
    problem: Problem, memo: Memo, order: np.ndarray, start: np.ndarray, moves: bool
) -> Found:
    """The parents begin as in the graph `start`. Arrays are made here, which spares compiling."""
    count, order = len(start), order.astype(np.int64)
    families = Families(start.T.copy(), np.zeros(count))
    trial = Families(np.zeros((count + 1, count), bool), np.zeros(count))
    _descend(problem, memo, order, order.copy(), families, trial, np.zeros(count, bool), moves)
    return Found(families.energies.sum(), order, families.parents.T.copy())


@compiler(error_model="numpy", nogil=True, _nrt=False)
def _descend(
    problem: Problem,
    memo: Memo,
    order: np.ndarray,
    turns: np.ndarray,
    families: Families,
    trial: Families,
    before: np.ndarray,
    moves: bool,
) -> None:
    """Find the `families` of an `order`. Then, if it `moves`, give variables `turns` to move."""
    _choose_all(problem, memo, order, families, before)
    energies, last = families.energies, np.inf
    while moves:
        total, moves = 0.0, False
        for place in range(len(order)):
            turns[place], total = order[place], total + energies[place]
        # Beside an impossible family's huge energy, rounding can pass for a gain for ever.
        for variable in turns[: len(turns) if total < last else 0]:
            moves |= _reinsert(problem, memo, variable, order, families, trial, before)
        last = total


@lean
def _choose_all(
    problem: Problem, memo: Memo, order: np.ndarray, families: Families, before: np.ndarray
) -> None:
    """Called from `_descend` itself, whose options differ, `choose` would be compiled twice."""
    parents, energies = families
    for place in range(len(order)):
        # Bring forward the first variable whose required parents have all had their turn.
        ready = place
        while _waits(problem.required[order[ready]], before):
            ready += 1
        _move(order, ready, place)
        child = order[place]
        for other in range(len(before)):
            parents[child, other] &= before[other]
        energies[child] = choose(problem, memo, child, parents[child], before)
        before[child] = True


@lean
def _reinsert(
    problem: Problem,
    memo: Memo,
    variable: int,
    order: np.ndarray,
    families: Families,
    trial: Families,
    before: np.ndarray,
) -> bool:
    """Slide a variable past the others both ways, and leave it where the energy is lowest.

    Returns whether that is lower than it was. `trial` is room for the families of those that it
    passes, and in a further row for its own parents on the way.
    """
    (parents, energies), own, home = families, trial.parents[-1], ZERO
    while order[home] != variable:
        home += 1
    _copy(parents[variable], trial.parents[variable])
    best_place, best_change, trial.energies[variable] = home, 0.0, energies[variable]
    for step in (1, -1):
        _copy(parents[variable], own)
        for place in range(len(order)):
            before[order[place]] = place < home
        energy, others = energies[variable], 0.0
        for place in range(home + step, len(order) if step > 0 else -1, step):
            other = order[place]
            if problem.required[other, variable] or problem.required[variable, other]:
                break
            theirs, trial.energies[other] = trial.parents[other], energies[other]
            _copy(parents[other], theirs)
            before[other], before[variable] = False, step < 0
            if theirs[variable] or (step < 0 and may_gain(memo, other, theirs, variable)):
                theirs[variable] = False
                trial.energies[other] = choose(problem, memo, other, theirs, before)
            before[other], before[variable] = step > 0, False
            if own[other] or (step > 0 and may_gain(memo, variable, own, other)):
                own[other] = False
                energy = choose(problem, memo, variable, own, before)
            others += trial.energies[other] - energies[other]
            change = others + energy - energies[variable]
            # A tie moves it too: that walks among equivalent graphs, to where a way down opens.
            if change < best_change + GAIN / 10:
                best_place, best_change = place, min(change, best_change)
                trial.energies[variable] = energy
                _copy(own, trial.parents[variable])
    _move(order, home, best_place)
    for other in order[min(home, best_place) : max(home, best_place) + 1]:
        _copy(trial.parents[other], parents[other])
        energies[other] = trial.energies[other]
    return best_change < -100 * GAIN


@lean
def _waits(required: np.ndarray, before: np.ndarray) -> bool:
    for other in range(len(before)):  # noqa: SIM110 (Numba has no generators here.)
        if required[other] and not before[other]:
            return True
    return False


@lean
def _move(order: np.ndarray, start: int, end: int) -> None:
    step = 1 if end > start else -1
    for place in range(start, end, step):
        order[place], order[place + step] = order[place + step], order[place]


@lean
def _copy(source: np.ndarray, target: np.ndarray) -> None:
    """Numba compiles a slice assignment slowly, and runs it slowly too."""
    for i in range(len(source)):
        target[i] = source[i]
