"""Variables with no cause, which may still go together, as age and years of smoking do.

The graph says that they are independent. Where the data deny that, they are *tied*: each is
predicted from those before it, so that a sample keeps their dependence and copies no row.
"""

from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np
from scipy import special

from .columns import Column
from .equations import Equation
from .kinds import Binned
from .mechanisms import Mechanism
from .solvers.regression.selection import choose

# The rows on which ties are found and fitted.
ROWS = 5000
# The chance that any pair of independent roots is tied.
LEVEL = 0.01
# The test counts numbers in this many bins, and folds many labels into this many.
BINS, MOST_CLASSES = 4, 500
# A tied root is predicted from at most this many others: those that it depends on most.
MOST_NEIGHBOURS, FEW_NEIGHBOURS = 8, 4


def ties(
    equations: Sequence[Equation],
    state: np.ndarray,
    counts: np.ndarray,
    holed: Collection[int],
    curved: bool,
) -> list[Equation]:
    """Return an equation for each tied root, given the earlier ones. They are no causal claims.

    Arguments:
        equations: The model's.
        state: The rows, with no empty cell.
        counts: Their weights.
        holed: The positions that had empty cells. They come last, to be predicted from the rest.
        curved: Whether each gets its best form. If not, it is a line in a few others, which is
            quick enough to fit again in each round of drawing the empty cells.
    """
    some = np.flatnonzero(counts)[:: -(-np.count_nonzero(counts) // ROWS) or 1]
    roots = [e for e in equations if not e.parents and e.column.low < e.column.high]
    if len(roots) < 2 or len(some) < 2:
        return []
    state, counts = np.asfortranarray(state[some]), counts[some]
    # Labels come first, since they are slow to predict and quick to predict from.
    roots.sort(key=lambda e: (not e.column.many, e.position in holed, -e.kind.width))
    classes = [_classes(root.column, state[:, root.position]) for root in roots]
    strengths = np.zeros((len(roots), len(roots)))
    pairs = list(combinations(range(len(roots)), 2))
    for i, j in pairs:
        strength, p = _association(classes[i], classes[j])
        strengths[j, i] = strength * (p < LEVEL / len(pairs))
    found = []
    tie, most = (_best, MOST_NEIGHBOURS) if curved else (_straight, FEW_NEIGHBOURS)
    for i in np.flatnonzero(strengths.any(axis=0) | strengths.any(axis=1)).tolist():
        nearest = np.argsort(-strengths[i], kind="stable")[:most]
        parents = [roots[j].column for j in nearest if strengths[i, j]]
        found.append(replace(tie(roots[i], parents, state, counts), within_data=True))
    return found


def _straight(
    root: Equation, parents: list[Column], state: np.ndarray, counts: np.ndarray
) -> Equation:
    if not parents:
        return root
    tie = Equation(root.kind.of(root.column, parents, state), Mechanism(parents))
    return tie.refitted(state, counts).shaped(state, counts)


def _best(root: Equation, parents: list[Column], state: np.ndarray, counts: np.ndarray) -> Equation:
    kind = Binned.of(root.column, parents, state) if Binned.allows(root.column) else None
    return choose(root.column, parents, state, "auto", 0, counts, kind)


def joined(
    equations: Sequence[Equation], ties: Sequence[Equation], do: Collection[int] = ()
) -> list[Equation]:
    """Return the model with `ties` in place of their roots' own equations, parents first.

    Setting a root must not move the roots that are tied to it. So they follow the value that it
    would have had, which gets a new position after the model's own.
    """
    shadows = {
        tie.position: replace(tie.column, position=len(equations) + place)
        for place, tie in enumerate(tie for tie in ties if tie.position in do)
    }
    moved = [
        replace(
            tie,
            kind=replace(tie.kind, column=shadows.get(tie.position, tie.column)),
            mechanism=replace(
                tie.mechanism, parents=[shadows.get(p.position, p) for p in tie.mechanism.parents]
            ),
        )
        for tie in ties
    ]
    replaced = {tie.position for tie in ties}.difference(do)
    return moved + [equation for equation in equations if equation.position not in replaced]


def _classes(column: Column, x: np.ndarray) -> np.ndarray:
    if not column.labels:
        cuts = np.quantile(x, np.arange(1, BINS) / BINS)
        x = cuts.searchsorted(x) + cuts.searchsorted(x, side="right")  # A pile gets its own bin.
        x = np.where(np.bincount(x)[x] < len(x) / BINS**2, x - x % 2, x)
    return np.unique(x % MOST_CLASSES, return_inverse=True)[1]


def _association(one: np.ndarray, other: np.ndarray) -> tuple[float, float]:
    """Return Cramér's V of two variables' classes, and the p of Pearson's χ² test."""
    height, width = one.max() + 1, other.max() + 1
    if min(height, width) < 2:
        return 0.0, 1.0
    table = np.bincount(one * width + other, minlength=height * width).reshape(height, width)
    expected = np.outer(table.sum(axis=1), table.sum(axis=0)) / len(one)
    chi2 = (np.square(table - expected) / expected).sum()
    strength = np.sqrt(chi2 / len(one) / (min(height, width) - 1))
    return strength, special.chdtrc((height - 1) * (width - 1), chi2)
