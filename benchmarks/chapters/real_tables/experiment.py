"""Each method's arrows, against an expert's tiers, pairs with a known cause, and experiments."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import cycle, islice
from math import nan
from typing import NamedTuple

import networkx as nx
import numpy as np
import pandas as pd

from ...datasets import messy, sachs, tiered, tuebingen
from ...datasets.registry import named
from ...harness.experiment import Experiment, Job, Scores
from ...harness.fetching import Source, missing
from ...harness.results import Results
from ...harness.rows import Gain, Loss, Row
from ...harness.trials import Outcome, Trial
from ...harness.workspace import Workspace
from ...metrics.graphs import edge_scores
from ...tasks.discovery import discovery_trial, edge_table, size
from .. import OURS
from .recipes import PAIRS, SACHS, SIMULATED, TIERS, Settings

SOURCES = {TIERS: "tiered", PAIRS: "tuebingen", SACHS: "sachs"}


@dataclass(kw_only=True)
class ArrowRow(Row):
    """`setting` is the table.

    Attributes:
        weight: What it counts for in its part.
        edges: The pairs of columns that the method joins.
        judged: Those of them whose order is known.
        forwards, backwards: Those that it directs with that order, and against it.
        shd: Wrong edges, where the whole graph is known.
    """

    weight: float = 1
    edges: float = nan
    judged: float = nan
    forwards: Gain = nan
    backwards: Loss = nan
    shd: Loss = nan


class Case(NamedTuple):
    """`before` says which columns are known to come before which, row → column."""

    part: str
    name: str
    table: pd.DataFrame
    before: np.ndarray
    weight: float = 1
    interventions: list[str | None] | None = None


def reads(settings: Settings) -> dict[str, Source]:
    return named(*(name for part, name in SOURCES.items() if part in settings.running()))


def cases(settings: Settings, workspace: Workspace) -> Iterator[Case]:
    folders = {part: workspace.data / name for part, name in SOURCES.items()}
    parts = {*settings.running()} - {part for part in folders if missing(folders[part])}
    if TIERS in parts:
        for name in tiered.TABLES:
            yield Case(TIERS, name, *tiered.tiered_table(folders[TIERS], name))
    if PAIRS in parts:
        chosen = islice(tuebingen.pairs(folders[PAIRS]), 0, None, settings.every)
        for number, table, first_causes, weight in chosen:
            before = np.eye(2, k=1 if first_causes else -1, dtype=bool)
            yield Case(PAIRS, f"pair {number}", table, before, weight)
    if SIMULATED in parts:
        for seed, rows in zip(range(settings.seeds), cycle(settings.rows)):
            # The method was developed on seeds from 100 to 499.
            table, dag = messy.load(1000 + seed, "ER1-2", rows)
            yield Case(SIMULATED, f"pair {seed}", table, _matrix(dag, table))
    if SACHS in parts:
        table = sachs.proteins(folders[SACHS], "pooled")
        truth = _matrix(sachs.consensus(folders[SACHS]), table)
        yield Case(SACHS, "with interventions", table, truth, interventions=sachs.targets())


def plan(settings: Settings, workspace: Workspace) -> Iterator[Job]:
    for case in cases(settings, workspace):
        for name, method in settings.chosen(settings.recipes).items():
            if not method.runs_on(case.part):
                continue
            if case.interventions and method.interventions:
                method = method.with_options(interventions=case.interventions)
            table = case.table if method.as_read else _coded(case.table)
            labels = {"part": case.part, "method": name, "setting": case.name, "seed": 0}
            trial = discovery_trial(method, table, labels, settings.limit)
            yield Job(trial, partial(score, case=case), size(trial))


def score(trial: Trial, outcome: Outcome, case: Case) -> Scores:
    row = ArrowRow(**trial.labels, weight=case.weight)
    if outcome.status != "ok":
        return Scores([row])
    found = outcome.values["graph"]
    joined, arrows = found | found.T, found & ~found.T
    row.edges, row.judged = np.triu(joined).sum(), (joined & case.before).sum()
    row.forwards, row.backwards = (arrows & case.before).sum(), (arrows & case.before.T).sum()
    if case.part == SACHS:
        row.shd = edge_scores(case.before, found)["shd"]
    if row.method != OURS or case.part not in (TIERS, SACHS):
        return Scores([row])
    names = list(case.table)
    return Scores(
        [row], {"edges": edge_table(found, names), "known": edge_table(case.before, names)}
    )


def totals(results: Results, part: str) -> pd.DataFrame:
    """Return each method's weighted counts, and the `share` of its arrows that are backwards."""
    trials = results.select(part=part, status="ok")
    counts = trials[["edges", "judged", "forwards", "backwards"]].assign(tables=1)
    sums = counts.mul(trials.weight, axis=0).groupby(trials.method, sort=False).sum()
    directed = sums.forwards + sums.backwards
    return sums.assign(directed=directed, share=sums.backwards / directed)


def headline(results: Results) -> dict[str, float]:
    ours = results.select(method=OURS).groupby("part", sort=False)
    return ours.backwards.mean(skipna=False).add_suffix(" / backwards").to_dict()


def _matrix(dag: nx.DiGraph, table: pd.DataFrame) -> np.ndarray:
    return nx.to_numpy_array(dag, list(table)).astype(bool)


def _coded(table: pd.DataFrame) -> pd.DataFrame:
    labels = table.select_dtypes(exclude="number")
    return table.assign(**{name: labels[name].factorize()[0] for name in labels}).astype(float)


EXPERIMENT = Experiment(row=ArrowRow, plan=plan, headline=headline, reads=reads)
