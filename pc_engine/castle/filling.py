"""Fill the empty cells of the target's parents from each other, and from nothing else."""

import numpy as np

from ..data.imputation import impute


class Filler:
    """An empty cell takes E[xₘ | xₒ] = μₘ − Λₘₘ⁻¹ Λₘₒ (xₒ − μₒ), a line in the observed cells.

    μ and Λ are the mean and precision of the `chosen` columns in the training rows. No other column
    is read, so a non-parent cannot reach a prediction by way of an empty cell.

    Arguments:
        rows: Standardised, (rows, P), with NaN in empty cells.
        chosen: Which columns belong to the target's parents, (P,).
        weights: Those of the rows, if any.
        rng: Completes the training rows, for the estimates.
    """

    def __init__(
        self,
        rows: np.ndarray,
        chosen: np.ndarray,
        weights: np.ndarray | None,
        rng: np.random.Generator,
    ) -> None:
        self._chosen, complete = chosen, rows[:, chosen]
        if np.isnan(complete).any():
            drawn = impute(complete, rng, given_row=True)
            complete = drawn - np.nanmean(drawn - complete, axis=0)  # The draws were centred anew.
        count = len(rows)
        shares = np.full(count, 1 / count) if weights is None else weights / weights.sum()
        self._mean = shares @ complete
        centred = complete - self._mean
        # A ridge worth one row: indicators sum to 1, and a rare label's mean is not to be trusted.
        covariance = (centred.T * shares) @ centred + np.eye(chosen.sum()) / count
        self._precision = np.linalg.inv(covariance)

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        """Return the rows without NaN. In the other columns an empty cell takes 0, the mean."""
        filled, centred = impute(rows), rows[:, self._chosen] - self._mean
        columns, empty = np.flatnonzero(self._chosen), np.isnan(centred)
        alike: dict[bytes, list[int]] = {}
        for row in np.flatnonzero(empty.any(axis=1)).tolist():
            alike.setdefault(empty[row].tobytes(), []).append(row)
        for group in alike.values():
            absent = empty[group[0]]
            precision, observed = self._precision[absent], centred[group][:, ~absent]
            shift = np.linalg.solve(precision[:, absent], precision[:, ~absent] @ observed.T)
            filled[np.ix_(group, columns[absent])] = self._mean[absent] - shift.T
        return filled
