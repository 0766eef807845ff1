"""Dates, and categories with many labels: the setting in which the other columns were measured.

They have too many inputs for the search. So what they explain is taken out of the other columns
first, and their own edges are tested afterwards.
"""

from collections.abc import Hashable

import networkx as nx
import numpy as np
import pandas as pd
from scipy import stats

from ..data.dates import cycles
from ..data.encoding import Encoder
from ..data.splines import FIVE_KNOTS, natural_spline
from ..data.variables import Variables
from ..graphs.graph import KNOWLEDGE
from ..graphs.knowledge import Constraints
from ..regression.label_effects import within
from ..regression.ridge import residuals
from .independence import SIGNIFICANCE

# The search scores each label as a column, up to this many.
MOST_LABELS = 50
CONTEXT = "context"


class Context:
    """Such columns of a table.

    Attributes:
        variables: The other columns, which the search reads.
    """

    def __init__(
        self,
        variables: Variables,
        table: pd.DataFrame,
        known: Constraints,
        intervened: pd.DataFrame,
    ) -> None:
        many = [name for name, labels in variables.levels.items() if len(labels) > MOST_LABELS]
        self._numbers = numbers = variables.numbers(table)
        self._codes = {name: pd.factorize(numbers[name], use_na_sentinel=False)[0] for name in many}
        self._inputs = {name: _calendar(numbers[name].to_numpy()) for name in variables.dates}
        self._names, self._intervened = [*many, *variables.dates], intervened
        self._known, self._place = known, table.columns.get_loc
        # What has one value for each label, as a country's continent has, can show no other edge.
        self._effects = [name for name in variables.used if name not in self._names]
        fixed = [numbers.groupby(codes).nunique().max() == 1 for codes in self._codes.values()]
        self.variables = variables.only([n for n in self._effects if not any(f[n] for f in fixed)])

    def numbers(self) -> pd.DataFrame:
        """Return the `variables`, with what the context explains taken out of each quantity."""
        numbers = self._numbers[self.variables.used]
        for name in (name for name in numbers if name not in self.variables.levels):
            if (causes := self._causes(name, [])) and numbers[name].nunique() > 2:
                rows = self._rows(name, [])
                y = numbers[name].to_numpy()[rows, None]
                left = self._residuals(y, y[:, :0], rows, causes)[0][:, 0]
                # A column that the context fixes would be left as rounding, which has no edges.
                if left.std() > 1e-5 * y.std():
                    numbers.loc[rows, name] = left + y.mean()
        return numbers

    def add_edges(self, dag: nx.DiGraph) -> None:
        """Join the context to each column that depends on it, given that column's parents."""
        for name in self._effects:
            for cause in self._causes(name, list(dag.pred[name])):
                backwards = self._known.allowed[self._place(name), self._place(cause)]
                why = CONTEXT if backwards else KNOWLEDGE
                dag.add_edge(cause, name, weight=np.nan, directed=True, why=why)
        nodes = list(dag)
        for source, target in ((nodes[i], nodes[j]) for i, j in np.argwhere(self._known.required)):
            if not {source, target} <= {*self.variables.used}:
                dag.add_edge(source, target, weight=np.nan, directed=True, why=KNOWLEDGE)

    def _causes(self, name: Hashable, given: list[Hashable]) -> list[Hashable]:
        """Drop each column of the context in turn, unless an F test keeps it."""
        kept = [c for c in self._names if self._known.allowed[self._place(c), self._place(name)]]
        kept = [c for c in kept if not self._known.required[:, self._place(c)].any()]
        if not kept or not (rows := self._rows(name, given)).any():
            return []
        y, *blocks = (self._encoded(column)[rows] for column in [name, *given])
        x = np.hstack([y[:, :0], *blocks])
        for cause in kept[::-1]:
            (after, spent), (before, fewer) = (
                self._residuals(y, x, rows, names)
                for names in (kept, [c for c in kept if c != cause])
            )
            added, spare = spent - fewer, len(y) - spent
            left, gained = np.square(after).sum(axis=0), np.square(before - after).sum(axis=0)
            critical = stats.f.isf(SIGNIFICANCE / y.shape[1], added, spare)
            if not (gained * spare > critical * added * (left + 1e-9 * len(y))).any():
                kept.remove(cause)
        return kept

    def _rows(self, name: Hashable, given: list[Hashable]) -> np.ndarray:
        return (
            self._numbers[[name, *given]].notna().all(axis=1) & ~self._intervened[name]
        ).to_numpy()

    def _encoded(self, name: Hashable) -> np.ndarray:
        values = self._numbers[name].to_numpy()
        return Encoder(len(self.variables.levels.get(name, ()))).standardised(values)(values)

    def _residuals(
        self, y: np.ndarray, given: np.ndarray, rows: np.ndarray, names: list[Hashable]
    ) -> tuple[np.ndarray, int]:
        """Also return the degrees of freedom that the regression spends."""
        codes = [self._codes[name][rows] for name in names if name in self._codes]
        x = np.hstack(
            [given, *(self._inputs[name][rows] for name in names if name in self._inputs)]
        )
        left = within(np.hstack([y, x]), codes or [np.zeros(len(y), int)])
        y, x = np.split(left, [y.shape[1]], axis=1)
        x = x[:, x.std(axis=0) > 1e-5]
        spent = 1 + x.shape[1] + sum(len(pd.unique(own)) - 1 for own in codes)
        return residuals(x, y, np.ones(len(y))), spent


def _calendar(days: np.ndarray) -> np.ndarray:
    """A row with no date has the mean of each input."""
    trend = Encoder().standardised(days)(days)
    knots = np.unique(np.nanquantile(trend, FIVE_KNOTS))
    curve = [natural_spline(np.nan_to_num(trend[:, 0]), knots.tolist())] if len(knots) > 2 else []
    return np.nan_to_num(np.hstack([trend, *curve, *(c.waves(days) for c in cycles(days))]))
