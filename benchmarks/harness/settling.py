"""What would settle an inconclusive claim, and what that would cost."""

import math

from .claims import Standing
from .trials import PENDING
from .verdicts import OPEN, Cell

MANY = 100


def what_would_settle(each: Standing) -> str:
    if each.departures and not each.smaller:
        return "Undo what departs from the registration, or register again with fresh seeds."
    if each.smaller:
        at_size = each.claim.hours_at_size
        hours = at_size(each.results) if at_size else 0
        cost = f", for {_hours(hours)} at the least" if hours > 0 else ""
        return f"Runs of the paper's size{cost}."
    trials = each.results.trials
    trials = trials[trials.trial.isin(each.runs.trial)]
    hours, waiting = each.processor_hours or trials.seconds.sum() / 3600, trials.status.eq(PENDING)
    unsure = [cell for cell in each.judgement.cells if cell.outcome == OPEN]
    if waiting.any() and each.claim.hours_at_size:
        count, whole = trials.trial[waiting].nunique(), each.claim.hours_at_size(each.results)
        return f"Its {count} planned runs that are not made. All its runs take {_hours(whole)}."
    if waiting.all():
        return "Its planned runs."
    if waiting.any():
        rest = _hours(hours * waiting.sum() / (~waiting).sum())
        return (
            f"Its {trials.trial[waiting].nunique()} planned runs that are not made, for {rest}, "
            "and then more seeds wherever a cell is still open."
        )
    unmeasured = dict.fromkeys(cell.part for cell in unsure if math.isnan(cell.value.mean))
    if unmeasured and trials.status.eq("ok").all():
        return f"Runs that its plan lacks, to tell whether {' and whether '.join(unmeasured)}."
    if not unsure or any(cell.diverged or not math.isfinite(_growth(cell)) for cell in unsure):
        return f"More runs that end well. The present ones took {_hours(hours)}."
    # One cell that fails settles a claim, where all must hold.
    failing = [cell for cell in unsure if not cell.floor <= cell.value.mean <= cell.margin]
    factor = min(map(_growth, failing)) if failing else max(map(_growth, unsure))
    then = "a part would then fail" if failing else "every part would then hold"
    if factor > MANY:
        return (
            f"Over {MANY} times the runs, since a mean lies almost on its margin. The present ones "
            f"took {_hours(hours)}."
        )
    times = max(2, math.ceil(factor))
    return (
        f"About {times} times the runs, fixed in advance, for {_hours(times * hours)}. If the "
        f"means stayed where they are, {then}."
    )


def _growth(cell: Cell) -> float:
    """An interval narrows with the root of the runs. Return the factor that clears the margin."""
    gap = min(abs(limit - cell.value.mean) for limit in (cell.floor, cell.margin))
    return ((cell.value.high - cell.value.mean) / gap) ** 2 if gap else math.inf


def _hours(hours: float) -> str:
    if hours < 1:
        return f"about {math.ceil(60 * hours)} processor-minutes"
    return f"about {float(f'{hours:.2g}'):g} processor-hours"
