"""The causal model that users fit and query."""

import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, Self

import networkx as nx
import numpy as np
import pandas as pd
import torch
from torch import Tensor

from ..discovery.result import Discovery
from ..errors import InputError, check_count, check_names
from ..graphs import check_dag
from ..tables import Table, complete_rows, numeric_table
from .columns import Columns
from .mechanisms import MECHANISMS
from .network import Network
from .recipes import RECIPES
from .training import train


class CausalModel:
    r"""The structural causal model xᵢ = fᵢ(parents of xᵢ) + uᵢ, with independent uᵢ ~ N(μᵢ, σᵢ²).

    Salvatori et al. (2024), §3.1 and App. C. It assumes that the graph is right, that nothing
    hidden causes two variables, and that noise adds.

    Arguments:
        graph: A result of `discover`, or an acyclic `networkx.DiGraph` over the table's columns.
        mechanism: The form of each fᵢ: `mlp` or `linear`.
        recipe: How to train: `default` (on z-scores, with a falling learning rate), or the
            `paper`'s (1,000 epochs on the raw values).
        epochs: Overrides the recipe's number of passes over the table.
        seed: Fixes the fit, and the sequence of samples that follows it.
        device: Where torch computes, such as `cpu` or `cuda`.
    """

    def __init__(
        self,
        graph: Discovery | nx.DiGraph,
        *,
        mechanism: str = "mlp",
        recipe: str = "default",
        epochs: int | None = None,
        seed: int = 0,
        device: str | torch.device = "cpu",
    ) -> None:
        dag = graph.dag if isinstance(graph, Discovery) else graph
        check_dag(dag)
        check_names([mechanism], MECHANISMS, "mechanism")
        check_names([recipe], RECIPES, "recipe")
        check_count("seed", seed, least=0)
        self._recipe = RECIPES[recipe]
        if epochs is not None:
            check_count("epochs", epochs)
            self._recipe = replace(self._recipe, epochs=epochs)
        self._dag, self._mechanism, self._device = dag.copy(), mechanism, device
        self._seed, self._fitted = int(seed), False

    def fit(self, table: Table) -> Self:
        """Learn the mechanisms and the noise from the rows that have no empty cell."""
        self.fit_together([self], [table])
        return self

    @staticmethod
    def fit_together(
        models: Sequence["CausalModel"],
        tables: Sequence[Table],
        *,
        callback: Callable[[int], object] | None = None,
    ) -> None:
        """Fit each model to its table in one stack: the results of `fit`, several times faster.

        The models may differ only in their seeds, and the tables only in their values.
        `callback(epoch)` runs after each epoch, and may query the models.
        """
        if not models or len(models) != len(tables):
            raise InputError(f"Pass one table for each model, not {len(tables)} for {len(models)}.")
        data = [model._prepare(table) for model, table in zip(models, tables, strict=True)]
        first, seeds = models[0], [model._seed for model in models]
        if any(model._shape() != first._shape() for model in models):
            raise InputError(
                "Models fitted together need the same graph, settings and number of rows."
            )
        stack = first._build(seeds)
        for epoch in train(stack, data, first._recipe, seeds):
            if callback is not None:
                _unstack(stack, models)
                callback(epoch)
        _unstack(stack, models)

    @property
    def noise_(self) -> pd.DataFrame:
        """The fitted μ and σ, as the columns `mean` and `sd`, with one row for each variable."""
        mean, sd = self._fitted_noise()
        columns = self._columns
        return pd.DataFrame(
            {"mean": mean * columns.scale + columns.centre, "sd": sd * columns.scale}, columns.names
        )

    def sample(
        self, rows: int, *, do: Mapping[Any, Any] | None = None, seed: int | None = None
    ) -> pd.DataFrame:
        """Draw from the observational distribution, or from the interventional one under `do`.

        Each call draws new rows, unless `seed` is given.
        """
        mean, sd = self._fitted_noise()
        check_count("rows", rows)
        actions = self._columns.actions({} if do is None else do, pd.RangeIndex(rows))
        rng = self._rng if seed is None else np.random.default_rng(seed)
        noise = self._columns.tensor(mean + sd * rng.standard_normal((rows, len(mean))))
        return self._answer(self._columns.decode(self._predict(noise, actions)), actions)

    def abduce(self, table: Table) -> pd.DataFrame:
        """Return each row's exogenous u, up to a constant for each variable: fᵢ can hold any."""
        self._check_fitted()
        facts = self._columns.facts(table)
        noise = self._network.abduce(self._columns.encode(facts.to_numpy()))
        return self._answer(self._columns.decode(noise), {}, facts.index)

    def energy(self, table: Table) -> pd.Series:
        """Return each variable's mean energy on these rows, in the recipe's training units."""
        self._check_fitted()
        facts = self._columns.encode(self._columns.facts(table).to_numpy())
        return pd.Series(self._network.energy(facts).numpy(force=True), self._columns.names, float)

    def counterfactual(self, table: Table, do: Mapping[Any, Any]) -> pd.DataFrame:
        """Return what each row would have been under `do`: abduction, action, prediction.

        A value in `do` is one number, or one for each row.
        """
        self._check_fitted()
        facts = self._columns.facts(table)
        actions = self._columns.actions(do, facts.index)
        noise = self._network.abduce(self._columns.encode(facts.to_numpy()))
        # Adding the change to the facts keeps the network's rounding out of what did not change.
        change = (self._predict(noise, actions) - self._predict(noise, {})).numpy(force=True)
        return self._answer(facts.to_numpy() + change * self._columns.scale, actions, facts.index)

    def _prepare(self, table: Table) -> Tensor:
        """Check a table, and start afresh on it."""
        numbers = numeric_table(table, list(self._dag))
        order = table.columns if isinstance(table, pd.DataFrame) else sorted(numbers.columns)
        rows, left_out = complete_rows(
            numbers[[name for name in order if name in self._dag]],
            least=2 + max(degree for _, degree in self._dag.in_degree),
        )
        if left_out:
            warnings.warn(left_out, stacklevel=5)
        self._fitted = False
        self._columns = Columns(rows, self._recipe.standardise, self._device)
        position = {name: i for i, name in enumerate(rows.columns)}
        self._parents = [sorted(position[p] for p in self._dag.pred[name]) for name in position]
        self._network = self._build([self._seed])
        self._rng = np.random.default_rng(self._seed)
        self._data = self._columns.encode(rows.to_numpy())
        self._noise: np.ndarray | None = None
        return self._data

    def _shape(self) -> tuple[object, ...]:
        return self._parents, self._mechanism, self._recipe, self._device, len(self._data)

    def _build(self, seeds: Sequence[int]) -> Network:
        network = Network(self._parents, self._mechanism, seeds)
        network.graph.to(self._device)
        return network

    def _check_fitted(self) -> None:
        if not self._fitted:
            raise InputError("The model is not fitted yet. Call fit(table) first.")

    def _fitted_noise(self) -> np.ndarray:
        """Return the mean and deviation of the training rows' u, (2, variables)."""
        self._check_fitted()
        if self._noise is None:
            noise = self._network.abduce(self._data).numpy(force=True).astype(float)
            self._noise = np.stack([noise.mean(axis=0), noise.std(axis=0)])
        return self._noise

    def _predict(self, noise: Tensor, actions: Mapping[int, np.ndarray]) -> Tensor:
        do = {
            position: self._columns.encode(value, position) for position, value in actions.items()
        }
        return self._network.predict(noise, do)

    def _answer(
        self, values: np.ndarray, actions: Mapping[int, np.ndarray], index: pd.Index | None = None
    ) -> pd.DataFrame:
        for position, value in actions.items():
            values[:, position] = value
        return pd.DataFrame(values, index, self._columns.names)


def _unstack(stack: Network, models: Sequence[CausalModel]) -> None:
    for member, model in enumerate(models):
        model._network.copy_from(stack, member)
        model._fitted, model._noise = True, None
