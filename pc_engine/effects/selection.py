"""The rows and columns that one estimate reads, and how its rows depend on each other."""

from collections.abc import Collection, Hashable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations

import numpy as np
import pandas as pd

from ..data.shuffling import shuffled
from ..data.units import is_nested, is_period, pairs
from ..errors import InputError
from ..graphs.identification import INSTRUMENT, Strategy
from ..scm.columns import Column
from ..scm.fitting import Fit
from . import dependence, missing
from .contrast import Contrast, Subgroup
from .encoding import Encoding
from .influence import Estimate
from .sample import Sample, TooFewRows

# Draws of the empty cells that are used, unless fewer than this share of the rows has any.
DRAWS, FEW_EMPTY = 5, 0.01
# A category's labels become inputs if they are few, or if there are rows enough to learn each
# one's propensity. Otherwise they get fixed effects.
FEW_LABELS, MOST_LABELS, ROWS_PER_LABEL, MOST_CELLS = 10, 200, 25, 100_000_000
# A number is a panel's period only if this many rows share each of its values.
ROWS_PER_PERIOD = 3


@dataclass(frozen=True, eq=False)
class Selection:
    """What a `strategy` reads, for a `contrast` in a `subgroup` of the `usable` rows.

    Attributes:
        additive: Covariates that get fixed effects, however few labels they have.
    """

    fit: Fit
    contrast: Contrast
    subgroup: Subgroup
    usable: np.ndarray
    mechanism: str
    strategy: Strategy
    additive: Collection[Column] = ()

    def samples(self, complete: bool = True, two_arms: bool = False) -> Iterator[Sample]:
        """Yield one sample for each draw of the empty cells.

        Arguments:
            complete: Whether to leave out the rows that lack the outcome.
            two_arms: Whether to keep only the rows of two labels that are compared, as 0 and 1.
        """
        fit, contrast, rows = self.fit, self.contrast, self.rows(complete)
        if coded := contrast.of_labels and (two_arms or bool(self.groupings)):
            rows = rows & np.isin(fit.completed()[:, contrast.treatment.position], contrast.arms)
        if self.groupings:
            rows = rows & self.subgroup.holds(fit.completed(), but=contrast.treatment.position)
        if not rows.any():
            raise TooFewRows("No row of the subgroup has both the treatment and the outcome.")
        empty = np.isnan(fit.rows[:, [c.position for c in self._read]]).any(axis=1) & rows
        if not self.ends_drawn:
            empty &= self.rows(complete=True)
        order = self._shuffled(np.flatnonzero(rows))
        for draw in range(
            min(len(fit.draws), DRAWS) if empty.sum() > FEW_EMPTY * rows.sum() else 1
        ):
            sample = self._sample(order, fit.completed(draw)[order])
            yield (
                replace(sample, t=(sample.t == contrast.arms[1]) * 1.0, arms=[0.0, 1.0])
                if coded
                else sample
            )

    def summed(self, estimate: Estimate, sample: Sample) -> Estimate:
        """Return it with an influence whose parts are independent."""
        if sample.clusters is None:
            return dependence.in_series(estimate, self._orders(sample))
        crossing = [
            _renumbered(codes[sample.rows]) for codes in list(self.identifiers.values())[1:]
        ]
        return dependence.by_cluster(estimate, sample.clusters, crossing)

    def rows(self, complete: bool, known: bool = True) -> np.ndarray:
        """Return the rows that count: if `known` with a treatment, if `complete` an outcome too."""
        rows, ends = self.usable & (self.fit.counts() > 0), self.contrast
        for column, needed in (ends.treatment, known), (ends.outcome, complete):
            if needed and not self.ends_drawn:
                rows = rows & ~np.isnan(self.fit.rows[:, column.position])
        return rows

    def encoding(self, state: np.ndarray) -> Encoding:
        """Return that of the covariates."""
        return Encoding.of([c for c in self._covariates if c not in self.groupings], state)

    @cached_property
    def ends_drawn(self) -> bool:
        """Whether leaving out the rows that lack the treatment or the outcome would be biased."""
        return missing.is_selective(self.fit, self._read[:2], self._covariates)

    @cached_property
    def identifiers(self) -> dict[Hashable, np.ndarray]:
        """The repeated identifiers that stand in for `cluster`. None lies within another."""
        kept: dict[Hashable, np.ndarray] = {}
        compared = [column.name for column in self._read[:2] if column.labels]
        state, causes = self.fit.completed(), [self.contrast.treatment, *self._covariates]
        found = {c.name: _renumbered(state[:, c.position]) for c in causes if c.groups}
        ranked = sorted({**self.fit.identifiers, **found}.items(), key=lambda item: item[1].max())
        for name, codes in ranked if self.fit.clusters is None else ():
            if name not in compared and not any(is_nested(codes, own) for own in kept.values()):
                kept[name] = codes
        return kept

    @cached_property
    def groupings(self) -> list[Column]:
        """The covariates that get fixed effects: units, the most numerous first, then periods."""
        rows, given, cells = self.rows(complete=True), self._given_clusters, 0
        t = self._codes(self.contrast.treatment)
        chosen = [
            *self.additive,
            *(c for c in self._covariates if c.groups and not is_nested(self._codes(c), t)),
        ]
        for column in sorted(self._covariates, key=lambda column: len(column.labels)):
            if (count := len(column.labels)) > 2 and column not in chosen:
                cells += count * rows.sum()
                thin = rows.sum() < ROWS_PER_LABEL * count or cells > MOST_CELLS
                # A fold holds out whole clusters, so it never sees a label that lies in one.
                nested = given is not None and is_nested(self._codes(column), given[rows])
                if nested or count > MOST_LABELS or (count > FEW_LABELS and thin):
                    chosen.append(column)
        chosen.sort(key=lambda column: (_is_time(column), -len(column.labels)))
        others = [column for column in self._covariates if column not in chosen] if chosen else []
        return chosen + [column for column in others if self._is_period(column, chosen[0])]

    def labels_that_fix_treatment(self) -> list[Column]:
        """Return two covariates whose labels together decide most rows' treatment, if any do."""
        t = self._codes(self.contrast.treatment)
        few = [c for c in self._covariates if c.labels or _is_time(c)]
        for pair in combinations(few, 2):
            cells = pd.Series(t).groupby([*map(self._codes, pair)]).transform("nunique")
            if (cells == 1).mean() > 0.5 and any(column.labels for column in pair):
                return list(pair)
        return []

    @cached_property
    def cluster_column(self) -> Column | None:
        """With no other clusters, the rows that share a fixed effect are one."""
        many = (c for c in self.groupings if self._codes(c).max() > 1)
        return next(many, None) if self._given_clusters is None else None

    @property
    def _given_clusters(self) -> np.ndarray | None:
        return next(iter(self.identifiers.values()), self.fit.clusters)

    @cached_property
    def _covariates(self) -> list[Column]:
        return [c for c in self.fit.schema.columns if c.name in self.strategy.covariates]

    @cached_property
    def _through(self) -> list[Column]:
        return [c for c in self.fit.schema.columns if c.name in self.strategy.through]

    @property
    def _read(self) -> list[Column]:
        return [self.contrast.treatment, self.contrast.outcome, *self._covariates, *self._through]

    def _codes(self, column: Column) -> np.ndarray:
        return _renumbered(self.fit.completed()[self.rows(complete=True), column.position])

    def _is_period(self, column: Column, unit: Column) -> bool:
        """Whether units share its values, and its name says so or no unit has one of them twice."""
        codes = self._codes(column)
        shared = ROWS_PER_PERIOD * codes.max() < len(codes)
        return shared and (_is_time(column) or pairs(self._codes(unit), codes) == len(codes))

    def _shuffled(self, rows: np.ndarray) -> np.ndarray:
        state, clusters = self.fit.rows[rows], self._given_clusters
        numbers = [state[:, c.position] for c in self._read if not c.labels]
        labels = [state[:, c.position] for c in self._read if c.labels]
        labels += [] if clusters is None else [clusters[rows]]
        return rows[shuffled([*numbers, self.fit.counts()[rows]], labels)]

    def _sample(self, rows: np.ndarray, state: np.ndarray) -> Sample:
        """The treatment and the outcome are drawn only if they must be: draws repeat the model."""
        contrast, clusters = self.contrast, self._given_clusters
        ends = state if self.ends_drawn or not self.fit.draws.size else self.fit.rows[rows]
        t, y = ends[:, contrast.treatment.position].copy(), contrast.response(ends).copy()
        eligible = self.subgroup.holds(state, but=contrast.treatment.position)
        if not (chosen := self.subgroup.holds(state)).any():
            raise TooFewRows("No row of the subgroup has both the treatment and the outcome.")
        for name, values in zip(contrast.names, (t, y[eligible]), strict=True):
            if not (values < np.nanmax(values, initial=-np.inf)).any():
                raise InputError(
                    f"{name!r} does not vary in the rows in question that have both "
                    f"{contrast.names[0]!r} and {contrast.names[1]!r}, so the data say nothing of "
                    "this effect."
                )
        if not np.ptp(t[eligible]):
            raise TooFewRows("The treatment does not vary in these rows.")
        if self.strategy.method != INSTRUMENT and any(column.many for column in self._through):
            raise InputError("A mediator has too many labels. Merge some of them.")
        if self.cluster_column:
            clusters = self.fit.completed()[:, self.cluster_column.position]
        codes = None if clusters is None else _renumbered(clusters[rows])
        return Sample(
            rows=rows,
            t=t,
            y=y,
            arms=contrast.arms,
            x=self.encoding(state)(state),
            through=Encoding.of(self._through, state)(state),
            groupings=[_renumbered(state[:, column.position]) for column in self.groupings],
            weights=self.fit.counts()[rows],
            clusters=codes,
            eligible=eligible,
            chosen=chosen,
            binary=bool(contrast.outcome.labels),
            mechanism=self.mechanism,
        )

    def _orders(self, sample: Sample) -> dict[Hashable, np.ndarray]:
        """Return the orders in which the rows may have happened: each date's, and the table's."""
        state, columns = self.fit.completed(), self.fit.schema.columns
        orders = {
            column.name: np.argsort(state[sample.rows, column.position], kind="stable")
            for column in columns
            if column.is_date
        }
        return (
            orders
            if is_sorted(state, columns, self.contrast.outcome)
            else orders | {None: np.argsort(sample.rows)}
        )


def is_sorted(state: np.ndarray, columns: list[Column], outcome: Column) -> bool:
    """Whether a number that is no time, or the outcome within groups, put the rows in order."""
    steps = np.diff(state[:10_000], axis=0)
    for column in (column for column in columns if column.is_number and not _is_time(column)):
        own = steps[:, column.position]
        if (
            (own.min() >= 0 or own.max() <= 0)
            and np.count_nonzero(own) > len(own) / 2
            and not column.whole
        ):
            return True
    same = np.delete(steps == 0, outcome.position, axis=1)
    for grouped in np.ones(len(steps), bool), same.all(axis=1), *same.T:
        own = steps[grouped, outcome.position]
        if grouped.mean() > 0.5 and (own.min() >= 0 or own.max() <= 0):
            return True
    return False


def _is_time(column: Column) -> bool:
    return column.is_date or is_period(column.name)


def _renumbered(codes: np.ndarray) -> np.ndarray:
    """Number the labels as they first appear, which their spelling does not decide."""
    return pd.factorize(codes)[0]
