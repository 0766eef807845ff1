"""The best parents of one variable among those before it, from sufficient statistics alone."""

from typing import NamedTuple, cast

import numpy as np

from ..compiling import inner

# These run millions of times and allocate nothing, so they do without reference counting.
lean, inlined = inner(_nrt=False), inner(_nrt=False, forceinline=True)
# A change must gain this much, so that rounding cannot make the search go round.
GAIN = 1e-6
# The most energies that a `Memo` holds.
MEMO_SIZE = 2**22
# Numba would compile a function once more for a literal 0.
ZERO = cast(int, np.int64(0))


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


class Memo(NamedTuple):
    """The energies of the families that a search has met, and room to work out more.

    Attributes:
        codes: Random numbers for each variable, as a parent and as a child (Zobrist 1970).
        keys: For each slot, the exclusive or of its family's codes.
        energies: For each slot, the family's with each variable added, or NaN if not yet known.
            A parent's entry is a lower bound on that without it. The child's is the family's own.
        columns: Those of the parents, then the child's, then those of each candidate.
        factor: The parents' rows of the Cholesky factor of those. Its diagonal holds inverses.
        band: What the parents leave of each column's covariance with itself and the next few.
        cross: What they leave of its covariance with each of the child's.
        block: What they leave of one candidate's and the child's.
    """

    codes: np.ndarray
    keys: np.ndarray
    energies: np.ndarray
    columns: np.ndarray
    factor: np.ndarray
    band: np.ndarray
    cross: np.ndarray
    block: np.ndarray


