"""DoWhy's graphical causal models, with automatic mechanisms. It needs the `dowhy` extra."""

from collections.abc import Callable, Mapping

import networkx as nx
import pandas as pd
from dowhy import gcm

gcm.config.disable_progress_bars()
gcm.config.set_default_n_jobs(1)


class Model:
    def __init__(self, graph: nx.DiGraph, table: pd.DataFrame, seed: int, quality: str) -> None:
        gcm.util.general.set_random_seed(seed)
        self.model, self.columns = gcm.InvertibleStructuralCausalModel(graph.copy()), table.columns
        gcm.auto.assign_causal_mechanisms(self.model, table, gcm.auto.AssignmentQuality[quality])
        gcm.fit(self.model, table)

    def sample(
        self, rows: int, *, do: Mapping[str, float] | None = None, seed: int
    ) -> pd.DataFrame:
        gcm.util.general.set_random_seed(seed)
        drawn = gcm.interventional_samples(self.model, _actions(do or {}), num_samples_to_draw=rows)
        return drawn[self.columns]

    def abduce(self, table: pd.DataFrame) -> pd.DataFrame:
        return gcm._noise.compute_noise_from_data(self.model, table)[self.columns]

    def counterfactual(self, table: pd.DataFrame, do: Mapping[str, float]) -> pd.DataFrame:
        return gcm.counterfactual_samples(self.model, _actions(do), table)[self.columns]

    def explain(self, table: pd.DataFrame, target: str) -> pd.DataFrame:
        return pd.DataFrame(gcm.attribute_anomalies(self.model, target, table))


def _actions(do: Mapping[str, float]) -> dict[str, Callable[[object], float]]:
    def constant(value: float) -> Callable[[object], float]:
        return lambda _: value

    return {name: constant(value) for name, value in do.items()}


def fit(
    graph: nx.DiGraph,
    tables: list[pd.DataFrame],
    seeds: list[int],
    quality: str = "GOOD",
    **_: object,
) -> list[Model]:
    return [Model(graph, table, seed, quality) for table, seed in zip(tables, seeds, strict=True)]
