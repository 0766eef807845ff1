"""Which edges matter on held-out rows, once every other effect may be curved."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.sparse.csgraph import connected_components

from ..data.encoding import side_by_side
from ..graphs.knowledge import Constraints
from .design import Design
from .independence import RANK_TOLERANCE, orthonormal
from .noise_models import FEWEST_ROWS, ROWS_PER_REGRESSOR

# The one row of a rare label has a leverage of 1, and no prediction without itself.
MOST_LEVERAGE = 0.99
# With fewer, one experiment that sets a cause to a constant could not learn what the other shows.
FEWEST_EXPERIMENTS = 3


class HeldOut:
    """Additive spline regressions, scored by leaving out each row in turn.

    Arguments:
        design: Complete rows.
        by_experiment: Leave out each experiment instead, if there are enough. An edge must then
            hold in experiments that it was not fitted to.
    """

    def __init__(self, design: Design, by_experiment: bool = False) -> None:
        self.design = design.distinct().curved()
        self.by_experiment = by_experiment

    def gain(self, child: int, others: Iterable[int], *added: np.ndarray) -> float:
        """Return the largest share of the `child`'s held-out error that a block `added` removes.

        It is 0 if that is within one standard error of nothing (Breiman et al. 1984), and NaN if
        there are too few rows to tell.
        """
        observed = self.design.observed(child)
        x = self._columns(others)[observed]
        y = self.design.columns[:, self.design.own([child])][observed]
        room = len(y) // ROWS_PER_REGRESSOR - x.shape[1] if len(y) >= FEWEST_ROWS else -1
        if not (usable := [own[observed] for own in added if own.shape[1] <= room]):
            return np.nan
        folds = self.design.experiment[observed]
        by_fold = self.by_experiment and len(pd.unique(folds)) >= FEWEST_EXPERIMENTS
        basis = orthonormal(x)
        extras = [orthonormal(own - (own.T @ basis @ basis.T).T) for own in usable]
        if by_fold:
            errors = [_fold_errors(side_by_side([basis, e]), y, folds) for e in [x[:, :0], *extras]]
        else:
            errors = _errors(basis, extras, y)
        before, best = errors[0], 0.0
        for after in errors[1:]:
            gains = ((before - after) / np.maximum(before.mean(axis=0), RANK_TOLERANCE)).sum(axis=1)
            if gains.mean() > gains.std() / np.sqrt(len(y)):
                best = max(best, gains.mean())
        return best

    def edge_gain(self, source: int, target: int, others: Iterable[int]) -> float:
        """Return the `gain` of a line in `source`, or of a spline if that is more."""
        line = self.design.columns[:, self.design.own([source])]
        curves = [self._columns([source])] if self.design.curves[source] else []
        return self.gain(target, others, line, *curves)

    def pruned(self, dag: np.ndarray, suspect: np.ndarray, least: float) -> np.ndarray:
        """Drop each `suspect` edge whose gain is no more than `least`.

        Misfit can only imitate a link between columns that are linked in some other way, so the
        only link needs no more than a gain.
        """
        dag = dag.copy()
        for source, target in np.argwhere(dag & suspect):
            dag[source, target] = False
            gain = self.edge_gain(source, target, np.flatnonzero(dag[:, target]))
            small = gain <= least and (not gain or _linked(dag, source, target))
            dag[source, target] = not small
        return dag

    def completed(
        self, dag: np.ndarray, order: np.ndarray, known: Constraints, bic: float, least: float
    ) -> np.ndarray:
        """Add, along `order`, the edges that a search for straight effects missed.

        A new edge must gain `least` both given its ends' parents and given all their neighbours,
        since either set alone may open a path between them. An only link need just gain `bic`.
        """
        dag, rank = dag.copy(), np.argsort(order)
        promise = self._promise(dag) * (known.allowed & (rank[:, None] < rank) & ~dag)
        for source, target in sorted(np.argwhere(promise > bic), key=lambda e: -promise[*e]):
            ends = [source, target]
            parents = dag[:, ends].any(axis=1)
            # Most pairs end here, at the cost of a few covariances and not of every row.
            if max(self._fitted_gain(a, b, parents) for a, b in (ends, ends[::-1])) <= bic / 2:
                continue
            gains = (
                max(self.edge_gain(a, b, np.flatnonzero(given)) for a, b in (ends, ends[::-1]))
                for given in (parents, parents | dag[ends].any(axis=0))
            )
            dag[source, target] = all(
                gain > bic and (gain > least or not _linked(dag, source, target)) for gain in gains
            )
        return dag

    def _fitted_gain(self, source: int, target: int, given: ArrayLike) -> float:
        """Return `edge_gain` with no row held out, which flatters it."""
        others = np.flatnonzero(given).tolist()
        before, after = (
            self.design.regress(target, parents, curved=True)[1].diagonal()
            for parents in (others, [*others, source])
        )
        return float(np.sum((before - after) / np.maximum(before, RANK_TOLERANCE)))

    def _promise(self, dag: np.ndarray) -> np.ndarray:
        """Return, for each pair, the most that a spline in one explains of the other's residual."""
        design = self.design
        residuals = np.zeros((len(design.columns), design.widths.sum()), order="F")
        firsts = design.widths.cumsum() - design.widths
        for child in np.flatnonzero(~design.intervened.all(axis=0)).tolist():
            observed = design.observed(child)
            basis = orthonormal(self._columns(np.flatnonzero(dag[:, child]))[observed])
            y = design.columns[:, design.own([child])][observed]
            own = orthonormal(y - basis @ (basis.T @ y))
            residuals[observed, firsts[child] : firsts[child] + own.shape[1]] = own
        squares = (residuals.T @ design.columns) ** 2 / ((design.columns**2).sum(axis=0) + 1e-300)
        shares = np.add.reduceat(np.add.reduceat(squares, firsts), design.starts[:-1], axis=1)
        return np.maximum(shares, shares.T)

    def _columns(self, variables: Iterable[int]) -> np.ndarray:
        starts = self.design.starts
        return self.design.columns[:, [p for v in variables for p in range(*starts[v : v + 2])]]


def _errors(basis: np.ndarray, extras: list[np.ndarray], y: np.ndarray) -> list[np.ndarray]:
    """Return each row's squared error under least squares on the others: (e / (1 − h))².

    The first are those of the `orthonormal` basis alone. Each of the `extras` then extends it.
    """

    def fit(own: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return y.T @ own @ own.T, np.einsum("ij,ij->i", own, own)

    fitted, leverage = fit(basis)
    errors, leverage = (y - y.mean(axis=0)).T - fitted, leverage + 1 / len(y)
    return [
        ((errors - more) / (1 - np.minimum(leverage + h, MOST_LEVERAGE))).T ** 2
        for more, h in [(0, 0), *map(fit, extras)]
    ]


def _fold_errors(basis: np.ndarray, y: np.ndarray, folds: np.ndarray) -> np.ndarray:
    """Return each row's squared error under least squares on the other folds."""
    errors = y - y.mean(axis=0)
    products = basis.T @ errors
    for fold in np.unique(folds):
        own, targets = basis[folds == fold], errors[folds == fold]
        gram = np.eye(basis.shape[1]) - MOST_LEVERAGE * own.T @ own
        errors[folds == fold] = targets - own @ np.linalg.solve(gram, products - own.T @ targets)
    return errors**2


def _linked(dag: np.ndarray, one: int, other: int) -> bool:
    """Whether any path joins the two."""
    parts = connected_components(dag, directed=False)[1]
    return bool(parts[one] == parts[other])
