"""Which curves and interactions a regression needs."""

from collections.abc import Callable, Sequence
from copy import copy
from itertools import combinations
from math import prod

import numpy as np
from scipy import special

from ..data.disclosure import END_STEP, coarse_knots
from ..data.encoding import side_by_side, take_rows
from .single_index import single_index
from .terms import Inputs, Term, indicators

FORMS_OF_TERMS = ("linear", "polynomial", "spline", "index", "split", "split index")
KNOTS = (4, 6, 9, 14)
# A number with at most this many values may get a knot at each.
FEW_VALUES = 12
# A search costs the square of its features. If there are more than the first number, each term is
# tested alone, and the best are kept up to the second.
MAX_FEATURES, SCREENED_FEATURES = 600, 200
ROWS_PER_FEATURE = 4
# The chance that a step of the search takes a term that does nothing.
LEVEL = 0.02

# For each size, the candidates with so many features, and their places, (candidates, size).
Batches = list[tuple[np.ndarray, np.ndarray]]


class Dictionary:
    """Every term that a regression might use, with its features in the rows of `variables`.

    `errors` are what a line leaves in those rows, (rows, width). `more` terms join the usual ones.
    """

    def __init__(self, variables: Inputs, errors: np.ndarray, more: Sequence[Term] = ()) -> None:
        self.inputs = inputs = variables.blocks
        line = [np.ones((len(errors), 1)), variables.x]
        sizes = {term: _size(term, variables) for term in [*more, *_terms(variables)]}
        terms, room = [term for term in sizes if sizes[term] <= MAX_FEATURES], MAX_FEATURES
        if sum(sizes[term] for term in terms) > room:
            quick = _promise_of_products(inputs, errors)
            promise = {t: quick[t] if t in quick else _promise(t, inputs, errors) for t in terms}
            split = _best_split(variables, promise)
            terms.sort(key=lambda term: (term not in split, -promise[term]))
            room = min(room, SCREENED_FEATURES + sum(sizes[t] for t in {*split, terms[0]}))
        self.places, blocks, size = dict[Term, np.ndarray](), [], 0
        for term in terms:
            if size + sizes[term] <= room:
                blocks.append(term.features(inputs))
                self.places[term] = np.arange(size, size := size + sizes[term])
        # Terms that were screened out have been tested too.
        self.level = LEVEL * max(1, len(self.places)) / max(1, len(terms))
        self.columns = side_by_side([*line, *blocks])
        self.line = self.columns[:, : 1 + variables.x.shape[1]]
        # For each category, the terms that give every other variable a slope under each label.
        self.slopes = {
            j: terms
            for j, labelled in enumerate(variables.labelled)
            if labelled and (terms := [term for term in self.places if j in term.factors])
        }

    def propose(
        self,
        rows: np.ndarray,
        errors: np.ndarray,
        curvature: np.ndarray,
        x: np.ndarray | None,
        forms: Sequence[str],
    ) -> dict[str, list[Term]]:
        """Return for each form the terms that remove more of a line's errors than chance would.

        Arguments:
            rows: Those that it may look at.
            errors: What the line leaves, (rows, width).
            curvature: Their variances, up to a constant.
            x: A continuous variable's values. Without them no single index is proposed.
            forms: Some of `FORMS_OF_TERMS`.
        """
        root = np.sqrt(curvature.mean(axis=1, keepdims=True))
        search = _Search(self, rows, errors, root)

        def index(rows: np.ndarray) -> list[Term]:
            if x is None or len(self.inputs) < 2:
                return []
            return single_index(self.line[rows], x[rows], LEVEL)

        def split(find: Callable[[np.ndarray, list[Term]], list[Term]]) -> list[Term]:
            """One category may change the whole mechanism, as a treatment can."""
            scores = search.scores(list(self.slopes.values())) if self.slopes else np.zeros(1)
            if scores.max() <= 0:
                return []
            j = list(self.slopes)[scores.argmax()]
            others = [term for term in self.places if j not in term.factors]
            return self.slopes[j] + [
                term._replace(within=(j, label))
                for label, own in enumerate(indicators(self.inputs[j]).T == 1)
                for term in find(rows & own, others)
            ]

        ways: dict[str, Callable[[], list[Term]]] = {
            "linear": list,
            "polynomial": lambda: search.grow([term for term in self.places if not term.is_spline]),
            "spline": lambda: search.grow(list(self.places)),
            "index": lambda: index(rows),
            "split": lambda: split(lambda own, terms: _Search(self, own, errors, root).grow(terms)),
            "split index": lambda: split(lambda own, _: index(own)),
        }
        return {form: ways[form]() for form in forms}


