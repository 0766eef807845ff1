"""Fit a table with empty cells: draw them from the model's posterior, draw the weights, and repeat.

That is data augmentation (Tanner and Wong 1987). Relaxing to the mode would fit cells that agree
with the model too well, and steepen slopes.
"""

from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np

from ..data.encoding import take_rows
from ..data.imputation import impute
from ..progress import counted
from ..threads import in_parallel
from . import roots
from .columns import Column
from .equations import Equation
from .kinds import Continuous
from .mechanisms import part
from .sampling import Chain
from .solvers.regression.selection import choose

# The draws forget their start faster the fewer cells are empty. For each share that the emptiest
# column may lack: the rounds before which mechanisms are chosen again, and those that are kept.
SCHEDULES = {
    0.1: ((3,), range(7, 13)),
    0.35: ((10, 20), range(30, 50, 2)),
    1.0: ((15, 35), range(50, 80, 3)),
}
SWEEPS_A_ROUND = 3
# A number starts from the rows that have it and its parents, if it has so many for each weight.
ROWS_PER_WEIGHT = 20
# With fewer rows, a refit is too brief for threads.
BRIEF_ROWS = 15_000

# A variable and its parents.
Family = tuple[Column, list[Column]]
# From the equations and a state, to how the variables with no cause go together.
Ties = Callable[[list[Equation], np.ndarray], list[Equation]]


class Augmentation:
    """One chain over a table's empty cells and its model's weights.

    Arguments:
        rows: The table, with NaN in empty cells.
        counts: For each position, how much each row counts in its fit.
        intervened: For some positions, the rows in which that variable was set from outside.
        form: One of `FORMS`, or `auto`.
        seed: Fixes every draw.
    """

    def __init__(
        self,
        rows: np.ndarray,
        counts: Mapping[int, np.ndarray],
        intervened: Mapping[int, np.ndarray],
        form: str,
        seed: int,
    ) -> None:
        self.counts, self.form, self.seed = counts, form, seed
        self.rng, self.empty = np.random.default_rng(seed), np.isnan(rows)
        self.state = np.asfortranarray(impute(rows, self.rng))
        self.lacking = set(np.flatnonzero(self.empty.any(axis=0)).tolist())
        # The chain reads only the rows with an empty cell.
        self.holed = np.flatnonzero(self.empty.any(axis=1))
        self.seen = take_rows(~self.empty, self.holed)
        self.intervened = np.zeros_like(self.seen)
        for position, own in intervened.items():
            self.intervened[:, position] = own[self.holed]

    def run(self, plan: list[Family], ties_of: Ties) -> tuple[list[Equation], np.ndarray]:
        """Return the equations, and the draws that were kept, (draws, empty cells)."""
        most = self.empty.mean(axis=0).max()
        choices, kept = next(own for share, own in SCHEDULES.items() if most <= share)
        equations, draws = in_parallel(self._started, plan, "variables"), []
        ties, moving = ties_of(equations, self.state), self.lacking
        for turn in counted(range(kept.stop), "rounds of drawing the empty cells", kept.stop):
            resample = self.rng.standard_exponential(len(self.state))
            if turn in choices:
                families = [family for family in plan if _has_any(family, moving)]
                new = {e.position: e for e in in_parallel(self._chosen, families, "variables")}
                equations = [new.get(e.position, e) for e in equations]
                ties = ties_of(equations, self.state)
                # A cell among Gaussian lines is drawn as before, and will show nothing new.
                moving = self.lacking & _beyond_gaussian_lines([*equations, *ties])
            else:
                equations, ties = (self._refitted(own, resample) for own in (equations, ties))
            self._draw(roots.joined(equations, ties))
            if turn in kept:
                draws.append(self.state[self.empty])
        fits = []
        for draw in counted(draws, "draws", len(draws)):
            self.state[self.empty] = draw
            fits.append(self._refitted(equations, np.ones(len(self.state))))
        pooled = [
            _pooled(own) if _has_any(family, self.lacking) else own[0]
            for family, *own in zip(plan, *fits, strict=True)
        ]
        return pooled, np.array(draws)

    def _chosen(self, family: Family) -> Equation:
        return choose(*family, self.state, self.form, self.seed, self.counts[family[0].position])

    def _started(self, family: Family) -> Equation:
        """The first draws ignore their rows, and would pass for curves and for heavy tails."""
        if not _has_any(family, self.lacking):
            return self._chosen(family)
        members, counts = [family[0], *family[1]], self.counts[family[0].position]
        line = choose(*family, self.state, "linear", self.seed, counts, shaped=False)
        whole = (counts > 0) & ~self.empty[:, [c.position for c in members]].any(axis=1)
        enough = whole.sum() >= ROWS_PER_WEIGHT * len(line.mechanism.weights)
        if enough and isinstance(line.kind, Continuous) and not line.mechanism.grouping:
            rows = part(self.state, whole, members)
            return line.refitted(rows, counts[whole]).shaped(rows, counts[whole])
        return line.shaped(self.state, counts)

    def _refitted(self, equations: list[Equation], resample: np.ndarray) -> list[Equation]:
        def refitted(equation: Equation) -> Equation:
            if not _has_any((equation.column, equation.mechanism.parents), self.lacking):
                return equation
            return equation.refitted(self.state, resample * self.counts[equation.position])

        return in_parallel(refitted, equations, "variables", brief=len(self.state) < BRIEF_ROWS)

    def _draw(self, equations: list[Equation]) -> None:
        chain = Chain(equations, self.seen, self.rng, intervened=self.intervened)
        chain.sweep(rows := take_rows(self.state, self.holed), [1.0] * SWEEPS_A_ROUND)
        chain.draw(rows, chain.unconstrained)
        self.state[self.holed] = rows


def _has_any(family: Family, positions: set[int]) -> bool:
    return any(column.position in positions for column in [family[0], *family[1]])


def _beyond_gaussian_lines(equations: list[Equation]) -> set[int]:
    """Return the variables of every equation that is not a line with Gaussian noise."""
    others = (
        e
        for e in equations
        if e.mechanism.form != "linear" or not (isinstance(e.kind, Continuous) and e.kind.quadratic)
    )
    return {position for e in others for position in [e.position, *e.parents]}


def _pooled(fits: list[Equation]) -> Equation:
    """Return the mean of the fits to each draw of the empty cells."""
    equation = fits[0]
    tables = zip(*(e.mechanism.intercepts for e in fits), strict=True)
    mechanism = replace(
        equation.mechanism,
        weights=np.mean([e.mechanism.weights for e in fits], axis=0),
        intercepts=[np.mean(own, axis=0) for own in tables],
    )
    kind = fits[0].kind.with_parameters(np.mean([e.kind.parameters for e in fits], axis=0))
    return replace(equation, kind=kind, mechanism=mechanism)
