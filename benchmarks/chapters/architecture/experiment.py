"""Each prior on each data set, the choices that the paper leaves open, and the sweep of ω."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from math import nan

import pandas as pd

from ...harness.experiment import Experiment, Job, Scores
from ...harness.results import Results, select
from ...harness.rows import Gain, Loss
from ...harness.trials import Outcome, Trial
from ...harness.workspace import Workspace
from ...tasks import images
from .. import OURS
from . import ACYCLIC, MNIST, NEGATIVES, SMALL_STEPS
from .recipes import Settings
from .runs import courses
from .shapes import cycles, layout, routes, shape, surviving


@dataclass(kw_only=True)
class ArchitectureRow(images.ImageRow):
    """`l1` is ω. `shapes.py` defines the fields from `shape` on, of the edges above `threshold`.

    `energy` is that of a training row at the end, and `energy_without_loops` is the same with the
    edges out of the label silenced.
    """

    error_before_pruning: Loss = nan
    validation_error_before_pruning: float = nan
    energy: Loss = nan
    energy_without_loops: float = nan
    l1: float = nan
    threshold: float = nan
    shape: str = ""
    layout: str = ""
    cycles: str = ""
    edges: float = nan
    direct: Loss = nan
    hierarchy: Gain = nan
    from_image: float = nan
    from_other: Loss = nan


def plan(settings: Settings, workspace: Workspace) -> Iterator[Job]:
    for job in images.jobs(settings, workspace, partial(score, settings=settings)):
        # As a label, a new threshold makes the recorded trials be scored again.
        labels = job.trial.labels | {"threshold": settings.threshold}
        yield replace(job, trial=replace(job.trial, labels=labels))


def score(trial: Trial, outcome: Outcome, fit: images.Fit, settings: Settings) -> Scores:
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
    first = settings.planned(part=row.part, method=row.method, setting=row.setting)[0]
    if row.part != "tuning" and row.seed == first.seed:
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
    """The last two are what rules read from the tables."""
    mnist = results.select(part="main", setting=MNIST)
    found = {
        "error_before_pruning": select(mnist, method=ACYCLIC).error_before_pruning.mean(),
        f"{OURS} / error": select(mnist, method=OURS).error.mean(skipna=False),
    }
    if "curves" in results.tables:
        curves = select(results.tables["curves"], part="main", method=NEGATIVES)
        early = select(courses(results).reset_index(), part="main", method=SMALL_STEPS)
        found["negatives_last_error"] = curves.groupby(images.RUN).validation_error.last().mean()
        found["from_other_early"] = early.irrelevant_early.mean()
    return found


EXPERIMENT = Experiment(row=ArchitectureRow, plan=plan, headline=headline, reads=images.reads)
