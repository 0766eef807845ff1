"""Make an experiment's data, and run or read it, by its name."""

import time
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module

from ..datasets import registry
from . import synthetic
from .provenance import provenance
from .results import Results
from .workspace import Workspace


def generate(name: str, workspace: Workspace) -> None:
    datasets = import_module(f".{name}", __package__).generate(workspace.settings(name)["data"])
    synthetic.save(workspace.data / f"{name}.npz", datasets)


def fetch(name: str, workspace: Workspace) -> str:
    """Fetch a data set or a group of them. Return advice on those that cannot be had."""
    from . import fetching  # In a notebook, importing pooch prints a warning.

    folder = workspace.data / name
    folders = {source: folder / source for source in registry.GROUPS.get(name, ())}
    advice = (fetching.fetch(*pair) for pair in (folders or {name: folder}).items())
    return "\n".join(filter(None, advice))


def run(name: str, workspace: Workspace) -> Results:
    """Run the experiment and save its results; or, in a recorded workspace, only read them."""
    if not workspace.recorded:
        settings, start = workspace.settings(name), time.perf_counter()
        with ThreadPoolExecutor() as thread:  # Naming the processor takes a second.
            made_with = thread.submit(provenance, workspace.root)
            results = import_module(f".{name}", __package__).run(settings, workspace)
        results.run = {"seconds": round(time.perf_counter() - start, 1), "settings": settings}
        results.run |= made_with.result()
        results.save(workspace.results / name)
    return Results.load(workspace.results / name)
