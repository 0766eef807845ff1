"""Under each recipe, a search and then queries on its graph, beside queries on the true graph."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from math import nan
from typing import Any

import numpy as np
import pandas as pd

from ...datasets import scms
from ...datasets.random_graphs import as_table
from ...harness import synthetic
from ...harness.experiment import Experiment, Job, Scores
from ...harness.results import Results, select
from ...harness.trials import Outcome, Trial
from ...harness.verdicts import BEST_READING
from ...harness.workspace import Workspace
from ...metrics.graphs import graph_scores
from ...metrics.objective import objective_gap
from ...recipes.discovery import DiscoveryMethod
from ...tasks import discovery, queries
from .. import PAPER
from .recipes import DRAWN, MODELS, SEARCHES, Settings

ON_FOUND, ON_TRUE, CONTROL = "Found graph", "True graph", "control"


@dataclass(kw_only=True)
class EndToEndRow(queries.QueryRow, discovery.GraphRow):
    """`part` is a recipe or the control, or one of `MODELS` if the row only tries a `search`."""

    weight_mae: float = nan
    objective_gap: float = nan
    search: str = ""


def generate(settings: Settings) -> synthetic.Datasets:
    parts = {"test": (DRAWN, list(settings.reported_seeds))}
    parts |= {name: (name, settings.reading_seeds) for name in MODELS}
    return {
        (part, graph, seed): scms.draw(graph, True, seed, settings.row_counts, **MODELS[name])
        for part, (name, seeds) in parts.items()
        for graph in settings.graphs
        for seed in seeds
    }


def plan(settings: Settings, workspace: Workspace) -> Iterator[Job]:
    stacks: dict[tuple[str, str], dict[int, synthetic.Arrays]] = defaultdict(dict)
    for (part, graph, seed), arrays in synthetic.load(workspace.synthetic("end_to_end")).items():
        stacks[part, graph][seed] = arrays
    for (part, graph), datasets in stacks.items():
        if part in MODELS:
            yield from _tries(settings, part, graph, datasets)
        else:
            yield from _runs(settings, graph, datasets)


def _runs(settings: Settings, graph: str, datasets: dict[int, synthetic.Arrays]) -> Iterator[Job]:
    asked = partial(
        queries.query_trial, limit=settings.limit, graph=graph, linear=True, shifts=settings.shifts
    )
    for reading in SEARCHES:
        labels = {"part": reading, "method": PAPER, "setting": graph}
        search = settings.search(reading).options()
        both = asked(settings.under(reading), datasets, labels, search=search)
        both = replace(both, function=f"{__package__}.trial:find_and_answer")
        yield Job(both, score_both, queries.size(both))
    # Both recipes meet our best reading's answers, since two wrong ones could agree.
    labels = {"part": CONTROL, "method": ON_TRUE, "setting": graph}
    truth = next(iter(datasets.values()))["weights"] != 0
    control = asked(settings.pc_graph, datasets, labels, edges=truth)
    yield Job(control, score_control, queries.size(control))


def _tries(
    settings: Settings, models: str, graph: str, datasets: dict[int, synthetic.Arrays]
) -> Iterator[Job]:
    for seed, arrays in datasets.items():
        for reading in SEARCHES:
            labels = {"part": models, "method": PAPER, "setting": graph, "seed": seed}
            method, table = DiscoveryMethod.of(settings.search(reading)), as_table(arrays["train"])
            labels["search"] = reading
            trial = discovery.discovery_trial(method, table, labels, settings.limit)
            yield Job(trial, partial(score_try, truth=arrays["weights"] != 0))


def score_try(trial: Trial, outcome: Outcome, truth: np.ndarray) -> Scores:
    return Scores([EndToEndRow(**trial.labels, **discovery.measured(outcome, truth))])


def score_control(trial: Trial, outcome: Outcome) -> Scores:
    return Scores([EndToEndRow(**fields) for fields in queries.by_seed(trial, outcome)])


def score_both(trial: Trial, outcome: Outcome) -> Scores:
    """Each seed has a row for its search, and one for the answers on the graph that it found."""
    searches, edges = [], [pd.DataFrame()]
    for place, seed in enumerate(trial.arguments["seeds"]):
        data, scores = trial.arguments["datasets"][place], dict[str, Any]()
        if outcome.status == "ok":
            graph, weights = (outcome.values[name][place] for name in ("graphs", "weights"))
            scores = graph_scores(data["weights"] != 0, graph) | {
                "weight_mae": np.abs(weights - data["weights"]).mean(),
                "objective_gap": objective_gap(weights, data["weights"], data["train"]),
            }
            edges.append(discovery.edge_table(graph, list(as_table(weights))).assign(seed=seed))
        searches.append(EndToEndRow(**trial.labels, seed=seed, **scores))
    scored = (EndToEndRow(**fields) for fields in queries.by_seed(trial, outcome))
    answers = [replace(row, method=ON_FOUND) for row in scored]
    return Scores(searches + answers, {"edges": pd.concat(edges)})


def judged(results: Results, reading: str) -> pd.DataFrame:
    return results.trials[results.trials.part.isin([reading, CONTROL])]


def answers(results: Results, reading: str = BEST_READING) -> pd.DataFrame:
    """Return the trials of queries, with a column that says if the found graph was `exact`."""
    trials = judged(results, reading)
    exact = select(trials, method=PAPER).set_index(["setting", "seed"]).shd.eq(0)
    return trials[trials.method != PAPER].join(exact.rename("exact"), on=["setting", "seed"])


def headline(results: Results) -> dict[str, float]:
    searches, found = (results.select(part=BEST_READING, method=m) for m in (PAPER, ON_FOUND))
    structure = searches[["shd", "f1"]].mean(skipna=False)
    return {**structure, **found[["do_mmd", "cf_mse"]].mean(skipna=False)}


EXPERIMENT = Experiment(row=EndToEndRow, plan=plan, headline=headline, generate=generate)
