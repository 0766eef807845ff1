"""Discovery over orders: on the table's own scale if a model fits there, and else on its ranks."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ..errors import InputError, check_amount, check_count, check_names
from ..graphs.graph import INTERVENTION
from ..graphs.knowledge import Constraints
from .assumptions import ASSUMPTION_TERMS, ASSUMPTIONS, EQUAL_NOISE, NON_LINEAR
from .copula import off_target, search_on_ranks
from .design import Design
from .directions import direct_by_shape
from .held_out import HeldOut
from .independence import SIGNIFICANCE
from .interactions import with_interactions
from .model_selection import ModelSelection, linear_search
from .noise_models import ADDITIVE, COPULA, FEWEST_ROWS, LINEAR, FitTests, NoiseModel
from .orientation import explain, reasons
from .reversals import best_in_class, reversal_costs

# Counted after each category is turned into indicators.
MAX_COLUMNS = 1000
# With this many rows a correlation is known to 0.007, so tests and ranks read no more.
ENOUGH_ROWS = 20_000
# A search takes time as variables³, so restarts stop at this product of the two.
MOST_RESTARTS, RESTART_BUDGET = 24, 4 * 10**6
# A search gets a few edges wrong even under the right model, so this share of variables may fail.
MISFIT_SHARE = 0.2
# A column is highly skewed beyond this (Bulmer 1979).
SKEWED = 1.0
RANKS, BATCHES = "ranks", "batches"


class Oriented(NamedTuple):
    """A `dag`, `why` each edge is directed ("" if not), and what was `assumed`."""

    dag: np.ndarray
    why: np.ndarray
    assumed: list[str]


@dataclass(frozen=True, kw_only=True)
class OrderSearch:
    """Find the graph with the best penalised likelihood, under a model that fits.

    Arguments:
        assumptions: Those that may direct an edge where the data support them: `non-Gaussian`,
            `non-linear`, `changing spread`, `regression error`, and if asked for `equal noise`.
            With none, it returns the linear-Gaussian equivalence class, and does not test its fit.
        penalty: Multiplies the penalty of an edge, which is about 2 log rows.
        restarts: Of each search. The default is 24, fewer above 55 variables, and none at 200.
    """

    assumptions: Collection[str] = tuple(name for name in ASSUMPTIONS if name != EQUAL_NOISE)
    penalty: float = 1.0
    restarts: int | None = None

    def __post_init__(self) -> None:
        if isinstance(self.assumptions, str):
            raise InputError(f"assumptions must be a list, such as [{self.assumptions!r}].")
        check_names(self.assumptions, ASSUMPTIONS, "assumption")
        check_amount("penalty", self.penalty)
        check_count("restarts", self.restarts or 0, least=0)

    def run(
        self, observed: Design, known: Constraints, rng: np.random.Generator
    ) -> tuple[Oriented, np.ndarray]:
        """Return the graph, and its edges' slopes."""
        design = observed.imputed(rng)
        if self.assumptions:
            found = self._under_a_model_that_fits(observed, design, known, rng)
        else:
            selection = ModelSelection(design, known, self._restarts(design), rng, self.penalty)
            dag = selection.linear.dag
            found = Oriented(dag, _reasons(dag, design, known, selection.penalty, rng), [])
        return found, design.slopes(found.dag)

    def _under_a_model_that_fits(
        self, observed: Design, design: Design, known: Constraints, rng: np.random.Generator
    ) -> Oriented:
        complete = np.flatnonzero(~np.isnan(observed.columns).any(axis=1))
        if len(complete) < FEWEST_ROWS:
            return self._on_ranks(observed, known, rng)
        sample = observed.rows(_at_most(complete, rng))
        tests = FitTests(sample.distinct())
        found = self._on_own_scale(design, sample, tests, known, rng)
        dag, why, assumed = found or self._on_ranks(observed, known, rng)
        dag, why = with_interactions(dag, why, tests.sample, known)
        dag, why = direct_by_shape(dag, why, tests, self.assumptions)
        if RANKS not in assumed and np.isin(why, ASSUMPTIONS).any():
            explain(why, dag, why != "", "an assumption")
        used = [name for name in ASSUMPTIONS if name not in assumed and (why == name).any()]
        return Oriented(dag, why, assumed + used)

    def _on_own_scale(
        self,
        design: Design,
        sample: Design,
        tests: FitTests,
        known: Constraints,
        rng: np.random.Generator,
    ) -> Oriented | None:
        """Return the graph of the likeliest model of additive noise, if that model fits."""
        selection = ModelSelection(design, known, self._restarts(design), rng, self.penalty)
        if not design.continuous[_joined(selection.linear.dag)].all():
            return None
        best, assumed, scores = selection.select_model(sample, self.assumptions)
        why = _reasons(best.dag, design, known, selection.penalty, rng)
        dag, costs = best_in_class(best.dag, why != "", scores)
        misfits = _misfits(dag, tests, ADDITIVE if NON_LINEAR in assumed else LINEAR)
        joined = _joined(dag)
        if not design.continuous[joined].all() or misfits.sum() > MISFIT_SHARE * joined.sum():
            return None
        columns = sample.columns[:, sample.starts[:-1][design.numeric]]
        if np.any(np.abs(np.mean(columns * columns * columns, axis=0)) > SKEWED):
            # A skewed effect looks like the cause of a curve, so ranks win unless they fit worse.
            on_ranks = linear_search(tests.ranked, known, selection.penalty, 0, rng).dag
            if _misfits(on_ranks, tests, COPULA).sum() <= misfits.sum():
                return None
        # The tests cannot see a misfit that only the table's further rows would show.
        suspect = dag & ~known.required & (misfits | (len(design.columns) > ENOUGH_ROWS))
        if suspect.any() and ((kept := HeldOut(sample).pruned(dag, suspect, 0)) != dag).any():
            dag, why = kept, _reasons(kept, design, known, selection.penalty, rng)
        by_equal_noise = costs[..., ASSUMPTION_TERMS.index(EQUAL_NOISE)] > selection.penalty
        explain(why, dag, by_equal_noise, EQUAL_NOISE, spread=False)
        _distrust_interventions(why, misfits)
        return Oriented(dag, why, assumed)

    def _on_ranks(self, observed: Design, known: Constraints, rng: np.random.Generator) -> Oriented:
        sample = observed.rows(_at_most(np.arange(len(observed.columns)), rng))
        settings = known, self.penalty, self._restarts(sample), rng
        dag, why = search_on_ranks(sample, *settings)
        if sample.experiment.any():
            moved = off_target(sample, dag, rng)
            if moved.sum() > MISFIT_SHARE * len(dag):
                batches = replace(sample, intervened=np.zeros_like(sample.intervened))
                return Oriented(*search_on_ranks(batches, *settings), [RANKS, BATCHES])
            _distrust_interventions(why, moved)
        return Oriented(dag, why, [RANKS])

    def _restarts(self, design: Design) -> int:
        default = min(MOST_RESTARTS, RESTART_BUDGET // len(design.widths) ** 3)
        return default if self.restarts is None else self.restarts


def _reasons(
    dag: np.ndarray, design: Design, known: Constraints, penalty: float, rng: np.random.Generator
) -> np.ndarray:
    """Return `reasons`, in which an intervention counts only if its rows do show the direction."""
    why = reasons(dag, known, design.intervened)
    by_experiment = (why == INTERVENTION) | (why == "implied by an intervention")
    if by_experiment.any():
        costs = reversal_costs(design.problem(penalty, known), dag, by_experiment, rng)
        why[by_experiment & (costs <= penalty)] = ""
    return why


def _distrust_interventions(why: np.ndarray, misfits: np.ndarray) -> None:
    """An experiment directs no edge of a variable that it may have moved in some other way."""
    why[(why == INTERVENTION) & (misfits | misfits[:, None])] = ""


def _misfits(dag: np.ndarray, tests: FitTests, model: NoiseModel) -> np.ndarray:
    """Return which continuous variables have residuals that depend on their parents."""
    p_values = np.ones(len(dag))
    for child in np.flatnonzero(tests.sample.continuous).tolist():
        p_values[child] = tests.p_value(child, np.flatnonzero(dag[:, child]), model)
    return p_values < SIGNIFICANCE


def _joined(dag: np.ndarray) -> np.ndarray:
    return (dag | dag.T).any(axis=0)


def _at_most(rows: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    return (
        rows if len(rows) <= ENOUGH_ROWS else np.sort(rng.choice(rows, ENOUGH_ROWS, replace=False))
    )