def new_memo(problem: Problem) -> Memo:
    count, columns, width = len(problem.widths), problem.starts[-1], np.diff(problem.starts).max()
    codes = np.random.default_rng(0).integers(2**63, size=(2, count))
    slots = 2 ** int(np.log2(min(MEMO_SIZE // count, 16 * count**2)))
    keys, energies = np.zeros(slots, np.int64), np.empty((slots, count))
    shapes = (columns, columns), (width, columns), (width, columns), (2 * width, 2 * width)
    return Memo(codes, keys, energies, np.zeros(columns, np.uint32), *map(np.empty, shapes))


@lean
def choose(
    problem: Problem, memo: Memo, child: int, parents: np.ndarray, before: np.ndarray
) -> float:
    """Grow and shrink `parents`, among the variables `before`, until neither helps."""
    # One loop with one call of `_work_out` compiles and runs faster than two loops would.
    # The parents before `tried` must stay. If `on_trial`, that one has just been dropped.
    energy, tried, on_trial = np.inf, 0, False
    while True:
        energies, unknown = memo.energies[_slot(memo, child, parents)], False
        for other in range(len(parents)):
            unknown |= np.isnan(energies[other]) & before[other]
        if unknown or np.isnan(energies[child]):
            _work_out(problem, memo, child, parents, before, energies)
        if on_trial and not energies[child] < energy - GAIN:
            parents[tried], tried, on_trial = True, tried + 1, False
            continue
        energy, tried, best = min(energy, energies[child]), 0 if on_trial else tried, -1
        for other in range(len(parents)):
            if energies[other] < energy - GAIN and before[other] and not parents[other]:
                best, energy = other, energies[other]
        if best >= 0:
            parents[best], tried, on_trial = True, 0, False
            continue
        while tried < len(parents) and not (
            energies[tried] < energy - GAIN
            and parents[tried]
            and not problem.required[child, tried]
        ):
            tried += 1
        if tried == len(parents):
            return energy
        parents[tried], on_trial = False, True


@inlined
def may_gain(memo: Memo, child: int, parents: np.ndarray, other: int) -> bool:
    """Whether `other` is not known to be useless as a further parent."""
    energies = memo.energies[_slot(memo, child, parents)]
    return not energies[other] >= energies[child] - GAIN


@inlined
def _slot(memo: Memo, child: int, parents: np.ndarray) -> int:
    """Return the family's slot, which it takes over if another has it."""
    codes, keys, energies = memo[:3]
    key = codes[1, child]
    for parent in range(len(parents)):
        key ^= codes[0, parent] * parents[parent]
    slot = key & (len(keys) - 1)
    if keys[slot] != key:
        keys[slot] = key
        for other in range(len(parents)):
            energies[slot, other] = np.nan
    return slot


@lean
def _work_out(
    problem: Problem,
    memo: Memo,
    child: int,
    parents: np.ndarray,
    before: np.ndarray,
    energies: np.ndarray,
) -> None:
    """Fill in `energies`. All candidates are regressed together, in loops that vectorise."""
    starts, penalties, width = problem.starts, problem.penalties[child], problem.widths[child]
    rows, precision = problem.rows[child], problem.precision[child]
    columns, factor, band, cross, block = memo[3:]
    size, penalty, widest = ZERO, 0.0, 1
    for other in range(len(parents)):
        if parents[other]:
            size = _listed(columns, size, starts[other], starts[other + 1])
            penalty += penalties[other]
    end = _listed(columns, size, starts[child], starts[child] + width)
    for other in range(len(before)):
        if before[other] and np.isnan(energies[other]) and not parents[other]:
            if penalties[other] == np.inf:
                energies[other] = np.inf
            else:
                end = _listed(columns, end, starts[other], starts[other + 1])
                widest = max(widest, starts[other + 1] - starts[other])
    covariance = problem.covariances[problem.group[child]]
    _regress(covariance, columns[:end], size, factor, band[:widest], cross[:width])

    if np.isnan(energies[child]):
        variance = _variance(band, cross, block, width, width, ZERO)
        energies[child], row = _penalised(rows, precision, variance, size, penalty), ZERO
        for other in range(len(parents)):
            if parents[other]:
                # It costs at least what its first column does, which spares most a new factor.
                least = variance + _loss_without(factor, row, size) if width == 1 else 1e-300
                own = starts[other + 1] - starts[other]
                energies[other] = _penalised(
                    rows, precision, least, size - own, penalty - penalties[other]
                )
                row += own
    first = width
    for other in range(len(before)):
        if before[other] and np.isnan(energies[other]):
            own = starts[other + 1] - starts[other]
            variance = _variance(band, cross, block, width, first, own)
            energies[other] = _penalised(
                rows, precision, variance, size + own, penalty + penalties[other]
            )
            first += own


@lean
def _listed(columns: np.ndarray, size: int, start: int, end: int) -> int:
    for column in range(start, end):
        columns[size + column - start] = column
    return size + end - start


@lean
def _regress(
    covariance: np.ndarray,
    columns: np.ndarray,
    size: int,
    factor: np.ndarray,
    band: np.ndarray,
    cross: np.ndarray,
) -> None:
    """Take the first `size` of the `columns` out of the others."""
    end, rest = len(columns), columns[size:]
    for k in range(size + len(cross)):
        first = min(k, size)
        row = factor[k, k:end] if k < size else cross[k - size, : len(rest)]
        source, later = covariance[columns[k]], columns[first:]
        for m in range(len(row)):
            row[m] = source[later[m]]
        for j in range(first):
            slope, earlier = factor[j, k], factor[j, first:end]
            for m in range(len(row)):
                row[m] -= slope * earlier[m]
        if k < size:
            scale = 1 / np.sqrt(row[0]) if row[0] > 1e-12 else 0.0
            for m in range(len(row)):
                row[m] *= scale
            row[0] = scale
    for shift in range(len(band)):
        row, later = band[shift], rest[shift:]
        for m in range(len(later)):
            row[m] = covariance[rest[m], later[m]]
        for j in range(size):
            one, other = factor[j, size:end], factor[j, size + shift : end]
            for m in range(len(later)):
                row[m] -= one[m] * other[m]


@inlined
def _variance(
    band: np.ndarray, cross: np.ndarray, block: np.ndarray, width: int, first: int, added: int
) -> float:
    """Return the determinant of the child's residuals, with columns `added` from `first` on."""
    if width == added == 1:  # As below, without the loops.
        left = band[0, first]
        return max(cross[0, 0] - (cross[0, first] ** 2 / left if left > 1e-12 else 0), 1e-14)
    product = 1.0
    for a in range(added + width):  # Its Cholesky factor, with inverses on the diagonal.
        for b in range(a + 1):
            if a < added:
                total = band[a - b, first + b]
            else:
                total = cross[a - added, first + b if b < added else b - added]
            for i in range(b):
                total -= block[a, i] * block[b, i]
            if b < a:
                block[a, b] = total * block[b, b]
            else:
                block[a, a] = 1 / np.sqrt(total) if total > 1e-12 else 0
                product *= max(total, 1e-14) if a >= added else 1
    return max(product, 1e-300)


@lean
def _penalised(rows: float, precision: float, variance: float, size: int, penalty: float) -> float:
    if size and size + 3 > rows:
        return 1e300
    fit = variance * precision if precision else np.log(variance)
    # With few rows to spare a parent gains more by chance, so it costs more (as in AICc).
    return rows * fit + penalty * rows / max(1.0, rows - size - 2)


@lean
def _loss_without(factor: np.ndarray, row: int, size: int) -> float:
    """Return the rise in the child's variance without one column: β² over its own variance."""
    solved, slope, length = factor[size], 0.0, 1e-300  # That row is free.
    for i in range(row, size):
        total = 1.0 if i == row else 0.0
        for j in range(row, i):
            total -= factor[j, i] * solved[j]
        solved[i] = total * factor[i, i]
        slope, length = slope + solved[i] * factor[i, size], length + solved[i] ** 2
    return slope * slope / length