class _Search:
    """Forward selection by the score test, on the cross-products of what a line leaves."""

    def __init__(
        self, dictionary: Dictionary, rows: np.ndarray, errors: np.ndarray, root: np.ndarray
    ) -> None:
        places, size = np.flatnonzero(rows), dictionary.line.shape[1]
        columns, errors = take_rows(dictionary.columns, places).T, errors[rows] / root[rows]
        columns *= root[rows, 0]
        gram, cross = columns @ columns.T, columns @ errors
        # The line is regressed out of the cross-products, which spares a pass over the rows.
        inverse = np.linalg.pinv(gram[:size, :size], hermitian=True)
        slopes, slack = inverse @ gram[:size, size:], 1e-7 * gram.diagonal()[size:] + 1e-9
        self.places, self.spare, self.level = (
            dictionary.places,
            len(places) - size,
            dictionary.level,
        )
        self.gram = gram[size:, size:] - gram[size:, :size] @ slopes + np.diag(slack)
        self.cross = cross[size:] - slopes.T @ cross[:size]
        self.squares = np.square(errors.T - (inverse @ cross[:size]).T @ columns[:size]).sum(axis=1)
        self.room, self.floor = self.spare // ROWS_PER_FEATURE, 1e-10 * self.squares + 1e-300

    def scores(self, groups: list[list[Term]]) -> np.ndarray:
        """Return by how much each group's likelihood ratio passes its critical value."""
        places = [np.concatenate([self.places[term] for term in group]) for group in groups]
        return self._scores(_by_size(places), len(groups), len(groups))

    def grow(self, terms: list[Term]) -> list[Term]:
        search, chosen = copy(self), list[int]()
        batches = _by_size([self.places[term] for term in terms])
        for left in range(len(terms), 0, -1):
            scores = search._scores(batches, len(terms), left)
            scores[chosen] = 0
            if scores.max() <= 0:
                break
            chosen.append(int(scores.argmax()))
            search._take(self.places[terms[chosen[-1]]])
        return [terms[k] for k in chosen]

    def _scores(self, batches: Batches, count: int, tests: int) -> np.ndarray:
        scores, freedom = np.zeros(count), max(1, len(self.squares) - 1)
        for alike, places in batches:
            if (size := places.shape[1]) <= self.room:
                left = np.maximum(self.squares - self._gains(places), self.floor)
                logs = np.log(np.maximum(self.squares, self.floor) / left).mean(axis=1)
                critical = special.chdtri(size * freedom, self.level / tests)
                scores[alike] = self.spare * logs * freedom - critical
        return scores

    def _gains(self, places: np.ndarray) -> np.ndarray:
        """Return the squares that each row of `places`, (groups, size), would explain."""
        cross, gram = self.cross[places], self.gram[places[:, :, None], places[:, None]]
        return (cross * np.linalg.solve(gram, cross)).sum(axis=1)

    def _take(self, p: np.ndarray) -> None:
        self.squares, gram = (
            np.maximum(self.squares - self._gains(p[None])[0], self.floor),
            self.gram,
        )
        step = np.linalg.solve(gram[np.ix_(p, p)], gram[p]).T
        self.gram = gram - step @ gram[p] + 1e-9 * np.eye(len(gram))
        self.cross = self.cross - step @ self.cross[p]
        self.spare, self.room = self.spare - len(p), self.room - len(p)


