"""Estimates with their influence functions: an estimate's error is nearly a sum over the rows."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
from scipy.linalg import block_diag


@dataclass(frozen=True, eq=False)
class Estimate:
    """Some quantities, such as the outcome's two means.

    Attributes:
        values: (k,).
        influence: Each row's part in their errors, (rows, k). Once `dependence` has summed them,
            the parts are independent.
        freedom: The most degrees of freedom that their variance can have.
        allowances: Further errors, which no row shows, (any, k). Each is one standard deviation.
        scores: Each row's weighted residual, for each effect among the values. If those follow
            each other, the rows are not independent.
        exposure: √(E[residual²] E[α²]), where the difference of two means is E[α y]. It is the
            unit in which a hidden cause biases that difference (Chernozhukov et al. 2022).
        trials: For chances that rest on few events, the effective number of trials behind each.
    """

    values: np.ndarray
    influence: np.ndarray
    freedom: float
    allowances: np.ndarray | None = None
    scores: list[np.ndarray] = field(default_factory=list)
    notes: tuple[str, ...] = ()
    exposure: float = np.nan
    trials: np.ndarray | None = None

    @classmethod
    def pooled(cls, draws: Sequence[Self]) -> Self:
        """Join the estimates from several draws of the empty cells, by Rubin's (1987) rules."""
        if (count := len(draws)) == 1:
            return draws[0]
        values = np.array([draw.values for draw in draws])
        between = (values - values.mean(axis=0)) * np.sqrt((1 + 1 / count) / (count - 1))
        within = [draw.influence / np.sqrt(count) for draw in draws]
        return replace(
            draws[0],
            values=values.mean(axis=0),
            influence=np.vstack([*within, between]),
            exposure=float(np.mean([draw.exposure for draw in draws])),
        )

    @property
    def unseen(self) -> np.ndarray:
        """Its `allowances`, which may have no rows."""
        return self.influence[:0] if self.allowances is None else self.allowances

    def mapped(self, matrix: Sequence[Sequence[float]] | np.ndarray) -> Self:
        """Return weighted sums of the values, one for each row of `matrix`."""
        mix = np.transpose(matrix)
        return replace(
            self,
            values=self.values @ mix,
            influence=self.influence @ mix,
            allowances=self.unseen @ mix,
            trials=None,
        )


def joined(*parts: Estimate) -> Estimate:
    """Return the values of several `parts`, all from the same rows, side by side."""
    return Estimate(
        np.concatenate([part.values for part in parts]),
        np.hstack([part.influence for part in parts]),
        min(part.freedom for part in parts),
        block_diag(*(part.unseen for part in parts)),
        [scores for part in parts for scores in part.scores],
        tuple(dict.fromkeys(note for part in parts for note in part.notes)),
    )
