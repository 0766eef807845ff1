"""Each call that users make, in Python and through the command, beside a peer that does its job."""

import os
import resource
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property, partial
from importlib import import_module
from pathlib import Path
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd
import psutil

import pc_engine as pce

from ...datasets.designs import Question
from ...harness.trials import packed
from ...harness.workspace import Options
from .. import OURS
from ..textbook.recipes import TREES
from . import tables
from .recipes import COMMANDS, EXPLAINED_ROWS, FIRST_REPORT, GIVEN_ROWS, PEERS

# A call is repeated up to this often, until it has had these seconds, and the median counts.
REPEATS, ENOUGH_SECONDS = 5, 1.0

Call = Callable[[], object]


def contest(
    table: str, shape: Options, calls: list[str], peers: list[str]
) -> dict[str, np.ndarray]:
    """Time the `calls` on one of the `tables`. The peer of each call in `peers` is timed too."""
    found = []
    with tempfile.TemporaryDirectory() as scratch, warnings.catch_warnings(action="ignore"):
        # Imports and compiled code are loaded first, on another table.
        warm = Calls(tables.curved(300, 5), Path(scratch, "warm"))
        timed = Calls(case := getattr(tables, table)(**shape), Path(scratch, "timed"))
        for name in calls:
            for method in [OURS, *([PEERS[name]] if name in peers else [])]:
                if name not in COMMANDS:
                    warm.of(name, method)()
                labels = {"method": method, "setting": name, "rows": len(case.table)}
                found.append(
                    labels | {"nodes": case.table.shape[1]} | _timed(timed.of(name, method))
                )
    return packed(rows=pd.DataFrame(found))


