"""One trial of causal queries: fit a method to every seed of one SCM, and score its answers."""

import time
from importlib import import_module
from typing import Any

import numpy as np
import pandas as pd

from ..datasets.random_graphs import as_table
from ..datasets.scms import SCM, as_dag, featured
from ..harness.trials import packed
from ..metrics.queries import MODEL_SEED, Model, Scorer

BINS = 30


def answer(
    adapter: str | None,
    options: dict[str, Any],
    seeds: list[int],
    datasets: list[dict[str, np.ndarray]],
    graph: str,
    linear: bool,
    shifts: list[float],
    edges: np.ndarray,
    watched: tuple[int, ...] = (),
) -> dict[str, np.ndarray]:
    """Return the columns of `scores`, of `curves` at the `watched` epochs, and of `histograms`.

    The method is given `edges`, which need not be the true ones.
    """
    scorers = [
        Scorer(
            SCM(graph, linear, data["weights"], data["mean"], data["sd"]),
            as_table(data["train"]),
            as_table(data["test"]),
            seed,
        )
        for seed, data in zip(seeds, datasets, strict=True)
    ]
    node, curves = featured(graph), list[dict[str, float]]()

    def watch(epoch: int, models: list[Model]) -> None:
        if epoch in watched:
            curves.extend(
                _progress(*pair, node) | {"epoch": epoch}
                for pair in zip(scorers, models, strict=True)
            )

    start = time.process_time()
    models: list[Model] = [scorer.truth for scorer in scorers]
    if adapter is not None:
        tables = [scorer.train for scorer in scorers]
        fit = import_module(adapter).fit
        models = fit(as_dag(edges), tables, seeds, linear=linear, callback=watch, **options)
    fit_seconds = time.process_time() - start
    scores = [
        {"seed": scorer.seed, **scorer.scores(model, shifts), "fit_seconds": fit_seconds}
        for scorer, model in zip(scorers, models, strict=True)
    ]
    histograms = _histograms(scorers[0], models[0], node)
    return packed(scores=pd.DataFrame(scores), curves=pd.DataFrame(curves), histograms=histograms)


def _progress(scorer: Scorer, model: Any, node: str) -> dict[str, float]:
    return {
        "seed": scorer.seed,
        "energy": model.energy(scorer.train).sum(),
        "noise_mae": scorer.abduction(model)["noise_mae"],
        "cf_mae": scorer.counterfactual(model, node, 1)["cf_mae"],
    }


def _histograms(scorer: Scorer, model: Model, node: str) -> pd.DataFrame:
    """Bin each rung of the ladder (Figs. 7 to 13), in bins that the true model fixes."""
    do = {node: scorer.mean[node] + scorer.sd[node]}

    def ladder(source: Model) -> dict[str, pd.DataFrame]:
        noise = source.abduce(scorer.test)
        if not scorer.truth.linear:
            noise += scorer.truth.mean - source.abduce(scorer.train).mean()
        return {
            "exogenous": noise,
            "observational": source.sample(len(scorer.test), seed=MODEL_SEED),
            "interventional": source.sample(len(scorer.test), do=do, seed=MODEL_SEED),
            "counterfactual": source.counterfactual(scorer.test, do),
        }

    truth, parts = ladder(scorer.truth), []
    for rung, table in ladder(model).items():
        scales = [truth[r] for r in truth if (r == "exogenous") == (rung == "exogenous")]
        for variable, values in table.items():
            span = pd.concat(scales)[variable].quantile([0.003, 0.997])
            counts, bounds = np.histogram(values, BINS, tuple(span))
            centres = (bounds[1:] + bounds[:-1]) / 2
            bars = {"value": centres, "share": counts / len(values)}
            parts.append(pd.DataFrame({"rung": rung, "variable": variable, **bars}))
    return pd.concat(parts)
