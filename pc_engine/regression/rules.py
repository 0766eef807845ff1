"""A few rules, such as "x₁ > 2 and x₃ ≤ 0", distilled from boosted trees (Friedman, Popescu 2008).

Boosting leaves each step partly fitted. Where the same steps decide the treatment, that biases even
a doubly robust estimate. A regression on the few rules that matter fits them in full.
"""

from collections.abc import Callable, Iterator
from functools import cache
from itertools import combinations

import numpy as np

from .boosting import Trees

# A column, a cut, and whether the column is above it. A rule is the product of its conditions.
Condition = tuple[int, float, bool]
Rule = tuple[Condition, ...]
# These bound the time: candidates, the rows that choose among them, and what is chosen.
MOST_CANDIDATES, ROWS, MOST_CHOSEN = 1500, 10_000, 40
# A candidate with less than this share of its variance left is a copy of those chosen.
COPY = 1e-4
# Gains that differ by less than this share are equal.
TIE = 1e-3


def distilled(
    trees: Trees, x: np.ndarray, y: np.ndarray, weights: np.ndarray, noise: float, lines: np.ndarray
) -> Callable[[np.ndarray], np.ndarray]:
    """Return the function from `x` to the few rules and columns that explain `y` best.

    Arguments:
        noise: The variance of `y` about the truth, in a row of weight 1.
        lines: Columns that are in the regression in any case, besides a constant.
    """
    some, rules = slice(None, None, -(-len(y) // ROWS)), list(dict.fromkeys(_rules(trees)))
    rules = rules[:MOST_CANDIDATES]
    root = np.sqrt(weights[some])
    candidates = np.vstack([x[some].T, _met(rules, x[some])], dtype=np.float32)
    candidates *= root.astype(np.float32)
    fixed = np.linalg.svd(np.column_stack([root, lines[some] * root[:, None]]), False)
    basis = fixed.U[:, COPY * fixed.S[0] < fixed.S]
    # The risk inflation criterion (Foster and George 1994).
    chosen = _stepwise(candidates, basis, y[some] * root, 2 * np.log(len(candidates)) * noise)
    columns = [j for j in chosen if j < x.shape[1]]
    kept = [rules[j - x.shape[1]] for j in chosen if j >= x.shape[1]]
    others = np.column_stack([basis, x[some][:, columns] * root[:, None]])
    kept = _sharpened(kept, x[some], others, y[some] * root, root)
    return lambda x: np.hstack([x[:, columns], _met(kept, x).T])


def _rules(trees: Trees) -> Iterator[Rule]:
    """Yield each part of the path to each node: a path often starts with a split of no concern."""
    for columns, cuts in zip(trees.columns.tolist(), trees.values.tolist(), strict=True):
        paths: dict[int, Rule] = {0: ()}
        for node in (node for node, column in enumerate(columns) if column >= 0):
            for above in False, True:
                last, path = (columns[node], cuts[node], above), paths[node]
                paths[2 * node + 1 + above] = (*path, last)
                for size in range(len(path) + 1):
                    yield from (tuple(sorted([*part, last])) for part in combinations(path, size))


def _met(rules: list[Rule], x: np.ndarray) -> np.ndarray:
    """Return which rows meet each rule, (rules, rows)."""

    @cache
    def meets(rule: Rule) -> np.ndarray:
        if len(rule) > 1:
            return meets(rule[:-1]) & meets(rule[-1:])
        column, cut, above = rule[0]
        return (x[:, column] > cut) == above

    found = np.array([meets(rule) for rule in rules], bool).reshape(-1, len(x))
    meets.cache_clear()  # It refers to itself, so it would hold its arrays until a collection.
    return found


def _sharpened(
    rules: list[Rule], x: np.ndarray, others: np.ndarray, y: np.ndarray, root: np.ndarray
) -> list[Rule]:
    """Move each cut to its best place. A tree chose it among few rows, with much left unexplained.

    `y` and the regression's `others` are already multiplied by the `root` of the rows' weights.
    """
    design = np.column_stack([_met(rules, x).T * root[:, None], others])
    slopes = np.linalg.lstsq(design, y)[0]
    errors, moved = y - design @ slopes, []
    for rule, slope, old in zip(rules, slopes, design.T, strict=False):
        errors += slope * old
        for place in range(len(rule)):
            column, _, above = (rest := list(rule)).pop(place)
            rows = np.flatnonzero(_met([(*rest,)], x)[0] if rest else root)
            rows = rows[np.argsort(x[rows, column])[:: -1 if above else 1]]
            values, step = x[rows, column], slope * root[rows]
            gains = np.cumsum(step * (2 * errors[rows] - step))[:-1]
            if (apart := np.flatnonzero(values[1:] != values[:-1])).size:
                last = apart[gains[apart].argmax()]
                rule = (
                    *rest[:place],
                    (column, values[last : last + 2].mean(), above),
                    *rest[place:],
                )
        errors -= slope * root * _met([rule], x)[0]
        moved.append(rule)
    return moved


def _stepwise(candidates: np.ndarray, basis: np.ndarray, y: np.ndarray, bar: float) -> list[int]:
    """Add the best of `candidates`, (count, rows), and swap or drop each, while that beats `bar`.

    The orthonormal columns of `basis` are in every regression.
    """
    shared = (candidates @ basis.astype(np.float32)).astype(float)
    sizes = np.einsum("ij,ij->i", candidates, candidates).astype(float)
    pulls = candidates @ (y - basis @ (basis.T @ y)).astype(np.float32)
    squares = sizes - (shared**2).sum(axis=1)

    @cache
    def products(j: int) -> np.ndarray:
        return candidates @ candidates[j] - shared @ shared[j]

    def best(chosen: list[int]) -> list[int]:
        gram = np.array([products(j) for j in chosen]).reshape(-1, len(candidates))
        slopes = np.linalg.inv(gram[:, chosen]) @ gram
        left = squares - (slopes * gram).sum(axis=0)
        gains = (pulls - pulls[chosen] @ slopes) ** 2 / np.where(left > COPY * sizes, left, np.inf)
        # Rules often tie, and rounding must not choose among them.
        first = int((gains >= (1 - TIE) * gains.max()).argmax())
        return [*chosen, first] if gains.max() > bar else chosen

    chosen: list[int] = []
    for _ in range(2):
        while len(chosen) < MOST_CHOSEN and len(more := best(chosen)) > len(chosen):
            chosen = more
        for j in list(chosen):
            chosen = best([other for other in chosen if other != j])
    return chosen
