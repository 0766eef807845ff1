"""The settings that a method's entry in `params.yaml` stands for."""

import copy
from collections.abc import Iterator
from itertools import product

from .workspace import Settings


def describe(options: Settings) -> str:
    return ", ".join(f"{name} = {value}" for name, value in options.items())


def points(grid: Settings) -> list[Settings]:
    """Return every combination of the grid's values. An empty grid has one, which is empty."""
    return [dict(zip(grid, values, strict=True)) for values in product(*grid.values())]


def changed(options: Settings, changes: Settings) -> Settings:
    """Return a copy with `changes`, whose key `a.b` is option `b` inside option `a`."""
    options = copy.deepcopy(options)
    for key, value in changes.items():
        outer, _, inner = key.rpartition(".")
        (options[outer] if outer else options)[inner] = value
    return options


def entries(parts: Settings) -> Iterator[tuple[Settings, Settings, Settings]]:
    """Yield (labels, method, options) for each part, method, setting, point of a grid and seed.

    A part has `seeds`, `settings` and `methods`. A method has its `options`, and may have
    `settings` of its own, changes to make `for` a setting, and a `grid` of options to cross.
    """
    for part, plan in parts.items():
        for name, method in plan["methods"].items():
            grid, settings = method.get("grid", {}), method.get("settings", plan["settings"])
            for setting, point, seed in product(settings, points(grid), plan["seeds"]):
                labels = {"part": part, "method": name, "setting": setting, "seed": seed}
                changes = method.get("for", {}).get(setting, {}) | point
                options = changed(method.get("options", {}), changes)
                yield labels | {"options": describe(point) or "as listed"}, method, options