def _by_size(places: list[np.ndarray]) -> Batches:
    sizes = np.array([len(own) for own in places])
    groups = (np.flatnonzero(sizes == size) for size in set(sizes.tolist()))
    return [(alike, np.array([places[k] for k in alike])) for alike in groups]


def _terms(variables: Inputs) -> list[Term]:
    terms, inputs = [], variables.blocks
    for j in (j for j, labelled in enumerate(variables.labelled) if not labelled):
        ordered = np.sort(inputs[j][:, 0])
        distinct = len(values := ordered[np.diff(ordered, prepend=-np.inf) > 0])
        # A saved model holds the knots, so none may be a cell.
        ends = values[0] // END_STEP * END_STEP, -(-values[-1] // END_STEP) * END_STEP
        terms += [Term((j,) * power, ends) for power in (2, 3) if power < distinct]
        for count in (count for count in KNOTS if count <= distinct):
            ranks = np.linspace(0.02, 0.98, count) * (len(ordered) - 1)
            knots = np.unique(np.interp(ranks, np.arange(len(ordered)), ordered))
            if len(knots) > 2 and np.diff(knots).min() > 1e-6:
                terms.append(Term((j,), tuple(coarse_knots(knots).tolist())))
        if 2 < distinct <= FEW_VALUES and np.diff(values).min() > 1e-6:  # Any function of them.
            terms.append(Term((j,), tuple(coarse_knots(values).tolist())))
    pairs = combinations(range(len(inputs)), 2)
    return terms + sorted(map(Term, pairs), key=lambda term: _size(term, variables))


def _best_split(variables: Inputs, promise: dict[Term, float]) -> list[Term]:
    """Return all the products with one category, which may matter together and not one by one."""
    groups = [[t for t in promise if j in t.factors] for j in np.flatnonzero(variables.labelled)]
    return max([[], *groups], key=lambda group: sum(promise[term] for term in group))


def _size(term: Term, variables: Inputs) -> int:
    """Return the number of its features."""
    if term.cycle:
        return 2 * int(term.cycle[1])
    return (
        len(term.knots) - 2 if term.is_spline else prod(variables.widths[j] for j in term.factors)
    )


def _promise_of_products(inputs: list[np.ndarray], errors: np.ndarray) -> dict[Term, float]:
    """Return `_promise` for every product of two single columns at once."""
    single = [j for j, block in enumerate(inputs) if block.shape[1] == 1]
    x, rows = side_by_side([errors[:, :0], *(inputs[j] for j in single)]), len(errors)
    means, squares = x.T @ x / rows, x * x
    gram = squares.T @ squares - rows * means**2 + 1e-6
    promise = np.zeros_like(gram)
    for e in errors.T:
        promise += ((x.T * e) @ x - means * e.sum()) ** 2 / gram / (e @ e / rows + 1e-300) - 2
    pairs = combinations(enumerate(single), 2)
    return {Term((one, other)): promise[i, j] for (i, one), (j, other) in pairs}


def _promise(term: Term, inputs: list[np.ndarray], errors: np.ndarray) -> float:
    """Return the score statistic of the term alone, less what AIC charges for it."""
    features, rows = term.features(inputs), len(errors)
    means = features.sum(axis=0) / rows
    gram = features.T @ features - rows * np.outer(means, means)
    cross = features.T @ errors - np.outer(means, errors.sum(axis=0))
    if term.knots:
        own = (x := inputs[term.factors[0]]) - x.sum() / rows
        slopes = features.T @ own / (size := own.T @ own)
        gram, cross = gram - slopes @ slopes.T * size, cross - slopes @ (own.T @ errors)
    gram += np.diag(1e-6 + 1e-12 * (gram.diagonal() + rows * means**2))
    gains = (cross * np.linalg.solve(gram, cross)).sum(axis=0)
    return (
        float((gains / (np.einsum("ik,ik->k", errors, errors) / len(errors) + 1e-300)).sum())
        - 2 * cross.size
    )
