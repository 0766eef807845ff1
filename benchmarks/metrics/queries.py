"""Scores of a model's answers (the paper's App. C, as VACA computes them): z-scores, × 100."""

from collections.abc import Mapping, Sequence
from typing import Protocol

import networkx as nx
import numpy as np
import pandas as pd

from ..datasets.scms import SCM

# The truth and every model draw with their own seed, so that the truth's score is a sampling
# floor. All models share theirs, so those that draw alike differ by no sampling noise.
TRUTH_SEED, MODEL_SEED = 1_000_000, 2_000_000
# So many rows of the kernel stay in the processor's cache.
BLOCK = 32


class Model(Protocol):
    def sample(
        self, rows: int, *, do: Mapping[str, float] | None = None, seed: int
    ) -> pd.DataFrame: ...

    def abduce(self, table: pd.DataFrame) -> pd.DataFrame: ...

    def counterfactual(self, table: pd.DataFrame, do: Mapping[str, float]) -> pd.DataFrame: ...


def mmd(first: np.ndarray, second: np.ndarray) -> float:
    """Return the biased squared MMD under Σ_c exp(−‖x − y‖² / (c b)), c in {¼, ½, 1, 2, 4}.

    b is the mean squared distance between distinct rows of the pooled sample.
    """
    pooled = np.vstack([first, second])
    # In these units the widest kernel is exp(−‖x − y‖²).
    scaled = (pooled - pooled.mean(axis=0)) / np.sqrt(8 * pooled.var(axis=0, ddof=1).sum())
    squares, ones = np.square(scaled).sum(axis=1), np.ones(len(pooled))
    # left × right is −‖x − y‖². Single precision leaves an error of about 1e-7.
    left = np.column_stack([2 * scaled, -squares, -ones]).astype(np.float32)
    right = np.vstack([scaled.T, ones, squares]).astype(np.float32)
    signs = np.repeat([1 / len(first), -1 / len(second)], [len(first), len(second)])
    total = 0.0
    for start in range(0, len(pooled), BLOCK):
        rows = slice(start, start + BLOCK)
        kernel = np.exp(left[rows] @ right[:, start:])
        kernels = kernel.copy()
        for _ in range(4):
            kernel *= kernel  # Halves c.
            kernels += kernel
        # The kernel is symmetric, so the columns past this block count twice.
        weights = signs[start:] * np.where(np.arange(len(pooled) - start) < BLOCK, 1, 2)
        total += signs[rows] @ kernels @ weights
    return total


def row_errors(difference: np.ndarray) -> dict[str, float]:
    """The paper's "MSE" is the mean of ‖x − x̂‖₂ / columns, and its "SSE" the deviation."""
    distance = np.linalg.norm(difference, axis=1) / difference.shape[1]
    return {"mae": np.abs(difference).mean(), "mse": distance.mean(), "sse": distance.std()}


class Scorer:
    """Compares models with `truth`, in the units of `train`, on the rows of `test`."""

    def __init__(self, truth: SCM, train: pd.DataFrame, test: pd.DataFrame, seed: int) -> None:
        self.truth, self.train, self.test, self.seed = truth, train, test, seed
        self.mean, self.sd = train.mean(), train.std()

    def scores(self, model: Model, shifts: Sequence[float]) -> dict[str, float]:
        """Average over do() on every variable that has descendants, at mean + shift × sd."""
        dag = self.truth.dag
        each = [
            self.interventional(model, node, shift) | self.counterfactual(model, node, shift)
            for node in dag
            if dag.out_degree(node)
            for shift in shifts
        ]
        observed = _percent("obs", {"mmd": mmd(*self._samples(model, {}, list(dag)))})
        return observed | pd.DataFrame(each).mean(skipna=False).to_dict() | self.abduction(model)

    def interventional(self, model: Model, node: str, shift: float) -> dict[str, float]:
        true, drawn = self._samples(model, *self._action(node, shift))
        gap = true.mean(axis=0) - drawn.mean(axis=0)
        return _percent(
            "do",
            {
                "mae": np.abs(gap).mean(),
                "mmd": mmd(true, drawn),
                "meane": np.square(gap).mean(),
                "stde": np.square(true.std(axis=0) - drawn.std(axis=0)).mean(),
            },
        )

    def counterfactual(self, model: Model, node: str, shift: float) -> dict[str, float]:
        do, moved = self._action(node, shift)
        difference = model.counterfactual(self.test, do) - self.truth.counterfactual(self.test, do)
        return _percent("cf", row_errors((difference / self.sd)[moved].to_numpy()))

    def abduction(self, model: Model) -> dict[str, float]:
        difference = model.abduce(self.test) - self.truth.abduce(self.test)
        if not self.truth.linear:  # A non-linear mechanism can hold any part of the noise's mean.
            difference -= (model.abduce(self.train) - self.truth.abduce(self.train)).mean()
        return _percent("noise", row_errors((difference / self.sd).to_numpy()))

    def _action(self, node: str, shift: float) -> tuple[dict[str, float], list[str]]:
        value = self.mean[node] + shift * self.sd[node]
        return {node: value}, sorted(nx.descendants(self.truth.dag, node))

    def _samples(self, model: Model, do: dict[str, float], columns: list[str]) -> list[np.ndarray]:
        true = self.truth.sample(len(self.test), do=do, seed=TRUTH_SEED + self.seed)
        drawn = model.sample(len(self.test), do=do, seed=MODEL_SEED + self.seed)
        return [((table - self.mean) / self.sd)[columns].to_numpy() for table in (true, drawn)]


def _percent(query: str, scores: Mapping[str, float]) -> dict[str, float]:
    return {f"{query}_{name}": 100 * float(value) for name, value in scores.items()}
