"""A treatment that is a number."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..data.splines import FIVE_KNOTS, natural_spline
from ..regression.ridge import residuals
from ..regression.stacking import Stack
from .influence import Estimate
from .partially_linear import PartiallyLinear

# A window holds at most this share of the rows. It shrinks as rows^(−1/3) past `WINDOW_ROWS`, so
# that the bias from a kink keeps in step with the standard error.
WINDOW, WINDOW_ROWS = 0.2, 1000
# A window needs about this many rows. With fewer in each, the response is a line.
FEWEST_ROWS = 15
# This share of the doses at each end may be slips of the pen, or out of nearly every row's reach.
TAIL, REACH = 0.01, 0.001
POOR_OVERLAP = 0.1


@dataclass(frozen=True, eq=False)
class Dose(PartiallyLinear):
    """Each compared value has a window of rows, with a level and a slope of its own.

    So nothing outside the windows can bend the answer, and no test chooses a form. Elsewhere f is a
    spline in the dose's ranks. The slope also varies with each row's expected dose, or rows that
    are seldom near a compared value would count for less than their share.
    """

    def residual(self, values: np.ndarray, binary: bool = False) -> np.ndarray:
        return values - self.sample.regression(values, binary=binary).held_out

    def means(self) -> Estimate:
        """Beyond the doses that a row could have had, allow for a slope that the data do not show.

        Its bound is one deviation of the outcome for each deviation of the dose.
        """
        sample, means = self.sample, super().means()
        if sample.linear:
            return means
        t, noise = sample.t[sample.eligible], self._residual_dose
        reach = np.add.outer(
            self._clipped(sample.t) - noise, np.quantile(noise, [REACH, 1 - REACH])
        )
        reach[:, 0], reach[:, 1] = (
            np.where(np.abs(end - edge) < np.abs(edge - limit), limit, end).clip(t.min(), t.max())
            for end, edge, limit in zip(reach.T, self._ends, (t.min(), t.max()), strict=True)
        )
        beyond = np.maximum(0, np.subtract.outer(reach, sample.arms) * [[1], [-1]])
        slope = sample.deviation / t.std()
        allowances = np.vstack([means.unseen, np.tensordot(sample.shares, beyond, 1) * slope / 2])
        share = sample.shares @ beyond.any(axis=(1, 2))
        note = (
            f"Poor overlap: given what is adjusted for, {share:.0%} of the rows could hardly have "
            "had one of the two values. The interval is widened to allow for them."
        )
        return replace(means, allowances=allowances, notes=(note,) if share > POOR_OVERLAP else ())

    def terms(self, doses: np.ndarray) -> np.ndarray:
        slope = self._clipped(doses) / self.sample.t.std()
        return np.hstack([self._response(doses), slope[:, None] * self._modifiers])

    @cached_property
    def residual_terms(self) -> np.ndarray:
        sample = self.sample
        if self._is_a_line:
            response = self.residual_treatment[:, None] / sample.t.std()
        else:
            response = residuals(self._expected, self._response(sample.t), self.weights)
        if not self._modifiers.size:
            return response
        return np.hstack(
            [response, self._residual_dose[:, None] / sample.t.std() * self._modifiers]
        )

    def predicted(self, doses: np.ndarray) -> np.ndarray:
        if self.sample.linear and not self.sample.binary:
            return self._expected_outcome
        return self._outcome.held_out_at(self.sample.x, self.terms(doses))

    @cached_property
    def _expected_outcome(self) -> np.ndarray:
        return self.sample.regression(self.sample.y).held_out

    @cached_property
    def _outcome(self) -> Stack:
        sample = self.sample
        return sample.regression(sample.y, binary=sample.binary, unpenalised=self.terms(sample.t))

    @cached_property
    def _doses(self) -> np.ndarray:
        return np.sort(self.sample.t[self.sample.eligible])

    @property
    def _is_a_line(self) -> bool:
        return self.sample.linear or WINDOW * len(self._doses) < FEWEST_ROWS

    def _ranks(self, doses: np.ndarray) -> np.ndarray:
        """From 0 to 1, with ties at their middle."""
        below, up_to = (np.searchsorted(self._doses, doses, side) for side in ("left", "right"))
        return (below + up_to) / (2 * len(self._doses))

    @cached_property
    def _ends(self) -> tuple[float, float]:
        ends = [*np.quantile(self._doses, [TAIL, 1 - TAIL]), *self.sample.arms]
        return min(ends), max(ends)

    def _clipped(self, doses: np.ndarray) -> np.ndarray:
        return doses if self._is_a_line else doses.clip(*self._ends)

    @cached_property
    def _windows(self) -> list[tuple[float, float]]:
        """The least and greatest dose of each. Two that share a row are one."""
        distinct, windows = np.unique(self._doses), []
        half = WINDOW / 2 * min(1, (WINDOW_ROWS / len(self._doses)) ** (1 / 3))
        for arm in sorted(self.sample.arms):
            near = np.abs(self._ranks(distinct) - self._ranks(np.array(arm))) <= half
            if arm not in distinct:  # A line needs two doses, on both sides if there are any.
                after = np.searchsorted(distinct, arm).clip(1, len(distinct) - 1)
                near[after - 1 : after + 1] = True
            held = [arm, *distinct[near]]
            windows.append((max(min(held), self._ends[0]), min(max(held), self._ends[1])))
        (low, top), (bottom, high) = windows
        return windows if top < bottom else [(min(low, bottom), max(top, high))]

    def _response(self, doses: np.ndarray) -> np.ndarray:
        t = self.sample.t
        if self._is_a_line:
            return (doses[:, None] - t.mean()) / t.std()
        columns, outside = [], np.ones(len(doses), bool)
        for low, high in self._windows:
            outside &= ~(inside := (low <= doses) & (doses <= high))
            columns += [inside, inside * (doses - (low + high) / 2) / (high - low or 1)]
        ranks = self._ranks(doses)
        rest = [(doses - t.mean()) / t.std(), (self._clipped(doses) - t.mean()) / t.std(), ranks]
        return np.column_stack(
            [
                *columns,
                outside[:, None] * np.column_stack([*rest, natural_spline(ranks, FIVE_KNOTS)]),
            ]
        )

    @cached_property
    def _expected(self) -> np.ndarray:
        """A curve in each row's expected rank. A regression on it gives E[f | x]."""
        sample, ranks = self.sample, self._ranks(self.sample.t)
        if not sample.x.widths:
            return np.ones((len(ranks), 1))
        line = np.column_stack([np.ones(len(ranks)), sample.x.x])
        self._varying(residuals(line, sample.t, sample.weights), sample.t)
        expected = ranks - self._varying(self.residual(ranks), ranks)
        knots = np.unique(np.quantile(expected, FIVE_KNOTS))
        curve = [natural_spline(expected, knots.tolist())] if len(knots) > 2 else []
        return np.column_stack([np.ones(len(ranks)), expected, *curve])

    @cached_property
    def _residual_dose(self) -> np.ndarray:
        if self._is_a_line:
            return self.residual_treatment
        return residuals(self._expected, self._clipped(self.sample.t), self.weights)

    @cached_property
    def _modifiers(self) -> np.ndarray:
        """What the slope may vary with, centred."""
        sample = self.sample
        columns = sample.x.x[:, :0] if self.mediators is None else self.mediators.x
        if sample.x.widths and not self._is_a_line:
            columns = np.hstack([columns, self._expected[:, 1:2]])
        columns = columns - self.sample.shares @ columns
        return columns / (columns.std(axis=0) + 1e-12 * np.abs(columns).max(initial=1))
