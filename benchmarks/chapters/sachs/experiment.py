"""Every method on both samples, against the biologists' consensus graph."""

from collections.abc import Iterator
from functools import partial
from itertools import product

import networkx as nx
import numpy as np

from ...datasets import sachs
from ...datasets.registry import named
from ...harness.experiment import Experiment, Job, Scores
from ...harness.fetching import missing
from ...harness.results import Results
from ...harness.trials import Outcome, Trial
from ...harness.workspace import Workspace
from ...tasks.discovery import SCALES, GraphRow, discovery_trial, edge_table, measured, size
from .. import PAPER
from .recipes import Settings


def plan(settings: Settings, workspace: Workspace) -> Iterator[Job]:
    if missing(folder := workspace.data / "sachs"):
        return
    tables = {sample: sachs.proteins(folder, sample) for sample in settings.samples}
    consensus = sachs.consensus(folder)
    for (name, method), scale, sample, seed in product(
        settings.chosen(settings.recipes).items(), SCALES, tables, range(settings.seeds)
    ):
        if not method.runs_on(sample):
            continue
        labels = {"part": scale, "method": name, "setting": sample, "seed": seed}
        table = SCALES[scale](tables[sample])
        trial = discovery_trial(settings.stepped(name, method), table, labels, settings.limit)
        truth = nx.to_numpy_array(consensus, list(tables[sample])).astype(bool)
        yield Job(trial, partial(score, truth=truth), size(trial))


def score(trial: Trial, outcome: Outcome, truth: np.ndarray) -> Scores:
    row, tables = GraphRow(**trial.labels, **measured(outcome, truth)), {}
    if row.seed == 0:
        names = list(trial.arguments["table"])
        tables["consensus"] = edge_table(truth, names)
        tables["edges"] = edge_table(outcome.values.get("graph", 0 * truth), names)
    return Scores([row], tables)


def headline(results: Results) -> dict[str, float]:
    return results.select(method=PAPER, part="raw")[["shd", "f1"]].mean(skipna=False).to_dict()


EXPERIMENT = Experiment(row=GraphRow, plan=plan, headline=headline, reads=lambda _: named("sachs"))
