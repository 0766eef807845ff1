"""What would settle an inconclusive claim."""

import math

import pandas as pd

from .trials import PENDING
from .verdicts import FAILS, OPEN, Cell, Judgement

MANY = 100


def what_would_settle(judgement: Judgement, reduced: bool) -> str:
    reduced = judgement.is_reduced(reduced)
    if judgement.to_settle:
        return judgement.to_settle
    if not judgement.cells:
        return "A run in which the method's trials end well."
    if failing := judgement.count(FAILS):
        return (
            f"A run at the paper's size. Here it fails in {failing} of {len(judgement.cells)} "
            "cells, which the reduced size can cause."
        )
    unsure = [cell for cell in judgement.cells if cell.outcome == OPEN]
    if any(not math.isfinite(cell.value.high) for cell in unsure):
        return "More seeds, and trials that all run and end well: some cells have no interval."
    if worse := [cell for cell in unsure if cell.value.mean > cell.margin]:
        then = ", at the paper's size" if reduced else ""
        return (
            f"{_seeds(min(map(_growth, worse)))}{then}. If the means stayed where they are, a cell "
            f"would then fail; {len(worse)} of the {len(unsure)} open ones lean that way."
        )
    return f"{_seeds(max(map(_growth, unsure)))}. If the means stayed, every cell would then hold."


def made_so_far(trials: pd.DataFrame) -> str:
    """Return how many of the runs are made, or nothing once all are."""
    made = trials.status.ne(PENDING)
    return "" if made.all() else f"{made.sum()} of its {len(trials)} runs are made so far"


def still_planned(trials: pd.DataFrame, minutes_each: float) -> str:
    """Return what the runs that are not made would cost, or nothing once all are."""
    if not (lacking := trials.status.eq(PENDING).sum()):
        return ""
    hours = lacking * minutes_each / 60
    runs = f"{lacking} planned runs" if lacking > 1 else "last planned run"
    return f"The {runs}: about {hours:.1f} hours of one AVX2 core."


def _growth(cell: Cell) -> float:
    """An interval narrows with the root of the seeds. Return the factor that clears the margin."""
    gap = abs(cell.margin - cell.value.mean)
    return ((cell.value.high - cell.value.mean) / gap) ** 2 if gap else math.inf


def _seeds(factor: float) -> str:
    times = f"Over {MANY}" if factor > MANY else f"About {math.ceil(factor)}"
    return f"{times} times the seeds"
