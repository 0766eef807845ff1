"""`pc_engine.CausalModel`, with all seeds in one stack."""

from collections.abc import Callable
from typing import Any

import networkx as nx
import pandas as pd

from pc_engine import CausalModel


def fit(
    graph: nx.DiGraph,
    tables: list[pd.DataFrame],
    seeds: list[int],
    linear: bool,
    callback: Callable[[int, list[CausalModel]], None],
    **options: Any,
) -> list[CausalModel]:
    """The paper's recipe is told whether the truth is `linear`, as in the paper. Ours is not."""
    if options.get("recipe") == "paper":
        options["mechanism"] = "linear" if linear else "mlp"
    models = [CausalModel(graph, seed=seed, **options) for seed in seeds]
    CausalModel.fit_together(models, tables, callback=lambda epoch: callback(epoch, models))
    return models
