import json

import pytest
import yaml

from benchmarks.harness.trials import pool
from benchmarks.harness.trials.trial import execute
from benchmarks.harness.workspace import Workspace


@pytest.fixture
def in_this_process(monkeypatch):
    """Trials run here, so that a patched engine shows."""

    def outcomes(waiting, store, deadline, alone=False):
        while waiting:
            key, trial = waiting.take()
            yield key, execute(trial, store.checkpoints(key))

    monkeypatch.setattr(pool, "outcomes", outcomes)


@pytest.fixture
def scratch(tmp_path):
    """The `quick` profile with this checkout's chapters and record, and results of its own."""
    for name in ("benchmarks", "book", "params.yaml"):
        (tmp_path / name).symlink_to(Workspace.root / name)
    return Workspace("quick", root=tmp_path)


@pytest.fixture(scope="session")
def tiny_parameters():
    """A `params.yaml` whose `quick` profile takes seconds. It has every chapter's settings."""
    workspace = Workspace("quick")
    quick = json.loads(json.dumps({name: workspace.settings(name) for name in workspace.chapters}))
    queries, discovery, end_to_end, speed = map(
        quick.get, ["queries", "discovery", "end_to_end", "speed"]
    )
    small = {"seeds": 2, "rows": 500, "test_rows": 100, "graphs": ["confounder"]}
    queries["data"] |= small | {"robustness": {"chain of 4": {"graph": "path", "length": 4}}}
    queries["intervention"] = {"nodes": [5], "seeds": [0, 2], "rows": 4, "steps": 5}
    end_to_end["data"] |= small
    discovery["data"] |= {"graphs": ["ER2"], "nodes": [10]}
    discovery["methods"] = {n: discovery["methods"][n] for n in ("PC graph", "Sort by variance")}
    discovery["methods"]["PC graph"] = {"adapter": "pc_graph", "options": {"steps": 800}}
    small = {"nodes": {"image": 40, "a": 30, "b": 20, "label": 10}, "batch": 16, "steps": 3}
    speed["networks"] = {"small": speed["networks"]["six clusters"] | small}
    for name in ("classification", "architecture", "coloured", "depth"):
        for part in quick[name]["parts"].values():
            part["seeds"] = [0]
            for options in (m["options"] for m in part["methods"].values() if "adapter" in m):
                options["epochs"] = 0.1
                if isinstance(options["hidden"], list):
                    options["hidden"] = [8] * len(options["hidden"])
                if options.get("fine_tuning"):
                    options["fine_tuning"]["epochs"] = 0.1
    quick["injection_synthetic"]["recipe"]["epochs"] = 2
    quick["injection_synthetic"]["groups"][1]["epochs"] = 2
    quick["injection_survival"]["shift"] |= {"seeds": 2, "rows": 60}
    quick["injection_real"]["recipe"]["epochs"] = 2
    quick["effects"] |= {"controls": ["experimental"]}
    quick["effects"]["coverage"] |= {"sets": 2, "rows": 100}
    speed["castle"]["fits"] = 2
    speed["painting"] |= {"width": 16, "batch": 8}
    speed["search"] = [plan | {"graphs": ["ER2-10"]} for plan in speed["search"]]
    board = quick["leaderboard"]
    board["methods"] = {n: board["methods"][n] for n in ("pc-engine", "FLOP", "Empty graph")}
    board["regimes"] = {n: board["regimes"][n] for n in ("few rows", "light tunnel")}
    return yaml.safe_dump({"profile": "quick", "quick": quick}, sort_keys=False)
