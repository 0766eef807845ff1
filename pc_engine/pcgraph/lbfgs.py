"""Limited-memory BFGS on many functions at once, one for each row.

There is no line search, for which all rows would wait. A step that does not lower a row's function
is taken back and shortened. It still shows the curvature, which is how a row learns of a kink.
"""

from collections import deque
from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor

HISTORY = 10
# A row is done when it has not moved by RESOLUTION units of the last place for PATIENCE steps.
RESOLUTION, PATIENCE = 4, 30
# Along many kinks it could creep for ever. So it is also done if WINDOW steps gain this little.
WINDOW, LEAST_GAIN = 250, 1e-5
# After a step that takes less than this share off the slope, the next is GROWTH times as long.
WOLFE, GROWTH = 0.1, 4
# One step shrinks a coordinate's curvature at most to this share, so that it stays positive.
LEAST_SHARE = 1e-3


class Evaluation(NamedTuple):
    """A function of each row, as a sum of terms.

    Attributes:
        terms: Compared one by one, so that a large one does not hide the change in a small one.
        rounding: How far each term may be off.
        gradient: Of their sum.
    """

    terms: Tensor
    rounding: Tensor
    gradient: Tensor


class Secant(NamedTuple):
    """A step s, the change y in the gradient, and ρ = 1 / s·y. All are 0 in a row that has none."""

    s: Tensor
    y: Tensor
    rho: Tensor


def minimise(
    objective: Callable[[Tensor], Evaluation], x: Tensor, eps: float, most_steps: int
) -> tuple[Tensor, Tensor]:
    """Return each row's minimum to the relative precision `eps`, and whether it was reached."""
    here, history, diagonal = objective(x), deque[Secant](maxlen=HISTORY), torch.ones_like(x)
    length = 1 / _largest(here.gradient).clamp(min=1)
    idle, earlier = torch.zeros_like(length), here.terms
    for step in range(1, most_steps + 1):
        if step % WINDOW == 0:
            gain, earlier = _sum(earlier - here.terms), here.terms
            idle = idle.where(gain > LEAST_GAIN * _sum(earlier), PATIENCE)
        if not (moving := idle < PATIENCE).any():
            break
        trial = (x - length * _newton(here.gradient, history, diagonal)).where(moving, x)
        there = objective(trial)
        s, y = trial - x, there.gradient - here.gradient
        taken = (_change(here, there, s) <= 0) & _largest(there.gradient).isfinite()
        too_short = _dot(s, y) <= -WOLFE * _dot(s, here.gradient)
        longer = torch.where(too_short, GROWTH * length, (2 * length).clamp(max=1))
        length = longer.where(taken, length / 2)
        progress = taken & (_largest(s) > RESOLUTION * eps * _largest(x).clamp(min=1))
        idle = (idle + 1) * ~progress
        x = trial.where(taken, x)
        here = Evaluation(*(new.where(taken, old) for new, old in zip(there, here, strict=True)))
        rho, updated = 1 / _dot(s, y), _updated(diagonal, s, y)
        convex = (rho > 0) & (rho + _sum(updated.log())).isfinite()
        history.append(Secant(*(part.where(convex, 0) for part in (s, y, rho))))
        diagonal = updated.where(convex, diagonal)
    return x, (idle >= PATIENCE) & _largest(here.gradient).isfinite()


def _change(here: Evaluation, there: Evaluation, step: Tensor) -> Tensor:
    """Near the minimum the change is lost in rounding, but the slopes at both ends give it."""
    change = _sum(there.terms - here.terms)
    is_lost = change.abs() <= _sum(here.rounding)
    return torch.where(is_lost, _dot(step, here.gradient + there.gradient) / 2, change)


def _newton(gradient: Tensor, history: deque[Secant], diagonal: Tensor) -> Tensor:
    """Return the gradient times the estimate of the inverse Hessian, by the two-loop recursion."""
    direction, alphas = gradient.clone(), []
    for s, y, rho in reversed(history):
        alphas.append(rho * _dot(s, direction))
        direction.addcmul_(alphas[-1], y, value=-1)
    direction /= diagonal
    for s, y, rho in history:
        direction.addcmul_(alphas.pop() - rho * _dot(y, direction), s)
    return direction


def _updated(diagonal: Tensor, s: Tensor, y: Tensor) -> Tensor:
    """Return the diagonal of the Hessian's BFGS update, rescaled to the last step.

    With a curvature for each coordinate, a unit that rests on a kink does not hold up the others.
    """
    diagonal = diagonal * (_dot(y, y / diagonal) / _dot(s, y))
    share = 1 - diagonal * s * s / _dot(s, diagonal * s)
    return diagonal * share.clamp(min=LEAST_SHARE) + y * y / _dot(s, y)


def _dot(a: Tensor, b: Tensor) -> Tensor:
    return _sum(a * b)


def _sum(rows: Tensor) -> Tensor:
    return rows.sum(dim=1, keepdim=True)


def _largest(rows: Tensor) -> Tensor:
    return rows.abs().amax(dim=1, keepdim=True)
