"""Boosted trees (Friedman 2001) that stop by themselves, and are only arrays.

Each round adds either straight lines or one small tree. A split is kept only if its likelihood
ratio beats a penalty, as in cost-complexity pruning, so no rows are held out to stop on.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from ..compiling import compiler
from .ridge import softplus

compiled = compiler(error_model="numpy", nogil=True)

BINS, DEPTH, ROUNDS, RATE = 256, 4, 500, 0.3
NODES = 2 ** (DEPTH + 1) - 1
# The cuts between bins are quantiles of at most this many rows.
QUANTILE_ROWS = 20_000
# A leaf needs this curvature: 8 rows of a number, or about 2 events of a label.
LEAST_CURVATURE, LEAST_LOGISTIC_CURVATURE = 8.0, 2.0
# Penalties, as values of χ². Chance passes the first 5% of the time at one given cut, and the
# second 5% of the time at a column's best cut (Andrews 1993). A choice among p columns
# costs 2 log p more (Foster and George 1994).
KNOWN_CUT, NEW_CUT = 4.0, 10.0
# A slope moves until it is within one standard error of its best value.
KNOWN_SLOPE = 1.0
# With no more columns than this, every tree reads them all, in use or not.
FEW = 12
# In place of a column: the root is whichever gains most.
BEST = -1
# Newton's step on log-odds overshoots where the curvature is nearly 0.
LONGEST_STEP, LEAST_VARIANCE = 3.0, 1e-6
# A line's step is halved at most this often.
HALVINGS = 12
# A variance that has fallen to this share is rounding error.
EXACT_FIT = 1e-12
# Rows that go down a tree together, and copies of a short histogram.
ROWS_TOGETHER, LANES = 64, 4


@dataclass(frozen=True, eq=False)
class Trees:
    """x ↦ x · slopes + the sum of one leaf from each tree.

    Attributes:
        slopes: (columns + 1,), with the constant last.
        columns: What each node splits, or −1 in a leaf, (trees, nodes). The children of node i
            are 2i + 1 and 2i + 2.
        values: A leaf's value, or the cut above which a row goes to the second child.
    """

    slopes: np.ndarray
    columns: np.ndarray
    values: np.ndarray

    def __call__(self, x: np.ndarray) -> np.ndarray:
        """Return what is added to the offset, (rows,), for `x` of shape (rows, columns)."""
        x = np.ascontiguousarray(x, float)
        sums = x @ self.slopes[:-1] + self.slopes[-1]
        _add_leaves(x, self.columns, self.values, np.zeros(ROWS_TOGETHER, np.uint32), sums)
        return sums


def boost(
    x: np.ndarray,
    y: np.ndarray,
    weights: np.ndarray | None = None,
    offset: np.ndarray | None = None,
    logistic: bool = False,
) -> Trees:
    """Fit `y` from `x`, (rows, columns), which has no empty cells. Nothing is random.

    Arguments:
        weights: How much each row counts. Only their ratios matter.
        offset: A prediction to start from, which the result leaves out.
        logistic: Whether `y` is 0 or 1, and predictions are log-odds.
    """
    weights = np.ones(len(y)) if weights is None else weights / weights.mean()
    eta = np.zeros(len(y)) if offset is None else np.array(offset, float)
    centres, width = x.mean(axis=0), x.shape[1]
    centred = np.array(x.T - centres[:, None], float, order="C")
    ordered = np.sort(centred[:, :: -(-len(y) // QUANTILE_ROWS)])
    bins, cuts, sizes = _binned(centred, ordered)
    least = LEAST_LOGISTIC_CURVATURE if logistic else LEAST_CURVATURE
    slopes, constant, columns, values = np.zeros(width), 0.0, [], []
    known, split_on = np.zeros((width, BINS), bool), np.zeros(width, bool)
    root_cuts = np.minimum((cuts < 0).sum(axis=1), sizes - 1)
    roots, moved, floor = list[int](), True, 0.0
    for _ in range(ROUNDS):
        step, g, h = _recentred(y, weights, eta, logistic)
        constant, noise = constant + step, g @ g / h.sum()  # The noise turns a gain into a χ².
        if noise <= (floor := max(floor, noise * EXACT_FIT)) or not (roots or moved):
            break
        # An interaction may gain nothing at its first split. So after a tree with the best root,
        # each column in use is the root in turn, at its last cut or its mean.
        if not roots:
            roots, moved = [*np.flatnonzero(split_on | ((sizes > 0) & (width <= FEW))), BEST], False
        root, used = roots.pop(), split_on | (slopes != 0)
        searched = np.flatnonzero(used | (root == BEST) | (width <= FEW))
        choice = 2 * np.log(np.where(split_on, max(split_on.sum() / 2, 1), width))
        first = (root, root_cuts[root] if width else 0)
        split, places, steps, leaf, first_gains = _grown(
            bins, sizes, searched, g, h, known, NEW_CUT + choice, noise, least, *first
        )
        if root == BEST:
            bars = first_gains + np.where(slopes, KNOWN_SLOPE, KNOWN_CUT + choice)
            before = eta.copy()
            changes, shift = _lines(centred, g, h, bars * noise, eta)
            if logistic and changes.any() and (kept := _safe_share(y, weights, before, eta)) < 1:
                eta, changes, shift = before + kept * (eta - before), kept * changes, kept * shift
            if changes.any():
                slopes, constant, roots, moved = slopes + changes, constant + shift, [], True
                continue
        if (inner := split >= 0)[0]:
            steps = RATE * (steps.clip(-LONGEST_STEP, LONGEST_STEP) if logistic else steps)
            eta += steps[leaf]
            known[split[inner], places[inner]] = split_on[split[inner]] = moved = True
            root_cuts[split[inner][::-1]] = places[inner][::-1]
            columns.append(split)
            values.append(np.where(inner, cuts[split, places] + centres[split], steps))
    return Trees(
        np.append(slopes, constant - centres @ slopes),
        np.array(columns, int).reshape(-1, NODES),
        np.array(values, float).reshape(-1, NODES),
    )


def _safe_share(y: np.ndarray, weights: np.ndarray, before: np.ndarray, after: np.ndarray) -> float:
    """Halve a step in the log-odds until it lowers the loss. On a rare label it can overshoot."""

    def loss(eta: np.ndarray) -> float:
        return float(weights @ (softplus(eta) - y * eta))

    start, shares = loss(before), 0.5 ** np.arange(HALVINGS)
    return next((s for s in shares if loss(before + s * (after - before)) < start), 0.0)


def _recentred(
    y: np.ndarray, weights: np.ndarray, eta: np.ndarray, logistic: bool
) -> tuple[float, np.ndarray, np.ndarray]:
    """Move `eta` by the best constant. Return that, and each row's error g and curvature h."""
    moved, h = 0.0, weights
    for _ in range(ROUNDS):
        mean = expit(eta) if logistic else eta
        if logistic:
            h = weights * np.maximum(mean * (1 - mean), LEAST_VARIANCE)
        g = weights * (y - mean)
        step = g.sum() / h.sum()
        step = min(max(step, -1), 1) if logistic else step
        eta += step
        moved += step
        if not logistic or abs(step) < 0.1:
            break
    return moved, g - h * step, h


