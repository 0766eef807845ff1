"""The hashes that a trial is stored and recorded under."""

import ast
import hashlib
import json
import platform
import sys
from collections.abc import Callable
from functools import cache
from importlib import metadata
from importlib.util import resolve_name
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from .trial import Trial

# Rivals compute with these, though their adapters do not import them.
NUMERICAL_LIBRARIES = ("numpy", "scipy", "sklearn")
DOCUMENTED = (ast.Module, ast.ClassDef, ast.FunctionDef)

# (module, name) for `from module import name`, and (module, None) for `import module`.
Import = tuple[str, str | None]


def fingerprints(trials: list[Trial]) -> list[str]:
    """Hash all that decides each trial's outcome on this machine."""
    codes = {modules: code(modules) for modules in {trial.modules for trial in trials}}
    return _digests([[t.function, t.arguments, codes[t.modules]] for t in trials], _exactly)


def identities(trials: list[Trial]) -> list[str]:
    """Hash what each trial is asked to do. Neither its code nor the machine changes that."""
    asked = [[t.function.rpartition(".")[2], dict(t.labels), t.arguments] for t in trials]
    return [digest[:20] for digest in _digests(asked, _roughly)]


def _digests(contents: list[Any], summary: Callable[[np.ndarray], str]) -> list[str]:
    # Many trials share one large array. Holding it keeps its id from being used again.
    seen: dict[int, tuple[object, object]] = {}

    def plain(value: object) -> object:
        if id(value) not in seen:
            seen[id(value)] = value, _plain(value, summary)
        return seen[id(value)][1]

    texts = (json.dumps(content, sort_keys=True, default=plain) for content in contents)
    return [hashlib.sha256(text.encode()).hexdigest() for text in texts]


def _plain(value: object, summary: Callable[[np.ndarray], str]) -> object:
    if isinstance(value, pd.DataFrame):
        return [[name, _plain(column.to_numpy(), summary)] for name, column in value.items()]
    if isinstance(value, np.ndarray | np.generic):
        if value.dtype == object:
            return value.tolist()
        return [value.dtype.str, value.shape, summary(np.asarray(value))]
    raise TypeError(f"A trial takes plain values, arrays and tables, not {type(value).__name__}.")


def _exactly(array: np.ndarray) -> str:
    return hashlib.sha256(array.tobytes()).hexdigest()


def _roughly(array: np.ndarray) -> str:
    """Generated data differ in their last bits between processors, so floats keep five digits."""
    if array.dtype.kind != "f":
        return _exactly(array)
    sizes = np.abs(np.nan_to_num(array.astype(float))).ravel()
    # Weights that depend on the place tell shuffled rows apart.
    return f"{sizes @ (np.arange(len(sizes)) * np.pi % 1 + 1):.4e}"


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
            sources[module], imports = _read(module, path)
            waiting += [_defining_module(*found) for found in imports]
    versions = {name: _version(name) for top in libraries for name in _distributions().get(top, [])}
    return _digests([[sources, versions, platform.python_version()]], _exactly)[0]


_version = cache(metadata.version)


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


def _read(module: str, path: Path) -> tuple[str, list[Import]]:
    package = module if path.name == "__init__.py" else module.rpartition(".")[0]
    return _parse(path.read_bytes(), package)


@cache
def _parse(source: bytes, package: str) -> tuple[str, list[Import]]:
    """Return the syntax tree, without comments and docstrings, and what it imports."""
    try:
        tree = ast.parse(source)
    except SyntaxError:  # Its own trials will fail, and say why.
        return "", []
    imports: list[Import] = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            imports += [(alias.name, None) for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            origin = resolve_name("." * node.level + (node.module or ""), package)
            imports += [(origin, alias.name) for alias in node.names]
        elif isinstance(node, DOCUMENTED) and ast.get_docstring(node):
            del node.body[0]
    return ast.dump(tree), imports


def _defining_module(module: str, name: str | None) -> str:
    """Follow a name through a package's re-exports, so that its siblings stay out of the hash."""
    path = _source_file(module)
    if name is None or path is None or path.name != "__init__.py":
        return module
    if _source_file(f"{module}.{name}"):
        return f"{module}.{name}"
    for origin, exported in _read(module, path)[1]:
        if exported == name:
            return _defining_module(origin, name)
    return module
