"""The border between a user's columns and a network's tensors."""

import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from ..errors import InputError, check_names, listed
from ..tables import Table, numeric_table

# A do() further outside the data than this share of their range earns a warning.
FAR = 0.25


class Columns:
    """The names, ranges and units of the training `rows`."""

    def __init__(self, rows: pd.DataFrame, standardise: bool, device: str | torch.device) -> None:
        self.names, self.device = rows.columns, device
        self.low, self.high = rows.min().to_numpy(), rows.max().to_numpy()
        self.centre, self.scale = np.zeros(rows.shape[1]), np.ones(rows.shape[1])
        if standardise:
            self.centre = rows.mean().to_numpy()
            self.scale = np.where(self.low < self.high, rows.std(), 0)

    def tensor(self, values: np.ndarray) -> Tensor:
        return torch.tensor(values, dtype=torch.get_default_dtype(), device=self.device)

    def encode(self, values: np.ndarray, positions: int | slice = slice(None)) -> Tensor:
        # A constant column has scale 0: whatever it is set to, it tells its children nothing.
        scale = self.scale[positions]
        return self.tensor((values - self.centre[positions]) / np.where(scale > 0, scale, np.inf))

    def decode(self, values: Tensor) -> np.ndarray:
        return values.numpy(force=True) * self.scale + self.centre

    def facts(self, table: Table) -> pd.DataFrame:
        """Return the rows that a query is about, which must be complete."""
        facts = numeric_table(table, list(self.names))
        if (empty := facts.isna()).any(axis=None):
            raise InputError(
                f"Row {empty.any(axis=1).idxmax()} is not complete; cells are empty in "
                f"{listed(facts.columns[empty.any()])}. Fill them or leave those rows out."
            )
        return facts

    def actions(self, do: Mapping[Any, Any], index: pd.Index) -> dict[int, np.ndarray]:
        """Check `do`, and return each of its columns' position and value in every row."""
        if not isinstance(do, Mapping):
            raise InputError(f"Write do as a dictionary, such as do={{{self.names[0]!r}: 1}}.")
        check_names(do, self.names, "variable")
        actions = {}
        for name, value in do.items():
            if isinstance(value, pd.Series) and not value.index.equals(index):
                raise InputError(f"do[{name!r}] has another index than the rows. Pass an array.")
            try:
                values = np.broadcast_to(np.asarray_chkfinite(value, dtype=float), len(index))
            except (TypeError, ValueError) as error:
                raise InputError(
                    f"do[{name!r}] must be a finite number, or one for each of {len(index)} rows."
                ) from error
            position = list(self.names).index(name)
            low, high = self.low[position], self.high[position]
            if max(low - values.min(), values.max() - high) > FAR * (high - low):
                warnings.warn(
                    f"do[{name!r}] lies far outside the data, which run from {low:g} to {high:g}. "
                    "The answer is an extrapolation.",
                    stacklevel=3,
                )
            actions[position] = values
        return actions
