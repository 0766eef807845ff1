"""The causal model's time on many rows, and the report's."""

import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import psutil

from pc_engine import CausalModel

from ...datasets import scms
from ...datasets.additive import additive
from ...datasets.random_graphs import as_table
from ...harness.trials import packed
from ...harness.workspace import Options

COLUMNS = 20


def contest(plan: Options) -> dict[str, np.ndarray]:
    timed = {
        "counterfactuals on the butterfly": map(_counterfactuals, plan["counterfactual_rows"]),
        f"report on {COLUMNS} columns": map(_report, plan["report_rows"]),
    }
    found = [{"setting": name, **row} for name, rows in timed.items() for row in rows]
    return packed(rows=pd.DataFrame(found))


def _counterfactuals(rows: int) -> dict[str, float]:
    drawn = scms.draw("butterfly", False, 0, {"rows": 3000, "test_rows": rows})
    model = CausalModel(scms.as_dag(drawn["weights"])).fit(as_table(drawn["train"]))
    facts, start = as_table(drawn["test"]), time.perf_counter()
    model.counterfactual(facts, {"X1": 1})
    return {"rows": rows, "seconds": time.perf_counter() - start}


def _report(rows: int) -> dict[str, float]:
    """The whole command, on curved data with two labelled columns and some empty cells."""
    drawn = additive(COLUMNS, 2, rows, 0, "sigmoid")
    table, graph = as_table(drawn["data"]).round(4), scms.as_dag(drawn["graph"])
    treatment, *_, outcome = nx.dag_longest_path(graph)
    first, second, third, *_ = table.columns.drop([treatment, outcome])
    table[[first, second]] = np.where(table[[first, second]] > 0, "yes", "no")
    table.loc[::20, third] = np.nan
    with tempfile.TemporaryDirectory() as scratch:
        table.to_csv(data := Path(scratch, "data.csv"), index=False)
        command = [sys.executable, "-m", "pc_engine", "report", str(data), "--out", f"{data}.html"]
        command += ["--treatment", treatment, "--outcome", outcome]
        start, peak = time.perf_counter(), 0
        process = psutil.Popen(command, stderr=subprocess.DEVNULL)
        while process.poll() is None:
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))
            time.sleep(0.05)
        if process.returncode:
            raise subprocess.CalledProcessError(process.returncode, command)
    return {"rows": rows, "seconds": time.perf_counter() - start, "peak_gb": peak / 2**30}
