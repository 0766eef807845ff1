"""A number of any shape, for the ties between variables with no cause."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import ClassVar, Self

import numpy as np
from scipy import special

from ...data.disclosure import SHARED, coarse_knots, shared
from ..columns import BOUND_SHARE, Column
from .bounded import HALF_WIDTH
from .ordinal import Ordinal

MOST_BINS, ROWS_PER_BIN = 24, 10
# The tilts that a bin may have, and the mean place in the bin under each. None is 0.
TILTS = np.sinh(np.linspace(-7, 7, 400))
PLACES = -1 / np.expm1(-TILTS) - 1 / TILTS


@dataclass(frozen=True, eq=False)
class Binned(Ordinal):
    r"""An ordered probit picks a bin, and x has the density ∝ exp(λt) at the place t within it.

    The bins hold about equally many rows, and a value on which rows pile up has its own. So draws
    keep the column's shape and mean, which a chain of simpler kinds would lose step by step.

    Attributes:
        edges: Those of the bins, (bins + 1,).
        tilts: Each bin's λ, which gives it the mean of its rows.
        piles: The values that have a narrow bin of their own.
    """

    name: ClassVar[str] = "binned"

    edges: np.ndarray = field(default_factory=lambda: np.empty(0))
    tilts: np.ndarray = field(default_factory=lambda: np.empty(0))
    piles: np.ndarray = field(default_factory=lambda: np.empty(0))

    @classmethod
    def allows(cls, column: Column) -> bool:
        return not column.labels and not column.grid and column.low < column.high

    @classmethod
    def of(cls, column: Column, parents: Sequence[Column], state: np.ndarray) -> Self:
        distinct, counts = np.unique(x := state[:, column.position], return_counts=True)
        piles = distinct[shared(distinct, counts) & (counts >= BOUND_SHARE * len(x))]
        edges = _edges(column, x, piles)
        bins = edges[1:-1].searchsorted(x)
        sizes = np.bincount(bins, minlength=len(edges) - 1)
        sums = np.bincount(bins, (x - edges[bins]) / np.diff(edges)[bins], len(sizes))
        places = np.where(sizes < SHARED, 0.5, sums / sizes.clip(1))
        tilts = np.interp(places, PLACES, TILTS)
        return cls(column, np.zeros(len(sizes) - 1), edges, tilts, piles)

    @property
    def values(self) -> np.ndarray:
        """Each bin's mean."""
        return self.edges[:-1] + np.diff(self.edges) * np.interp(self.tilts, TILTS, PLACES)

    def energy(self, x: np.ndarray, eta: np.ndarray) -> np.ndarray:
        tilts, widths, place = self._within(x)
        density = tilts * place - np.log(special.exprel(tilts) * widths)
        return super().energy(x, eta) - density

    def noise(self, rows: int, rng: np.random.Generator) -> np.ndarray:
        """The second column is the rank within the bin."""
        return np.column_stack([super().noise(rows, rng), rng.random(rows)])

    def abduce(self, x: np.ndarray, eta: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        tilts, _, place = self._within(x)
        rank = place * special.exprel(tilts * place) / special.exprel(tilts)
        return np.column_stack([super().abduce(x, eta, rng), rank])

    def value(self, eta: np.ndarray, noise: np.ndarray) -> np.ndarray:
        bins = self.cuts.searchsorted(eta[:, 0] + noise[:, 0])
        tilts, widths = self.tilts[bins], np.diff(self.edges)[bins]
        tilted = np.log1p(noise[:, 1] * np.expm1(tilts))
        place = np.divide(tilted, tilts, out=noise[:, 1].copy(), where=tilts != 0)
        x = self.edges[bins] + widths * place
        for pile, own in zip(self.piles, self._places(self.piles), strict=True):
            x[bins == own] = pile
        return self.column.nearest(x)

    def spread(self, eta: np.ndarray) -> np.ndarray | None:
        return np.full(len(eta), np.median(np.diff(self.edges)) * len(self.tilts) / 4)

    def _within(self, x: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return the tilt and the width of each value's bin, and its place there."""
        widths = np.diff(self.edges)[bins := self._places(x)]
        return self.tilts[bins], widths, ((x - self.edges[bins]) / widths).clip(0, 1)

    def _places(self, x: np.ndarray) -> np.ndarray:
        return self.edges[1:-1].searchsorted(x)


def _edges(column: Column, x: np.ndarray, piles: np.ndarray) -> np.ndarray:
    rest = x[~np.isin(x, piles)]
    bins = np.clip(len(rest) // ROWS_PER_BIN, 3, MOST_BINS)
    inner = np.unique(np.quantile(rest, np.arange(1, bins) / bins)) if len(rest) else rest
    if len(inner) > 1:
        inner = column.centre + column.scale * coarse_knots((inner - column.centre) / column.scale)
    inner = inner[(column.low < inner) & (inner < column.high)]
    inner = np.floor(inner) + 0.5 if column.whole else inner
    half = 0.5 if column.whole else HALF_WIDTH * column.scale
    ends = column.low - half, column.high + half
    return np.unique(np.r_[ends, inner, piles - half, piles + half])
