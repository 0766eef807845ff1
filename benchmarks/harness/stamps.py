"""What each chapter's results and page are made from, so that only those that changed run again."""

import hashlib
import json
from collections.abc import Iterable
from importlib import metadata, resources
from pathlib import Path

from .files import write_json
from .workspace import Workspace

STAMP = "inputs.json"


def write_library(workspace: Workspace) -> None:
    """Note the library's source and every installed version, wherever they are installed."""
    package = Path(str(resources.files("pc_engine")))
    versions = {found.name: found.version for found in metadata.distributions()}
    note = {"source": _digest(package.rglob("*.py")), **dict(sorted(versions.items()))}
    write_json(workspace.output / "library.json", note)


def write_inputs(workspace: Workspace) -> None:
    """Call it after `write_library`, with the data in place."""
    from .data import missing

    benchmarks = workspace.root / "benchmarks"
    code = _digest([*benchmarks.rglob("*.py"), *benchmarks.rglob("*.csv")])
    for name in workspace.chapters:
        used = workspace.chosen([name])
        settings = json.dumps([workspace.settings(chapter) for chapter in used], default=str)
        inputs = {
            "library": _digest([workspace.output / "library.json"]),
            "code": code,
            "notebook": _digest([workspace.root / "notebooks" / f"{name}.py"]),
            # A page quotes the recorded verdicts, and names the papers' figures.
            "quoted": _digest(
                [
                    *benchmarks.glob(f"reference/*/{name}/*"),
                    workspace.root / "book" / "figures.yaml",
                ]
            ),
            "settings": hashlib.sha256(settings.encode()).hexdigest(),
            "missing": [missing(chapter, workspace) for chapter in used],
        }
        write_json(_inputs(name, workspace), inputs)


def is_current(chapter: str, workspace: Workspace) -> bool:
    stamp = workspace.output / chapter / STAMP
    made = [stamp, workspace.page(chapter), *map(stamp.with_name, ["run.json", "metrics.json"])]
    inputs = _inputs(chapter, workspace).read_bytes()
    return all(path.exists() for path in made) and stamp.read_bytes() == inputs


def mark_current(chapter: str, workspace: Workspace) -> None:
    (workspace.output / chapter / STAMP).write_bytes(_inputs(chapter, workspace).read_bytes())


def mark_stale(chapter: str, workspace: Workspace) -> None:
    (workspace.output / chapter / STAMP).unlink(missing_ok=True)


def _inputs(chapter: str, workspace: Workspace) -> Path:
    return workspace.output / "inputs" / f"{chapter}.json"


def _digest(paths: Iterable[Path]) -> str:
    digest = hashlib.sha256()
    for path in sorted(paths):
        digest.update(path.read_bytes())
    return digest.hexdigest()
