"""The best parents of one variable among those before it, from sufficient statistics alone."""

from typing import NamedTuple

import numpy as np

from ..compiling import compiler

# Numba's cache of `orders` holds a copy of these, so touch that file after editing this one.
# They run millions of times and allocate nothing, so they do without reference counting.
inner = compiler(error_model="numpy", _nrt=False)
# A change must gain this much, so that rounding cannot make the search go round.
GAIN = 1e-6


class Problem(NamedTuple):
    r"""The energy of a graph, Σ over variables of n log det(residual covariance) + penalties.

    That is −2 log-likelihood with one precision for each variable. Where `precision` π is not 0,
    the first term is n π (residual variance) instead.

    Attributes:
        covariances: (groups, columns, columns). Variable v reads that of `group[v]`, which comes
            from the `rows[v]` rows in which it was not intervened on.
        starts: As a parent, v is the columns from `starts[v]` to `starts[v + 1]`.
        widths: As a child, it is the first `widths[v]` of those.
        penalties, required: For each edge, child by parent. A forbidden one costs infinity.
    """

    covariances: np.ndarray
    group: np.ndarray
    rows: np.ndarray
    starts: np.ndarray
    widths: np.ndarray
    precision: np.ndarray
    penalties: np.ndarray
    required: np.ndarray


class Factor(NamedTuple):
    """Room for a Cholesky factor that grows a row at a time. Its diagonal holds inverses."""

    lower: np.ndarray
    columns: np.ndarray
    child: np.ndarray
    residual: np.ndarray
    solved: np.ndarray


def new_factor(problem: Problem) -> Factor:
    columns, width = problem.starts[-1], problem.widths.max()
    shapes = (columns, columns), (columns, width), (width, width)
    lower, child, residual = map(np.zeros, shapes)
    return Factor(lower, np.zeros(columns, np.int64), child, residual, np.zeros(columns))


@inner
def _append(problem: Problem, factor: Factor, child: int, parent: int, size: int) -> int:
    """Extend the factor's first `size` rows by a parent's columns. Return its new size."""
    covariance, lower = problem.covariances[problem.group[child]], factor.lower
    for column in range(problem.starts[parent], problem.starts[parent + 1]):
        left = covariance[column, column]
        for i in range(size):
            total = covariance[column, factor.columns[i]]
            for j in range(i):
                total -= lower[i, j] * lower[size, j]
            lower[size, i] = total = total * lower[i, i]
            left -= total * total
        lower[size, size] = 1 / np.sqrt(left) if left > 1e-12 else 0
        for a in range(problem.widths[child]):
            total = covariance[column, problem.starts[child] + a]
            for i in range(size):
                total -= lower[size, i] * factor.child[i, a]
            factor.child[size, a] = total * lower[size, size]
        factor.columns[size] = column
        size += 1
    return size


@inner
def _variance(problem: Problem, factor: Factor, child: int, size: int) -> float:
    """Return the determinant of the child's residual covariance."""
    group, first = problem.group[child], problem.starts[child]
    residual, product = factor.residual, 1.0
    for a in range(problem.widths[child]):  # Its LDLᵀ factors, with LD below the diagonal.
        for b in range(a + 1):
            total = problem.covariances[group, first + a, first + b]
            for i in range(size):
                total -= factor.child[i, a] * factor.child[i, b]
            for i in range(b):
                total -= residual[a, i] * residual[b, i] / residual[i, i]
            residual[a, b] = total if b < a else max(total, 1e-14)
        product *= residual[a, a]
    return max(product, 1e-300)


@inner
def _penalised(problem: Problem, child: int, variance: float, size: int, penalty: float) -> float:
    rows, precision = problem.rows[child], problem.precision[child]
    if size and size + 3 > rows:
        return 1e300
    fit = variance * precision if precision else np.log(variance)
    # With few rows to spare a parent gains more by chance, so it costs more (as in AICc).
    return rows * fit + penalty * rows / max(1.0, rows - size - 2)