@compiled
def _add_leaves(
    x: np.ndarray, columns: np.ndarray, values: np.ndarray, nodes: np.ndarray, sums: np.ndarray
) -> None:
    """A few rows go down each tree together, so that none waits for its own last comparison."""
    for start in range(0, len(x), len(nodes)):
        some, totals = x[start : start + len(nodes)], sums[start : start + len(nodes)]
        for tree in range(len(columns)):
            for level in range(DEPTH):
                for i in range(len(some)):
                    node = nodes[i] * (level > 0)
                    column = columns[tree, node]
                    above = some[i, max(column, 0)] > values[tree, node]
                    nodes[i] = node + (column >= 0) * (node + 1 + above)
            for i in range(len(some)):
                totals[i] += values[tree, nodes[i]]


@compiled
def _binned(x: np.ndarray, ordered: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return each cell's bin, (columns, rows), each column's cuts, and their number."""
    width, count = ordered.shape
    bins = np.zeros(x.shape, np.uint8)
    cuts, sizes = np.full((width, BINS), np.inf), np.zeros(width, np.int64)
    for j in range(width):
        last, few = -count, (ordered[j, 1:] > ordered[j, :-1]).sum() < BINS
        for i in range(1, count):
            if ordered[j, i] > ordered[j, i - 1] and (few or (i - last) * (BINS - 1) >= count):
                cuts[j, sizes[j]], last = (ordered[j, i - 1] + ordered[j, i]) / 2, i
                sizes[j] += 1
        for i in range(x.shape[1]):
            place, step = 0, BINS // 2
            while step:
                place += step * (x[j, i] > cuts[j, place + step - 1])
                step //= 2
            bins[j, i] = place
    return bins, cuts, sizes


@compiled
def _lines(
    x: np.ndarray, g: np.ndarray, h: np.ndarray, bars: np.ndarray, eta: np.ndarray
) -> tuple[np.ndarray, float]:
    """Add to `eta` each column's line whose gain passes its bar. Return slopes and constant."""
    slopes, constant = np.zeros(len(x)), 0.0
    for j in range(len(x)):
        total = first = second = pull = 0.0
        for i in range(len(g)):
            total += h[i]
            first += h[i] * x[j, i]
            second += h[i] * x[j, i] * x[j, i]
            pull += g[i] * x[j, i]
        centre, spread = first / total, second - first * first / total
        if spread > EXACT_FIT * second and pull * pull > bars[j] * spread:
            slopes[j] = pull / spread
            constant -= slopes[j] * centre
            for i in range(len(g)):
                eta[i] += slopes[j] * (x[j, i] - centre)
                g[i] -= slopes[j] * (x[j, i] - centre) * h[i]
    return slopes, constant


@compiled
def _grown(
    bins: np.ndarray,
    sizes: np.ndarray,
    searched: np.ndarray,
    g: np.ndarray,
    h: np.ndarray,
    known: np.ndarray,
    penalties: np.ndarray,
    noise: float,
    least: float,
    root: int,
    root_cut: int,
) -> tuple[np.ndarray, ...]:
    """Grow a tree level by level, and prune it.

    Returns each node's column, bin and Newton step, each row's leaf, and each column's gain at
    the root.
    """
    split, places, gains = np.full(NODES, -1), np.zeros(NODES, np.int64), np.full(NODES, -np.inf)
    totals, at = np.zeros((NODES, 2)), np.zeros(len(g), np.uint8)
    totals[0, 0], totals[0, 1] = g.sum(), h.sum()
    sums, first_gains = np.zeros((NODES, BINS, 2)), np.zeros(len(bins))
    for level in range(DEPTH):
        first, end = 2**level - 1, 2 ** (level + 1) - 1
        for j in searched:
            forced = level == 0 and root != BEST
            if forced and j != root:
                continue
            # With few bins, rows take turns at copies of them, or each sum would await the last.
            spare = LANES - 1 if sizes[j] < BINS // LANES else 0
            for node in range(first, end):
                for b in range((sizes[j] + 1) * (spare + 1)):
                    sums[node, b, 0] = sums[node, b, 1] = 0.0
            for i in range(len(g)):
                place = np.uint64(bins[j, i] * (spare + 1) + (i & spare))
                sums[at[i], place, 0] += g[i]
                sums[at[i], place, 1] += h[i]
            for node in range(first, end):
                all_g, all_h, low_g, low_h = totals[node, 0], totals[node, 1], 0.0, 0.0
                for b in range(sizes[j] if all_h >= 2 * least else 0):
                    for lane in range(b * (spare + 1), (b + 1) * (spare + 1)):
                        low_g += sums[node, lane, 0]
                        low_h += sums[node, lane, 1]
                    if low_h < least or all_h - low_h < least or (forced and b != root_cut):
                        continue
                    pull = low_g * all_h - all_g * low_h
                    gain = pull * pull / (low_h * (all_h - low_h) * all_h * noise)
                    gain -= KNOWN_CUT if known[j, b] else penalties[j]
                    if level == 0:
                        first_gains[j] = max(first_gains[j], gain)
                    if gain > gains[node]:
                        split[node], places[node], gains[node] = j, b, gain
                        totals[2 * node + 1, 0], totals[2 * node + 1, 1] = low_g, low_h
                        totals[2 * node + 2, 0] = all_g - low_g
                        totals[2 * node + 2, 1] = all_h - low_h
        for i in range(len(g)):
            own = at[i]
            if own >= first and split[own] >= 0:
                at[i] = 2 * own + 1 + (bins[split[own], i] > places[own])
    # A split that loses stays if those beneath it win more.
    for node in range(NODES - 1, -1, -1):
        if split[node] >= 0:
            gains[node] += gains[2 * node + 1] + gains[2 * node + 2]
        if gains[node] <= 0:
            split[node], gains[node] = -1, 0.0
    leaf = np.arange(NODES)
    for node in range(1, NODES):
        if split[(node - 1) // 2] < 0:
            split[node], leaf[node] = -1, leaf[(node - 1) // 2]
    for i in range(len(g)):
        at[i] = leaf[at[i]]
    for node in range(NODES):
        gains[node] = totals[node, 0] / max(totals[node, 1], least)
    return split, places, gains, at, first_gains
