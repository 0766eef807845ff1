"""The settings that a method's entry in `params.yaml` stands for."""

import copy
import random
from collections import defaultdict
from collections.abc import Iterator
from itertools import product

from .workspace import Options


def describe(options: Options) -> str:
    return ", ".join(f"{name} = {value}" for name, value in options.items())


def points(grid: Options) -> list[Options]:
    """Return every combination of the grid's values. An empty grid has one, which is empty."""
    return [dict(zip(grid, values, strict=True)) for values in product(*grid.values())]


def changed(options: Options, changes: Options) -> Options:
    """Return a copy with `changes`, whose key `a.b` is option `b` inside option `a`."""
    options = copy.deepcopy(options)
    for key, value in changes.items():
        outer, _, inner = key.rpartition(".")
        (options[outer] if outer else options)[inner] = value
    return options


def entries(parts: Options) -> Iterator[tuple[Options, Options, Options]]:
    """Yield (labels, method, options) for each part, method, setting, set of changes and seed.

    A part has `seeds`, `settings` and `methods`. A method has its `options`, and may have `seeds`
    and `settings` of its own, and changes to make `for` a setting. Its named `variants`, the points
    of its `sample` and those of its `grid` are crossed.
    """
    for part, plan in parts.items():
        for name, method in plan["methods"].items():
            for setting in method.get("settings", plan["settings"]):
                variants = method.get("variants", {"": {}}).items()
                grids = _sampled(method.get("sample"), setting), points(method.get("grid", {}))
                seeds = seeds_of(plan, name, setting)
                for (variant, own), drawn, point, seed in product(variants, *grids, seeds):
                    changes = method.get("for", {}).get(setting, {}) | own | drawn | point
                    words = ", ".join(filter(None, [variant, describe(drawn | point)]))
                    labels = {"part": part, "method": name, "setting": setting, "seed": seed}
                    options = changed(method.get("options", {}), changes)
                    yield labels | {"options": words or "as listed"}, method, options


def seeds_of(part: Options, method: str, setting: str) -> list[int]:
    """A method's own `seeds` are a list, or a list for each setting that has its own."""
    own = part["methods"][method].get("seeds", {})
    return own if isinstance(own, list) else own.get(setting, part["seeds"])


def _sampled(sample: Options | None, setting: str) -> list[Options]:
    """Return `size` random points of the grid `of`. A larger sample begins with the same ones.

    The values of the option named by `strata` take turns.
    """
    if not sample:
        return [{}]
    # Of all draws, Python keeps only `random()` the same in every version.
    draw = random.Random(setting).random
    strata = defaultdict[object, list[Options]](list)
    for point in sorted(points(sample["of"]), key=lambda _: draw()):
        strata[point[sample["strata"]] if "strata" in sample else None].append(point)
    in_turn = [point for turn in zip(*strata.values(), strict=True) for point in turn]
    return in_turn[: sample["size"]]
