"""Quick regressions from one covariance matrix, to choose the few sets worth an estimate."""

from collections.abc import Collection, Hashable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy import stats

from ..data.encoding import Encoder
from ..data.splines import natural_spline
from ..scm.columns import Column
from .contrast import Contrast

MAX_ROWS = 10_000
# A number enters as itself, its normal score, and a natural spline of that with these knots.
KNOTS = stats.norm.ppf([0.05, 0.35, 0.65, 0.95])  # As Harrell (2015) places four.
# The usual rule for a regression is 10 rows for each term. With fewer, numbers enter as lines.
ROWS_PER_COLUMN = 10 * len(KNOTS)
# A category with more labels enters as its means of the treatment and the outcome, which gives
# the same slope as an indicator for each label (Mundlak 1978).
MAX_INDICATORS = 50
COPY = 0.999  # Two columns are one if each explains this share of the other's scores.
RIDGE = 1e-9  # So that a copied or constant term does no harm.


@dataclass(frozen=True)
class Screen:
    """Additive regressions of a contrast's outcome on its treatment and any other columns.

    Attributes:
        correlations: Of all the terms. The last is the outcome.
        terms: The terms with which each column predicts another.
        scores: The terms on which it is tested: a number's normal score, or its indicators.
        freedom: The degrees of freedom behind those.
        step: How the treatment's terms differ between its two values.
    """

    treatment: Hashable
    rows: int
    correlations: np.ndarray
    terms: dict[Hashable, np.ndarray]
    scores: dict[Hashable, np.ndarray]
    freedom: dict[Hashable, int]
    step: np.ndarray

    @classmethod
    def of(cls, rows: np.ndarray, columns: list[Column], contrast: Contrast, curved: bool) -> Self:
        treatment, outcome = contrast.treatment, contrast.outcome
        rows = rows[np.random.default_rng(contrast.seed).permutation(len(rows))[:MAX_ROWS]]
        curved = curved and len(rows) >= ROWS_PER_COLUMN * len(columns)
        x, y = rows[:, treatment.position], rows[:, outcome.position]
        arms = np.concatenate(contrast.values)
        y = 1.0 * (y == contrast.label % len(outcome.labels)) if outcome.labels else y
        # The two arms follow the rows, so that they are encoded in the same way.
        rows = np.vstack([rows, rows[:2]])
        rows[-2:, treatment.position] = arms
        ends = np.column_stack([x[:, None] == arms if treatment.labels else x, y])
        blocks, terms, scores, start = [], {}, {}, 0
        for column in columns:
            values = rows[:, column.position]
            if column is treatment and len(column.labels) > 2:
                block = 1.0 * (values[:, None] == arms)
            else:
                block = _terms(column, values, ends)
            own = start + np.arange(block.shape[1])
            scores[column.name] = own if column.labels else own[:1]
            terms[column.name] = own if column.labels or curved else own[1:2]
            blocks.append(block)
            start += len(own)
        design = np.hstack(blocks)
        data = np.column_stack([design[:-2], y])
        data -= data.mean(axis=0)
        scale = np.where((deviations := data.std(axis=0)) > 0, deviations, np.inf)
        data /= scale
        step = ((design[-1] - design[-2]) / scale[:-1])[terms[treatment.name]]
        correlations = data.T @ data / len(data) + RIDGE * np.eye(len(scale))
        freedom = {column.name: max(1, len(column.labels) - 1) for column in columns}
        freedom[treatment.name] = len(scores[treatment.name])
        return cls(treatment.name, len(data), correlations, terms, scores, freedom, step)

    def effect(self, covariates: Collection[Hashable]) -> float:
        """Return the effect, adjusted for `covariates`, in deviations of the outcome."""
        used = [*self.terms[self.treatment], *self._terms(covariates)]
        slopes = np.linalg.solve(self.correlations[np.ix_(used, used)], self.correlations[used, -1])
        return float(self.step @ slopes[: len(self.step)])

    def given(self, always: Collection[Hashable]) -> Self:
        """Return a screen in which every regression adjusts for `always`, at no further cost."""
        everything = np.arange(len(self.correlations))
        return replace(self, correlations=self._partial(everything, always))

    def p_value(self, one: Hashable, other: Hashable, given: Collection[Hashable]) -> float:
        """Test that two columns are independent, `given` others."""
        spare = max(0, self.rows - len(self._terms(given)) - 1)
        freedom = self.freedom[one] * self.freedom[other]
        return float(stats.chi2.sf(spare * self._pillai(one, other, given), freedom))

    def copies(self, name: Hashable) -> list[Hashable]:
        """Return the other columns that are this one, in other units or under other labels."""
        return [
            other
            for other, freedom in self.freedom.items()
            if other != name and freedom == self.freedom[name]
            if self._pillai(name, other, ()) >= COPY * freedom
        ]

    def _pillai(self, one: Hashable, other: Hashable, given: Collection[Hashable]) -> float:
        """Return Pillai's trace: the sum of the squared partial canonical correlations."""
        first, second = self.scores[one], self.scores[other]
        partial, cut = self._partial(np.append(first, second), given), len(first)
        forth = np.linalg.solve(partial[:cut, :cut], partial[:cut, cut:])
        back = np.linalg.solve(partial[cut:, cut:], partial[cut:, :cut])
        return float(np.trace(forth @ back))

    def _terms(self, names: Collection[Hashable]) -> list[int]:
        return [term for name, own in self.terms.items() if name in names for term in own]

    def _partial(self, kept: np.ndarray, given: Collection[Hashable]) -> np.ndarray:
        """Return the covariances of the `kept` terms, once `given` is regressed out."""
        whole, held = self.correlations, np.array(self._terms(given), dtype=int)
        cross = whole[np.ix_(held, kept)]
        explained = cross.T @ np.linalg.solve(whole[np.ix_(held, held)], cross)
        return whole[np.ix_(kept, kept)] - explained + RIDGE * np.eye(len(kept))


def _terms(column: Column, values: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """Encode a column. `ends` holds the treatment and the outcome in its first rows."""
    if len(column.labels) > MAX_INDICATORS:
        codes = values[: len(ends)].astype(int)
        sums = np.column_stack([np.bincount(codes, end, len(column.labels)) for end in ends.T])
        counts = np.bincount(codes, minlength=len(column.labels)).clip(1)
        return (sums / counts[:, None])[values.astype(int)]
    if column.labels:
        return Encoder(len(column.labels))(values)
    score = stats.norm.ppf(stats.rankdata(values) / (len(values) + 1))
    return np.column_stack([score, values, natural_spline(score, KNOTS)])
