"""Each prior on each data set, the choices that the paper leaves open, and the sweep of ω."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from math import nan

import pandas as pd

from ...harness.experiment import Experiment, Job, Scores
from ...harness.grids import seeds_of
from ...harness.results import Results, select
from ...harness.rows import Loss
from ...harness.trials import Outcome, Trial
from ...harness.workspace import Options, Workspace
from ...tasks import images
from .. import OURS
from .shapes import cycles, layout, routes, shape, surviving

ACYCLIC, NEGATIVES, L1_ALONE = "Acyclic prior", "Negative samples", "L1 alone"
SMALL_STEPS, LONGER = "Acyclic prior, small steps", "Negative samples, for longer"


@dataclass(kw_only=True)
class ArchitectureRow(images.ImageRow):
    """`l1` is ω. `shapes.py` defines the fields from `shape` on, of the edges above `threshold`.

    `energy` is that of a training row at the end, and `energy_without_loops` is the same with the
    edges out of the label silenced.
    """

    error_before_pruning: Loss = nan
    validation_error_before_pruning: float = nan
    energy: float = nan
    energy_without_loops: float = nan
    l1: float = nan
    threshold: float = nan
    shape: str = ""
    layout: str = ""
    cycles: str = ""
    edges: float = nan
    direct: float = nan
    hierarchy: float = nan
    from_image: float = nan
    from_other: float = nan


def plan(settings: Options, workspace: Workspace) -> Iterator[Job]:
    for job in images.jobs(settings, workspace, partial(score, parts=settings["parts"])):
        # As a label, a new threshold makes the recorded trials be scored again.
        labels = job.trial.labels | {"threshold": settings["threshold"]}
        yield replace(job, trial=replace(job.trial, labels=labels))


def score(trial: Trial, outcome: Outcome, fit: images.Fit, parts: Options) -> Scores:
    row = ArchitectureRow(**trial.labels, **fit.last)
    row.error_before_pruning = fit.trained.get(fit.query, nan)
    row.validation_error_before_pruning = fit.validated.get(fit.query, nan)
    row.l1 = trial.arguments.get("structure", {}).get("l1", nan)
    if not (history := _adjacencies(outcome)):
        return Scores([row])
    end, tables = max(history), {}
    graph = surviving(history[end], row.threshold)
    row.shape, row.layout, row.cycles = shape(graph), layout(graph), cycles(graph)
    row.edges, row.energy = graph.number_of_edges(), float(outcome.values.get("energy", nan))
    row.energy_without_loops = float(outcome.values.get("energy without loops", nan))
    if row.part != "tuning":
        tables["curves"] = fit.curves.drop(columns="query")
    if followed := row.part in ("main", "choices"):
        tables["routes"] = pd.DataFrame({"epoch": t, **routes(a)} for t, a in history.items())
    if row.part != "tuning" and row.seed == seeds_of(parts[row.part], row.method, row.setting)[0]:
        shown = history if followed else [end]
        tables["edges"] = pd.concat(_edges(history[t]).assign(epoch=t) for t in shown)
    return Scores([replace(row, **routes(history[end]))], tables)  # type: ignore[arg-type]


def _adjacencies(outcome: Outcome) -> dict[float, pd.DataFrame]:
    values = outcome.values
    if "history/trained/adjacency" not in values:
        return {}
    nodes = values["nodes"].tolist()
    looks = zip(values["history/trained/epoch"], values["history/trained/adjacency"], strict=True)
    return {round(float(t), 3): pd.DataFrame(a, nodes, nodes) for t, a in looks}


def _edges(adjacency: pd.DataFrame) -> pd.DataFrame:
    used = adjacency.loc[:, ~adjacency.columns.str.endswith("image")].astype(float).round(3)
    return used.rename_axis(index="source", columns="target").stack().reset_index(name="strength")


def headline(results: Results) -> dict[str, float]:
    mnist = results.select(part="main", setting="mnist")
    return {
        "error_before_pruning": select(mnist, method=ACYCLIC).error_before_pruning.mean(),
        "error": select(mnist, method=OURS).error.mean(skipna=False),
    }


EXPERIMENT = Experiment(row=ArchitectureRow, plan=plan, headline=headline, reads=images.reads)
