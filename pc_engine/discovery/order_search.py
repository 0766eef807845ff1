"""Discovery over orders: the data choose the form of the energy, by a penalised likelihood."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..errors import InputError, check_amount, check_count, check_names
from ..graphs.knowledge import Constraints
from .assumptions import ASSUMPTIONS, NON_LINEAR
from .design import Design
from .model_selection import ModelSelection

# Counted after each category is turned into indicators.
MAX_COLUMNS = 1000
# The shape of noise and of effects is read from complete rows: at least, and at most, this many.
FEW_ROWS, ENOUGH_ROWS = 50, 20_000


class Oriented(NamedTuple):
    """A `dag`, `why` each edge is directed ("" if not), its slopes, and what was `assumed`."""

    dag: np.ndarray
    why: np.ndarray
    weights: np.ndarray
    assumed: list[str]


@dataclass(frozen=True, kw_only=True)
class OrderSearch:
    """Find the class of graphs with the lowest linear-Gaussian energy, then try to do better.

    Arguments:
        assumptions: Those that it may make where the data support them: `equal noise`,
            `non-Gaussian` and `non-linear`. With none, it returns the equivalence class.
        penalty: Multiplies the penalty of an edge, which is about 2 log rows.
        restarts: Of each search. The default is 24, fewer above 55 variables, and none at 200.
    """

    assumptions: Collection[str] = ASSUMPTIONS
    penalty: float = 1.0
    restarts: int | None = None

    def __post_init__(self) -> None:
        if isinstance(self.assumptions, str):
            raise InputError(f"assumptions must be a list, such as [{self.assumptions!r}].")
        check_names(self.assumptions, ASSUMPTIONS, "assumption")
        check_amount("penalty", self.penalty)
        check_count("restarts", self.restarts or 0, least=0)

    def run(self, observed: Design, known: Constraints, rng: np.random.Generator) -> Oriented:
        design, count = observed.imputed(rng), len(observed.widths)
        restarts = min(24, 4 * 10**6 // count**3) if self.restarts is None else self.restarts
        selection = ModelSelection(design, known, restarts, rng, self.penalty)
        best, scores = selection.linear, None
        assumed: list[str] = []
        if self.assumptions and design.continuous.any():
            complete = np.flatnonzero(~np.isnan(observed.columns).any(axis=1))
            if len(complete) >= FEW_ROWS:
                sample = observed.rows(np.sort(rng.permutation(complete)[:ENOUGH_ROWS]))
                best, assumed, scores = selection.select_model(sample, self.assumptions)
        dag, why = selection.oriented(best, scores, NON_LINEAR in assumed)
        assumed += [name for name in ASSUMPTIONS if name not in assumed and (why == name).any()]
        return Oriented(dag, why, _weights(design, dag), assumed)


def _weights(design: Design, dag: np.ndarray) -> np.ndarray:
    """Return each edge's slope in the table's units; for a category, its largest."""
    weights = np.zeros(dag.shape)
    for child in range(len(dag)):
        parents = np.flatnonzero(dag[:, child])
        slopes = design.regress(child, parents)[0] * design.scales[design.own([child])]
        slopes /= design.scales[design.own(parents), None]
        for parent, own in zip(
            parents, np.split(slopes, design.widths[parents].cumsum()), strict=False
        ):
            weights[parent, child] = own.flat[np.abs(own).argmax()]
    return weights
