"""Rows that are compared within the labels of a category, as in a panel."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from ..data.splines import FIVE_KNOTS, natural_spline
from ..errors import InputError
from ..regression import stacking
from ..regression.label_effects import within
from ..regression.ridge import residuals
from .influence import Estimate
from .partially_linear import PartiallyLinear

# A label whose treatment varies less than this share of the usual counts for less than its rows.
LEAST_SPREAD = 0.2


@dataclass(frozen=True, eq=False)
class FixedEffects(PartiallyLinear):
    """y = β t + g(x) + an effect for each label of each grouping + noise, by least squares.

    Left to itself, that counts a label by how much its treatment varies. So rows are weighted by
    the inverse, and β is the average effect (Gibbons, Suárez Serrato and Urbancic 2019). g has the
    curves that either the treatment or the outcome needs (Belloni, Chernozhukov and Hansen 2014).
    The response is a line, unless the user named a curved mechanism.
    """

    def residual(self, values: np.ndarray, binary: bool = False) -> np.ndarray:
        return self._partialled(values[:, None], self.sample.weights)[:, 0]

    def means(self) -> Estimate:
        sample = self.sample
        if not sample.linear and self._is_staggered():
            raise InputError(
                "Units take up the treatment at different times, and keep it. Fixed effects then "
                "compare the newly treated with those treated before, which misleads if the effect "
                "grows. Keep the units that start together and those that never do, or use a tool "
                "for staggered adoption. If the effect is constant, pass mechanism='linear'."
            )
        means = super().means()
        return self._by_placebos(means) if self.varies.sum() < 2 else means

    def terms(self, doses: np.ndarray) -> np.ndarray:
        t = self.sample.t
        columns = [line := (doses[:, None] - t.mean()) / t.std()]
        if self.sample.mechanism not in ("auto", "linear") and len(self._knots) > 2:
            columns.append(natural_spline(doses, self._knots))
        return np.hstack(columns if self.mediators is None else [*columns, line * self.mediators.x])

    @cached_property
    def residual_terms(self) -> np.ndarray:
        return self._partialled(self.terms(self.sample.t), self.weights)

    def predicted(self, doses: np.ndarray) -> np.ndarray:
        return self._expected_outcome

    @cached_property
    def varies(self) -> np.ndarray:
        """For each label of the first grouping, whether its rows differ in their treatment."""
        return pd.Series(self.sample.t).groupby(self.sample.groupings[0]).nunique().to_numpy() > 1

    @cached_property
    def weights(self) -> np.ndarray:
        sample, codes, left = self.sample, self.sample.groupings[0], self.residual_treatment
        if sample.linear:
            return sample.weights
        rows, chosen = (
            np.bincount(codes, x) for x in (sample.weights, sample.weights * sample.chosen)
        )
        spreads = np.bincount(codes, sample.weights * left**2) / rows
        usual = np.average(spreads[self.varies], weights=rows[self.varies])
        counts = (chosen / rows + 1e-9) / np.maximum(spreads / usual, LEAST_SPREAD)
        return sample.weights * np.where(self.varies, counts, counts[self.varies].mean())[codes]

    @cached_property
    def leverages(self) -> np.ndarray:
        """The first grouping's effects take nothing from the sum of a cluster that holds them."""
        sample, (first, *others) = self.sample, self.sample.groupings
        if sample.clusters is not None:
            return np.zeros(len(first))
        rest = self._features.shape[1] + sum(codes.max() for codes in others)
        return sample.weights / np.bincount(first, sample.weights)[first] + rest / len(first)

    @cached_property
    def _knots(self) -> list[float]:
        return np.unique(np.quantile(self.sample.t, FIVE_KNOTS, method="nearest")).tolist()

    @cached_property
    def _expected_outcome(self) -> np.ndarray:
        return self.sample.y - self._partialled(self.sample.y[:, None], self.weights)[:, 0]

    @cached_property
    def _features(self) -> np.ndarray:
        sample, some = self.sample, np.arange(len(self.sample.t))[: stacking.SCREENED_ROWS]
        if sample.linear or not sample.x.widths:
            return sample.x.x
        left = within(
            np.column_stack([sample.t, sample.y, sample.x.x]), sample.groupings, sample.weights
        )
        t, y = residuals(left[:, 2:], left[:, :2], sample.weights).T
        terms = [
            term
            for target in (t, residuals(t[:, None], y, sample.weights))
            for term in stacking.term_search(
                stacking.Task(sample.x, left[:, :0], target, sample.weights).among(some)
            )(np.ones(len(some), bool))
        ]
        return sample.x.features(list(dict.fromkeys(terms)))

    def _partialled(self, values: np.ndarray, weights: np.ndarray) -> np.ndarray:
        left = within(np.hstack([values, self._features]), self.sample.groupings, weights)
        values, x = np.split(left, [values.shape[1]], axis=1)
        # The labels leave only rounding of a covariate that is constant under each.
        return residuals(x[:, x.std(axis=0) > 1e-5 * self._features.std(axis=0)], values, weights)

    def _is_staggered(self) -> bool:
        """Whether some order of the periods has no unit stop, and two start at different times."""
        sample = self.sample
        if len(sample.groupings) < 2 or len(np.unique(sample.t)) != 2:
            return False
        units, periods = sample.groupings[:2]
        cells = pd.DataFrame({"unit": units, "period": periods, "on": sample.t > sample.t.min()})
        cells = cells[self.varies[units]]
        uptake = cells.groupby("period").on.transform("mean")
        first_on, last_off = (
            uptake[cells.on].groupby(cells.unit).min(),
            uptake[~cells.on].groupby(cells.unit).max(),
        )
        return bool((first_on > last_off).all() and (uptake % 1 > 0).any() and uptake.nunique() > 2)

    def _by_placebos(self, means: Estimate) -> Estimate:
        """One treated unit shows no variance, so each other plays its part (Conley, Taber 2011)."""
        sample, units = self.sample, self.sample.groupings[0]
        if sample.clusters is None or np.ptp(sample.clusters[self.varies[units]]):
            return means
        if len(sample.groupings) < 2 or len(self.varies) < 3:
            raise InputError(
                "The treatment varies within only one cluster, so its effect cannot be told from "
                "that cluster's luck. Adjust for the period too, or if its rows are independent, "
                "fit with cluster=False."
            )
        periods, treated = sample.groupings[1], self.varies[units]
        riesz = self._solution @ (sample.shares @ self._step(*sample.arms))
        pattern = np.bincount(periods, riesz * treated)
        errors = (
            pd.Series(self._fit[1])[~treated].groupby([units[~treated], periods[~treated]]).mean()
        )
        placebos = errors.unstack(fill_value=0).pipe(lambda e: e @ pattern[e.columns]).to_numpy()
        # The treated unit's error stands in one of its rows, so that it is summed like any other.
        influence = means.influence.copy()
        influence[treated.argmax(), 1] += placebos.std(ddof=1)
        note = "Only one unit's treatment varies. The interval takes it to be as noisy as the rest."
        return replace(means, influence=influence, freedom=len(placebos) - 1, notes=(note,))
