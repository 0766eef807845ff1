"""A user's question in the model's terms: what is compared, and in which rows."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import Any, Self

import networkx as nx
import numpy as np
import pandas as pd

from ..errors import InputError, check_names
from ..scm.columns import Column
from ..scm.fitting import Fit
from ..scm.percentages import as_in_table
from .defaults import Default, usual_label, usual_values
from .intervals import SCALES

# A number's one value is a subgroup of its own if this many rows have it. Otherwise `DRAWN_ROWS`
# rows with that value are drawn from the model.
FEWEST_ROWS, DRAWN_ROWS = 30, 4000


@dataclass(frozen=True)
class Contrast:
    """Two values of a treatment, compared by the mean of an outcome.

    Attributes:
        values: The two values, as a state holds them.
        label: The index of the outcome's label that counts, if it has labels.
        seed: Fixes what the model draws.
        shown: The two values, as the user writes them.
        scale: One of `SCALES`.
        reasons: Why each value was chosen, or nothing if the user gave it.
    """

    treatment: Column
    outcome: Column
    values: tuple[np.ndarray, np.ndarray]
    label: int
    seed: int
    shown: tuple[Any, Any] = (None, None)
    scale: str = "difference"
    reasons: tuple[str, ...] = ("", "")

    @classmethod
    def of(
        cls,
        fit: Fit,
        names: tuple[Hashable, Hashable],
        values: tuple[Any, Any],
        label: Any,
        scale: str,
        seed: int,
    ) -> Self:
        """Fill in a value or a label that is None, and refuse what cannot be compared."""
        if several := [name for name in names if not isinstance(name, Hashable)]:
            raise InputError(
                f"An effect has one treatment and one outcome, not {several[0]!r}. For a joint "
                "effect, join the treatments into one column of labels, or use `sample` with `do`."
            )
        treatment, outcome = (fit.schema[name] for name in names)
        check_names([scale], SCALES, "scale")
        if treatment is outcome:
            raise InputError(f"The outcome {outcome.name!r} cannot also be set or given.")
        if label is not None and not outcome.labels:
            raise InputError(f"{outcome.name!r} is a number, so it takes no label.")
        if scale == "odds" and not outcome.labels:
            raise InputError(f"{outcome.name!r} is a number, so it has no odds. Use 'ratio'.")

        def encoded(value: Any) -> np.ndarray:
            return fit.schema.settings({treatment.name: value}, "do")[treatment.position]

        usual = usual_values(treatment, fit.rows[:, treatment.position])
        control, treated = (
            u if v is None else Default(v, "") for v, u in zip(values, usual, strict=True)
        )
        if encoded(control.value) == encoded(treated.value):  # The user named the other's default.
            control = usual[1] if values[0] is None else control
            treated = usual[0] if values[1] is None else treated
        if label is not None:
            place = int(outcome.encode(pd.Series([as_in_table(outcome, label)]))[0])
        else:
            place = usual_label(outcome, fit.rows[:, outcome.position]) if outcome.labels else -1
        shown, reasons = zip(control, treated, strict=True)
        arms = encoded(control.value), encoded(treated.value)
        return cls(treatment, outcome, arms, place, seed, shown, scale, reasons)

    @property
    def null(self) -> float:
        """The value of no effect."""
        return 0.0 if self.scale == "difference" else 1.0

    @property
    def names(self) -> tuple[Hashable, Hashable]:
        return self.treatment.name, self.outcome.name

    @property
    def arms(self) -> list[float]:
        return np.concatenate(self.values).tolist()

    @property
    def of_labels(self) -> bool:
        """Whether both values are labels that rows can have."""
        return all(arm in range(len(self.treatment.labels)) for arm in self.arms)

    def between(self, dag: nx.DiGraph) -> set[Hashable]:
        """Return the variables that carry the effect, the outcome among them."""
        above = nx.ancestors(dag, self.outcome.name) | {self.outcome.name}
        return nx.descendants(dag, self.treatment.name) & above

    def response(self, state: np.ndarray) -> np.ndarray:
        """Return each row's outcome, or whether it is the label. An empty cell stays NaN."""
        y, labels = state[:, self.outcome.position], self.outcome.labels
        return np.where(np.isnan(y), y, y == self.label % len(labels)) if labels else y


@dataclass(frozen=True)
class Subgroup:
    """The rows that meet the conditions `given`.

    Attributes:
        ends: The least and greatest value at each position. NaN is no limit.
        facts: Those rows of the table, or rows like them from the model.
        shares: The share of each of these in the average.
        drawn: Whether they are from the model.
    """

    given: Mapping[Any, Any]
    ends: dict[int, tuple[float, float]]
    facts: np.ndarray
    shares: np.ndarray
    drawn: bool

    @classmethod
    def of(cls, fit: Fit, given: Mapping[Any, Any] | None, seed: int) -> Self:
        if not isinstance(given := {} if given is None else given, Mapping):
            raise InputError("Write given as a dictionary, such as {'age': (30, 40)}.")
        schema = fit.schema
        for name in (name for name, x in given.items() if isinstance(x, list) and len(x) > 1):
            raise InputError(
                f"given[{name!r}] must be one value. Write a range as a tuple: (least, most)."
            )
        ranges = {name: ends for name, ends in given.items() if isinstance(ends, tuple)}
        points = schema.settings({n: x for n, x in given.items() if n not in ranges}, "given")
        ends = {position: (value.item(), value.item()) for position, value in points.items()}
        rows, weights = fit.completed(), fit.counts()
        count = _meet(rows, ends).sum()
        numeric = any(not schema.columns[position].labels for position in points)
        if drawn := bool(points) and count < (FEWEST_ROWS if numeric else 2):
            rows = fit.sample(DRAWN_ROWS, points, {}, np.random.default_rng(seed))
            weights = np.ones(len(rows))
        for name, pair in ranges.items():
            if ((column := schema[name]).labels and not column.ordered) or len(pair) != 2:
                raise InputError(
                    f"given[{name!r}] must be one value, or (least, most) of a number."
                )
            least, most = column.encode(pd.Series([as_in_table(column, end) for end in pair]))
            ends[column.position] = least, most
        if (kept := _meet(rows, ends) & (weights > 0)).sum() < 2:
            raise InputError(f"Fewer than 2 rows meet {dict(given)}. Widen the subgroup.")
        facts = rows if kept.all() else rows[kept]
        return cls(given, ends, facts, weights[kept] / weights[kept].sum(), bool(drawn))

    def holds(self, state: np.ndarray, but: int | None = None) -> np.ndarray:
        """Return which rows meet the conditions, `but` for the one at that position."""
        return _meet(state, {j: ends for j, ends in self.ends.items() if j != but})


def _meet(state: np.ndarray, ends: Mapping[int, tuple[float, float]]) -> np.ndarray:
    kept = np.ones(len(state), bool)
    for position, (least, most) in ends.items():
        kept &= ~(state[:, position] < least) & ~(state[:, position] > most)
    return kept