class Calls:
    """What is asked of one table. What a call needs first, such as a fit, is not in its time."""

    def __init__(self, case: tables.Case, folder: Path) -> None:
        folder.mkdir()
        table, self.graph, self.treatment, self.outcome = case
        self.csv, self.saved = folder / "table.csv", folder / "model.pce"
        table.to_csv(self.csv, index=False)
        self.table = pce.read_table(self.csv)  # As the command will read it.

    def of(self, name: str, method: str) -> Call:
        if name in COMMANDS:
            return self._command(name)
        return self._ours(name) if method == OURS else self._peer(name)

    def _ours(self, name: str) -> Call:
        table, ends = self.table, (self.treatment, self.outcome)
        x, y = table.drop(columns=self.outcome), table[self.outcome]
        network = (pce.CastleClassifier if y.nunique() == 2 else pce.CastleRegressor)(
            random_state=0
        )
        rows, do, seen = len(table), self._usual(self.treatment), self._usual(self.outcome)
        ways: dict[str, Callable[[], Call]] = {
            "read_table": lambda: partial(pce.read_table, self.csv),
            "discover": lambda: partial(pce.discover, table),
            "fit": lambda: self._fit,
            "fit and effect": lambda: lambda: self._fit().effect(*ends),
            "check": lambda: self._model.check,
            "effect": lambda: partial(self._model.effect, *ends),
            "effect_by_row": lambda: partial(self._model.effect_by_row, table, *ends),
            "mediation": lambda: partial(self._model.mediation, *ends, through=self._mediators),
            "sample": lambda: partial(self._model.sample, rows, do=do),
            "sample, given": lambda: partial(self._model.sample, GIVEN_ROWS, given=seen),
            "counterfactual": lambda: partial(self._model.counterfactual, table, do),
            "explain": lambda: partial(self._model.explain, table[:EXPLAINED_ROWS], self.outcome),
            "fill": lambda: partial(self._model.fill, table),
            "save": lambda: partial(self._model.save, self.saved),
            "load": lambda: partial(pce.load, self._saved(), table),
            "CASTLE, fit": lambda: partial(network.fit, x[y.notna()], y.dropna()),
            "CASTLE, predict": lambda: partial(network.fit(x[y.notna()], y.dropna()).predict, x),
        }
        return ways[name]()

    def _peer(self, name: str) -> Call:
        """Each gets complete rows of numbers, if it takes no other."""
        if name == "read_table":
            return partial(pd.read_csv, self.csv)
        numbers, do = self.table.dropna().astype(float), self._usual(self.treatment)
        if name == "discover":
            return partial(_adapter("flop").discover, numbers, 0, restarts=0)
        if name in ("effect", "fit and effect"):
            ends = self.treatment, self.outcome
            question = Question(numbers, [*map(str, self._model.effect(*ends).adjusted_for)], *ends)
            return partial(_adapter("double_ml").estimate, question, TREES.options())
        if name == "fit":
            return self._fit_gcm
        if name == "sample":
            return partial(self._gcm.sample, len(numbers), do=do, seed=0)
        if name == "counterfactual":
            return partial(self._gcm.counterfactual, numbers, do)
        return partial(self._gcm.explain, numbers[:EXPLAINED_ROWS], self.outcome)

    def _command(self, name: str) -> Call:
        question = ["--treatment", self.treatment, "--outcome", self.outcome]
        graph, out = self.csv.with_name("graph.gml"), ["--out", self.csv.with_name("out.csv")]
        nx.write_gml(self.graph, graph)
        report = ["report", self.csv, *question, "--out", self.csv.with_suffix(".html")]
        arguments = {
            "pc-engine discover": lambda: ["discover", self.csv, *out],
            "pc-engine fit": lambda: ["fit", self.csv, "--graph", graph, "--out", self.saved],
            "pc-engine query": lambda: [
                "query",
                self._saved(),
                "--data",
                self.csv,
                *question,
                *out,
            ],
        }.get(name, lambda: report)()
        return partial(_run, arguments, compiles=name == FIRST_REPORT)

    @cached_property
    def _model(self) -> pce.CausalModel:
        return self._fit()

    @cached_property
    def _gcm(self) -> Any:
        return self._fit_gcm()

    def _fit_gcm(self) -> Any:
        return _adapter("dowhy_gcm").Model(self.graph, self.table.dropna().astype(float), 0, "GOOD")

    @property
    def _mediators(self) -> set[str]:
        return nx.descendants(self.graph, self.treatment) & nx.ancestors(self.graph, self.outcome)

    def _fit(self) -> pce.CausalModel:
        return pce.CausalModel(self.graph).fit(self.table)

    def _saved(self) -> Path:
        self._model.save(self.saved)
        return self.saved

    def _usual(self, name: str) -> dict[str, float]:
        return {name: self.table[name].quantile(0.75, interpolation="nearest")}


def _adapter(name: str) -> Any:
    """Only the larger profiles install every peer."""
    return import_module(f"...methods.{name}", __package__)


def _timed(call: Call) -> dict[str, float]:
    runs: list[dict[str, float]] = []
    while len(runs) < REPEATS and sum(run["seconds"] for run in runs) < ENOUGH_SECONDS:
        start, spent, result = time.perf_counter(), _processor_seconds(), call()
        seconds, spent = time.perf_counter() - start, _processor_seconds() - spent
        peak = result if isinstance(result, float) else np.nan
        runs.append({"seconds": seconds, "processor_seconds": spent, "peak_gb": peak})
    return dict(pd.DataFrame(runs).median().items())


def _processor_seconds() -> float:
    return time.process_time() + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def _run(arguments: list[Any], compiles: bool) -> float:
    """Return the command's peak gigabytes. If it `compiles`, it finds no compiled code."""
    command, peak = [sys.executable, "-m", "pc_engine", *map(str, arguments)], 0
    with tempfile.TemporaryDirectory() as cache, tempfile.TemporaryFile("w+") as said:
        environment = os.environ | ({"NUMBA_CACHE_DIR": cache} if compiles else {})
        process = psutil.Popen(command, stdout=said, stderr=said, env=environment)
        while process.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, process.memory_info().rss)
            time.sleep(0.02)
        said.seek(0)
        # A report whose answer is a refusal exits with 2, and has done all the work.
        if process.returncode and "Wrote " not in (text := said.read()):
            raise RuntimeError(text)
    return peak / 2**30
