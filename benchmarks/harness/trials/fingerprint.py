"""The hash that a trial is stored under: its arguments, its code, and that code's libraries."""

import ast
import hashlib
import json
import platform
import sys
from collections.abc import Iterator
from functools import cache
from importlib import metadata
from importlib.util import resolve_name
from pathlib import Path

import numpy as np
import pandas as pd

from .trial import Trial

# Rivals compute with these, though their adapters do not import them.
NUMERICAL_LIBRARIES = ("numpy", "scipy", "sklearn")


def fingerprints(trials: list[Trial]) -> list[str]:
    codes = {modules: code(modules) for modules in {trial.modules for trial in trials}}
    return [_digest([trial.function, trial.arguments, codes[trial.modules]]) for trial in trials]


def _digest(content: object) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True, default=_plain).encode()).hexdigest()


def _plain(value: object) -> object:
    if isinstance(value, pd.DataFrame):
        return [[name, column.to_numpy()] for name, column in value.items()]
    if isinstance(value, np.ndarray | np.generic):
        if value.dtype == object:
            return value.tolist()
        return [value.dtype.str, value.shape, hashlib.sha256(value.tobytes()).hexdigest()]
    raise TypeError(f"A trial takes plain values, arrays and tables, not {type(value).__name__}.")


def code(modules: tuple[str, ...]) -> str:
    """Hash every source module that `modules` reach, and the versions of what those import."""
    sources: dict[str, str] = {}
    libraries = set(NUMERICAL_LIBRARIES)
    waiting = list(modules)
    while waiting:
        module = waiting.pop()
        if (path := _source_file(module)) is None:
            libraries.add(module.partition(".")[0])
        elif module not in sources:
            tree = _parse(path)
            sources[module] = ast.dump(tree)
            waiting += [_defining_module(*found) for found in _imports(tree, module, path)]
    versions = {
        name: metadata.version(name)
        for library in libraries
        for name in _distributions().get(library, [])
    }
    return _digest([sources, versions, platform.python_version()])


@cache
def _distributions() -> dict[str, list[str]]:
    return dict(metadata.packages_distributions())


def _source_file(module: str) -> Path | None:
    """Find a module of the project or of the user, without importing it."""
    top = module.partition(".")[0]
    if top in sys.stdlib_module_names or (top in _distributions() and top != "pc_engine"):
        return None
    for folder in sys.path:
        stem = Path(folder, *module.split("."))
        for path in (stem / "__init__.py", stem.with_suffix(".py")):
            if path.is_file():
                return path
    return None


def _parse(path: Path) -> ast.Module:
    """Parse without comments and docstrings: rewording them voids no trial."""
    try:
        tree = ast.parse(path.read_bytes())
    except SyntaxError:  # Its own trials will fail, and say why.
        return ast.parse("")
    for node in ast.walk(tree):
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef) and ast.get_docstring(
            node
        ):
            del node.body[0]
    return tree


def _imports(tree: ast.Module, module: str, path: Path) -> Iterator[tuple[str, str | None]]:
    """Yield (module, name) for `from module import name`, and (module, None) for `import`."""
    package = module if path.name == "__init__.py" else module.rpartition(".")[0]
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from ((alias.name, None) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            origin = resolve_name("." * node.level + (node.module or ""), package)
            yield from ((origin, alias.name) for alias in node.names)


def _defining_module(module: str, name: str | None) -> str:
    """Follow a name through a package's re-exports, so that its siblings stay out of the hash."""
    path = _source_file(module)
    if name is None or path is None or path.name != "__init__.py":
        return module
    if _source_file(f"{module}.{name}"):
        return f"{module}.{name}"
    for origin, exported in _imports(_parse(path), module, path):
        if exported == name:
            return _defining_module(origin, name)
    return module
