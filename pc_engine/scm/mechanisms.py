"""The function that leads from a variable's parents to its prediction η."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from itertools import takewhile
from typing import Self

import numpy as np

from ..data.encoding import side_by_side
from ..regression.boosting import Trees
from ..regression.terms import Term
from .columns import Column

FORMS = ("linear", "polynomial", "spline", "mlp", "trees")
# Rows that go through at once, so that memory follows the table and not the features.
CHUNK = 2**14
# How curved η is in a parent is measured at this many points of its range, on this many rows.
CURVE_POINTS, CURVE_ROWS = 9, 200
# Keeps exp η finite.
LARGEST_LOG = 100


@dataclass(frozen=True, eq=False)
class Mechanism:
    r"""η = φ(parents) W + trees + intercepts. φ is 1, the inputs, the `terms`, and hidden units.

    Attributes:
        parents: The variable's causes.
        weights: W, (features, the kind's width).
        terms: Its curves and interactions.
        layers: Each hidden layer's weights, with its constants in the last row.
        activation: That of the hidden units.
        trees: None, or boosted trees for each column of η.
        trees_freedom: The degrees of freedom that the trees have spent.
        intercepts: For each parent with `many` labels, a table, (labels, width).
        line: The slopes of a plain regression, (inputs, width). Outside the data η follows them,
            since all the rows fix them, and only the last few fix a curve's own last slope.
        reaches: For each parent, over what distance past the data the curve turns into that line.
        line_in_mean: Whether η is the logarithm of a mean, and the line is one in that mean.
    """

    parents: list[Column]
    weights: np.ndarray = field(default_factory=lambda: np.empty((0, 0)))
    terms: list[Term] = field(default_factory=list)
    layers: list[np.ndarray] = field(default_factory=list)
    activation: str = "tanh"
    trees: list[Trees] = field(default_factory=list)
    trees_freedom: float = 0.0
    intercepts: list[np.ndarray] = field(default_factory=list)
    line: np.ndarray | None = None
    reaches: list[float] = field(default_factory=list)
    line_in_mean: bool = False

    @property
    def form(self) -> str:
        if self.trees or self.layers:
            return "trees" if self.trees else "mlp"
        if any(term.is_spline for term in self.terms):
            return "spline"
        return "polynomial" if self.terms else "linear"

    @property
    def encoded(self) -> list[Column]:
        """The parents that give inputs."""
        return [parent for parent in self.parents if not parent.many]

    @property
    def grouping(self) -> list[Column]:
        """The parents that give `intercepts`."""
        return [parent for parent in self.parents if parent.many]

    @property
    def constant(self) -> float:
        """The part of η that counts as the noise's mean: the intercept in the table's units."""
        origin = np.zeros((1, 1 + max((p.position for p in self.parents), default=0)))
        line = Mechanism(self.parents).features(origin)[0]
        return float(line @ self.weights[: len(line), 0])

    def slope(self, parent: Column) -> np.ndarray | None:
        """Return the rise in η for each unit of that parent, if η is a line in it."""
        if self.form != "linear" or self.line is not None or parent.width > 1:
            return None
        before = takewhile(lambda other: other.position != parent.position, self.encoded)
        return self.weights[1 + sum(other.width for other in before)] / parent.encoder.scale

    def inputs(self, state: np.ndarray) -> np.ndarray:
        """Return the encoded parents side by side, (rows, inputs)."""
        return side_by_side([state[:, :0], *(parent.inputs(state) for parent in self.encoded)])

    def features(self, state: np.ndarray, undrawn: np.ndarray | None = None) -> np.ndarray:
        """Cycles go on past the data, so they read the state as it was, if that is `undrawn`."""
        inputs = [parent.inputs(state) for parent in self.encoded]
        actual = inputs if undrawn is None else [parent.inputs(undrawn) for parent in self.encoded]
        terms = (term.features(actual if term.cycle else inputs) for term in self.terms)
        blocks = [np.ones((len(state), 1)), *inputs, *terms]
        if self.layers:
            hidden = side_by_side(inputs)
            for layer in self.layers:
                hidden = ACTIVATIONS[self.activation](hidden @ layer[:-1] + layer[-1])
            blocks.append(hidden)
        return side_by_side(blocks)

    def boosted(self, state: np.ndarray) -> np.ndarray | float:
        """Return the trees' part of η."""
        if not self.trees:
            return 0.0
        inputs = self.inputs(state)
        return np.column_stack([trees(inputs) for trees in self.trees])

    def __call__(self, state: np.ndarray) -> np.ndarray:
        parts = [self._predicted(state[rows]) for rows in chunks(state)]
        return parts[0] if len(parts) == 1 else np.vstack(parts)

    def ending_in(self, line: np.ndarray, state: np.ndarray) -> Self:
        """Return it with this `line`. A slight curve gives way at once, and a strong one late.

        A parent's reach is its range, times the share of its mean effect that no line follows.
        """
        rows, reaches = state[:: -(-len(state) // CURVE_ROWS)], []
        for parent in self.parents:
            if parent.labels or parent.low == parent.high:
                reaches.append(0.0)
                continue
            grid, points = np.tile(rows, (CURVE_POINTS, 1)), np.linspace(0, 1, CURVE_POINTS)
            span = parent.high - parent.low
            grid[:, parent.position] = np.repeat(parent.low + span * points, len(rows))
            curve = self(grid).reshape(CURVE_POINTS, len(rows), -1).mean(axis=1)
            bend = curve - np.vander(points, 2) @ np.polyfit(points, curve, 1)
            share = bend.var(axis=0).sum() / (curve.var(axis=0).sum() + 1e-300)
            reaches.append(float(span * np.sqrt(share.clip(1e-6, 1))))
        return replace(self, line=line, reaches=reaches)

    def _predicted(self, state: np.ndarray) -> np.ndarray:
        near = state if self.line is None else self._drawn_in(state)
        eta = self.features(near, None if near is state else state) @ self.weights + self.boosted(
            near
        )
        for parent, table in zip(self.grouping, self.intercepts, strict=True):
            eta += table[state[:, parent.position].astype(int)]
        if near is state:
            return eta
        rise = (self.inputs(state) - self.inputs(near)) @ self.line
        if not self.line_in_mean:
            return eta + rise
        share = rise * np.exp(-eta.clip(-LARGEST_LOG, LARGEST_LOG))
        return eta + np.where(share > 0, np.log1p(np.abs(share)), share)  # A fall stays above 0.

    def _drawn_in(self, state: np.ndarray) -> np.ndarray:
        """Bring numbers that lie outside the data smoothly to within their reach of them."""
        near = state
        for parent, reach in zip(self.parents, self.reaches, strict=True):
            x = state[:, parent.position]
            if reach and (x.min() < parent.low or x.max() > parent.high):
                inside = x.clip(parent.low, parent.high)
                near = part(state, slice(None), self.parents) if near is state else near
                near[:, parent.position] = inside + reach * np.tanh((x - inside) / reach)
        return near


def part(state: np.ndarray, rows: np.ndarray | slice, columns: Iterable[Column]) -> np.ndarray:
    """Return `state[rows]`, with only these `columns` filled in. So its width costs nothing."""
    own = np.empty((len(state[:, 0][rows]), state.shape[1]), order="F")
    for column in columns:
        own[:, column.position] = state[:, column.position][rows]
    return own


def chunks(state: np.ndarray) -> list[slice]:
    return [slice(start, start + CHUNK) for start in range(0, len(state), CHUNK)]


def _elu(x: np.ndarray) -> np.ndarray:
    return np.maximum(x, np.expm1(np.minimum(x, 0)))


ACTIVATIONS: dict[str, Callable[[np.ndarray], np.ndarray]] = {"tanh": np.tanh, "elu": _elu}
