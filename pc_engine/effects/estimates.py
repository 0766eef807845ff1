"""An average effect, its interval, and its range over the graphs that fit."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any

import networkx as nx
import numpy as np
from scipy import stats

from ..scm.columns import Column
from ..scm.equations import Equation, counterfactual
from ..scm.fitting import Fit
from .expert import Question

RESAMPLES = 100
# Resamples refit on at most this many rows and answer for fewer; their spread is then rescaled.
REFIT_ROWS, ANSWERED_ROWS = 10_000, 2000
# A discrete mediator's counterfactual is a draw, so rows are repeated until there are this many.
DRAWS = 50_000
# Overlap is poor if more than this share of the rows could hardly have had one of the two values.
OUT_OF_REACH = 0.1
FEWEST_WITH_LABEL = 15
SHOWN_QUESTIONS = 3


@dataclass(frozen=True)
class Effect:
    """The mean change in an outcome when a treatment is set to `treated` instead of `control`.

    Attributes:
        value: The effect in the model's own graph; for a category, on the probability of `label`.
            If that graph has no path, but might be wrong there, it is the best guess given that
            the outcome does not cause the treatment.
        low, high: Its 95% interval. It covers chance in the rows, not a wrong graph.
        settled: False if a guessed arrow, an undirected edge or a missed edge could change it.
        range: The least and greatest of the answers that those allow.
        open_edges: The guessed or undirected edges on which that range depends.
        questions: What to ask an expert in order to settle it, most useful first.
        notes: What a reader of the number should know.
    """

    value: float
    low: float
    high: float
    range: tuple[float, float]
    open_edges: tuple[tuple[Hashable, Hashable], ...]
    control: Any
    treated: Any
    label: Any
    notes: tuple[str, ...]
    settled: bool = True
    questions: tuple[Question, ...] = ()
    se: float = 0.0
    means: tuple[float, float] | None = None
    method: str = "model"
    adjusted_for: tuple[Hashable, ...] = ()
    treatment: Hashable = None
    outcome: Hashable = None
    scale: str = "difference"

    def __repr__(self) -> str:
        estimate = f"{self.value:.4g} (95% interval {self.low:.4g} to {self.high:.4g})"
        if self.settled:
            return "\n".join([f"Effect: {estimate}", *self.notes])
        lead = (
            f"Effect: not settled. The answers run from {self.range[0]:.4g} to {self.range[1]:.4g}"
        )
        asked = [f"Ask an expert: {question}" for question in self.questions[:SHOWN_QUESTIONS]]
        return "\n".join([lead, f"Best guess: {estimate}", *asked, *self.notes])


@dataclass(frozen=True)
class Contrast:
    """What is compared: two `values` of the treatment, by one column of the outcome's mean."""

    treatment: Column
    outcome: Column
    values: tuple[np.ndarray, np.ndarray]
    label: int
    seed: int
    shown: tuple[Any, Any] = (None, None)
    scale: str = "difference"

    @property
    def null(self) -> float:
        """The value of no effect."""
        return 0.0 if self.scale == "difference" else 1.0

    @property
    def names(self) -> tuple[Hashable, Hashable]:
        return self.treatment.name, self.outcome.name

    def between(self, dag: nx.DiGraph) -> set[Hashable]:
        """Return the variables that carry the effect, the outcome among them."""
        above = nx.ancestors(dag, self.outcome.name) | {self.outcome.name}
        return nx.descendants(dag, self.treatment.name) & above

    def of_rows(
        self, path: Sequence[Equation], facts: np.ndarray, draws: int = DRAWS
    ) -> np.ndarray:
        """Return each row's expected effect along `path`, which ends at the outcome."""
        if not path:
            return np.zeros(len(facts))
        *mediators, outcome = path
        exact = all(equation.kind.exact for equation in mediators)
        repeated = facts if exact else np.tile(facts, (-(-draws // len(facts)), 1))
        control, treated = (
            outcome.expected(
                counterfactual(
                    mediators,
                    repeated,
                    {self.treatment.position: value},
                    np.random.default_rng(self.seed),
                )
            )[:, self.label]
            for value in self.values
        )
        return (treated - control).reshape(-1, len(facts)).mean(axis=0)

    def half_interval(
        self, fit: Fit, path: Sequence[Equation], facts: np.ndarray, effects: np.ndarray
    ) -> float:
        """A Bayesian bootstrap of the weights, plus the chance in which rows were averaged."""
        rng, count = np.random.default_rng(self.seed), len(fit.rows)
        some, answered = rng.permutation(count)[:REFIT_ROWS], rng.permutation(facts)[:ANSWERED_ROWS]
        states = [fit.completed(draw)[some] for draw in range(len(fit.draws))]
        values = []
        for resample in range(RESAMPLES):
            state, counts = states[resample % len(states)], rng.standard_exponential(len(some))
            refitted = [equation.refitted(state, counts) for equation in path]
            values.append(self.of_rows(refitted, answered, 2 * ANSWERED_ROWS).mean())
        spare = max(1, count - max(len(equation.mechanism.weights) for equation in path))
        variance = np.var(values, ddof=1) * len(some) / spare
        variance += effects.var() / min(len(effects), count)
        return float(stats.t.ppf(0.975, min(spare, RESAMPLES)) * np.sqrt(variance))

    def overlap(self, fit: Fit, facts: np.ndarray) -> list[str]:
        """Return a note if few rows had, or could have had, one of the treatment's two values."""
        equation, seen = fit.equation(self.treatment), fit.rows[:, self.treatment.position]
        fewest = min((seen == value.round()).sum() for value in self.values)
        if self.treatment.labels and fewest < FEWEST_WITH_LABEL:
            return [f"Only {fewest} row(s) have one of the two values: the interval is too narrow."]
        eta = equation.mechanism(facts)
        rare = [equation.kind.rare(np.full(len(facts), value), eta) for value in self.values]
        if not equation.parents or (share := np.any(rare, axis=0).mean()) <= OUT_OF_REACH:
            return []
        return [
            f"Poor overlap: given the causes of {self.treatment.name!r}, {share:.0%} of the rows "
            "could hardly have had one of the two values. Their effect rests on the form of the "
            "model, not on rows like them."
        ]