@inner
def _energy(problem: Problem, factor: Factor, child: int, size: int, penalty: float) -> float:
    return _penalised(problem, child, _variance(problem, factor, child, size), size, penalty)


@inner
def _factorise(
    problem: Problem, factor: Factor, child: int, parents: np.ndarray
) -> tuple[int, float]:
    size, penalty = 0, 0.0
    for parent in range(len(parents)):
        if parents[parent]:
            size = _append(problem, factor, child, parent, size)
            penalty += problem.penalties[child, parent]
    return size, penalty


@inner
def energy_of(problem: Problem, factor: Factor, child: int, parents: np.ndarray) -> float:
    size, penalty = _factorise(problem, factor, child, parents)
    return _energy(problem, factor, child, size, penalty)


@inner
def choose(
    problem: Problem, factor: Factor, child: int, parents: np.ndarray, before: np.ndarray
) -> float:
    """Grow and shrink `parents`, among the variables `before`, until neither helps."""
    energy = _grow(problem, factor, child, parents, before)
    while _shrink(problem, factor, child, parents, energy):
        energy = _grow(problem, factor, child, parents, before)
    return energy


@inner
def _grow(
    problem: Problem, factor: Factor, child: int, parents: np.ndarray, before: np.ndarray
) -> float:
    size, penalty = _factorise(problem, factor, child, parents)
    energy, penalties = _energy(problem, factor, child, size, penalty), problem.penalties[child]
    for _ in range(len(parents)):
        best = -1
        for other in range(len(parents)):
            if before[other] and not parents[other] and penalties[other] < np.inf:
                grown = _append(problem, factor, child, other, size)
                tried = _energy(problem, factor, child, grown, penalty + penalties[other])
                if tried < energy - GAIN:
                    best, energy = other, tried
        if best < 0:
            break
        parents[best], penalty = True, penalty + penalties[best]
        size = _append(problem, factor, child, best, size)
    return energy


@inner
def _shrink(
    problem: Problem, factor: Factor, child: int, parents: np.ndarray, energy: float
) -> bool:
    """Drop one parent, if that helps."""
    size, penalty = _factorise(problem, factor, child, parents)
    variance, row = _variance(problem, factor, child, size), 0
    for other in range(len(parents)):
        if parents[other]:
            width = problem.starts[other + 1] - problem.starts[other]
            # It costs at least what its first column does, which spares most a new factor.
            least = variance + _loss_without(factor, row, size)
            least = _penalised(
                problem, child, least, size - width, penalty - problem.penalties[child, other]
            )
            row += width
            if not problem.required[child, other] and (least < energy or problem.widths[child] > 1):
                parents[other] = False
                if energy_of(problem, factor, child, parents) < energy - GAIN:
                    return True
                parents[other] = True
                _factorise(problem, factor, child, parents)
    return False


@inner
def _loss_without(factor: Factor, row: int, size: int) -> float:
    """Return the rise in the child's variance without one column: β² over its own variance."""
    lower, solved, slope, length = factor.lower, factor.solved, 0.0, 1e-300
    for i in range(row, size):
        total = 1.0 if i == row else 0.0
        for j in range(row, i):
            total -= lower[i, j] * solved[j]
        solved[i] = total * lower[i, i]
        slope, length = slope + solved[i] * factor.child[i, 0], length + solved[i] ** 2
    return slope * slope / length


@inner
def offer(
    problem: Problem,
    factor: Factor,
    child: int,
    parents: np.ndarray,
    before: np.ndarray,
    other: int,
    energy: float,
) -> float:
    """Update `parents`, and their `energy`, now that `other` has joined or left those `before`."""
    if before[other]:
        if problem.penalties[child, other] == np.inf:
            return energy
        parents[other] = True
        if energy_of(problem, factor, child, parents) >= energy - GAIN:
            parents[other] = False
            return energy
    elif parents[other]:
        parents[other] = False
    else:
        return energy
    return choose(problem, factor, child, parents, before)
