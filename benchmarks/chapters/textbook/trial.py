"""What a worker runs: one method on some studies. It never sees the truth."""

import resource
import time
import warnings
from collections.abc import Mapping, Sequence
from pkgutil import resolve_name
from typing import Any

import numpy as np

from ...datasets import designs
from ...datasets.designs import Question

Options = Mapping[str, Any]
ENDS = "estimate", "low", "high"


def _answer(adapter: str, options: Options, question: Question) -> dict[str, Any]:
    with warnings.catch_warnings(action="ignore"):  # Ours are in the answer's text.
        return resolve_name(f"{adapter}:estimate")(question, **options)


def study(adapter: str, options: Options, **question: Any) -> dict[str, Any]:
    return _answer(adapter, options, Question(**question))


def intervals(
    adapter: str, options: Options, design: str, size: Sequence[int], seeds: Sequence[int]
) -> dict[str, Any]:
    rows, columns = size
    found = [_answer(adapter, options, designs.simulated(design, rows, columns, s)) for s in seeds]
    return {name: [answer.get(name, np.nan) for answer in found] for name in ENDS}


def by_row(adapter: str, options: Options, rows: int, columns: int, seed: int) -> dict[str, Any]:
    new = designs.row_effects("steps", rows, columns, seed).drop(columns="effect")
    question = designs.simulated("steps", rows, columns, seed)
    with warnings.catch_warnings(action="ignore"):
        return {"each": resolve_name(f"{adapter}:by_row")(question, new, **options)}


def timed(adapter: str, options: Options, rows: int, columns: int) -> dict[str, Any]:
    """Time one answer, after a small one has loaded the code. Memory is the process's peak."""
    _answer(adapter, options, designs.simulated("steps", 500, 7, 0))
    question, start = designs.simulated("steps", rows, columns, 0), time.process_time()
    answer = _answer(adapter, options, question)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9
    found = {name: np.asarray(answer[name]) for name in ENDS}
    return found | {"time": time.process_time() - start, "gigabytes": peak}
