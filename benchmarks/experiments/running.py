"""Generate, run or read an experiment by its name."""

import time
from importlib import import_module

from ..datasets import synthetic
from ..provenance import provenance
from ..results import Results
from ..workspace import Workspace


def generate(name: str, workspace: Workspace) -> None:
    datasets = import_module(f".{name}", __package__).generate(workspace.settings(name)["data"])
    synthetic.save(workspace.data / f"{name}.npz", datasets)


def run(name: str, workspace: Workspace) -> Results:
    """Run the experiment and save its results; or, in a recorded workspace, only read them."""
    if not workspace.recorded:
        settings, start = workspace.settings(name), time.perf_counter()
        results = import_module(f".{name}", __package__).run(settings, workspace)
        results.run = {"seconds": round(time.perf_counter() - start, 1), "settings": settings}
        results.run |= provenance(workspace.root)
        results.save(workspace.results / name)
    return Results.load(workspace.results / name)
