"""A search under each model of additive noise, and the choice between them by their likelihood."""

from collections.abc import Collection

import numpy as np
from scipy.special import chdtri

from ..graphs.knowledge import Constraints
from .assumptions import (
    EQUAL_NOISE,
    NON_GAUSSIAN,
    NON_LINEAR,
    AssumptionScores,
    least_gaussian_first,
)
from .design import Design
from .equal_noise import search_with_equal_noise
from .independence import SIGNIFICANCE
from .orders import Found, graph_energy, graph_of, least_variance_first, search
from .orientation import reasons
from .parents import Problem
from .reversals import best_in_class

# The extended BIC adds 4γ log(variables) for an edge. Foygel and Drton (2010) advise γ of ¼ to ½.
EBIC_GAMMA = 3 / 8
# Splines must beat lines by this share of an edge's penalty, so that a near tie stays linear.
SPLINE_MARGIN = 1 / 3
# A search that starts from the linear one's order needs only one in this many of its restarts.
FEWER_RESTARTS = 3


def edge_penalty(rows: int, variables: int) -> float:
    """Return the extended BIC's penalty, but no less than twice the plain one, as in FLOP."""
    return np.log(rows) + max(np.log(rows), 4 * EBIC_GAMMA * np.log(variables))


def linear_search(
    design: Design, known: Constraints, penalty: float, restarts: int, rng: np.random.Generator
) -> Found:
    """Return the best linear-Gaussian graph, with one precision for each variable."""
    covariance, count = design.first_columns_covariance(), len(design.widths)
    most_correlated = int(np.abs(np.triu(covariance, 1)).max(axis=1).argmax())
    order = least_variance_first(covariance, most_correlated)
    if known.required.any() or known.allowed.sum() < count * (count - 1):
        # Knowledge blocks some of the search's moves, so it starts from the best order without.
        free = Constraints(~np.eye(count, dtype=bool), np.zeros_like(known.required))
        order = search(design.problem(penalty, free), order, restarts, rng).order
    return search(design.problem(penalty, known), order, restarts, rng)


class ModelSelection:
    """Searches under the linear-Gaussian model at once, and under the others on request.

    Attributes:
        linear: The best graph with one precision for each variable.
        penalty: What an edge must gain.
    """

    def __init__(
        self,
        design: Design,
        known: Constraints,
        restarts: int,
        rng: np.random.Generator,
        penalty_scale: float,
    ) -> None:
        self.design, self.known, self.rng = design, known, rng
        self.penalty = penalty_scale * edge_penalty(len(design.columns), len(design.widths))
        self.linear = linear_search(design, known, self.penalty, restarts, rng)
        self._bic = penalty_scale * np.log(len(design.columns))
        self._restarts = restarts // FEWER_RESTARTS

    def select_model(
        self, sample: Design, allowed: Collection[str]
    ) -> tuple[Found, list[str], AssumptionScores]:
        """Return the likeliest graph, the assumptions behind it, and its energy's further terms."""
        curved, count = sample.curved(), len(sample.widths)
        linear, no_shared_precision = self.problem(self.design), np.zeros(count)
        assumed = set(allowed) - {EQUAL_NOISE}
        # Each Gaussian residual gains about a χ² of 2 degrees by chance.
        non_gaussian = AssumptionScores(curved, [NON_GAUSSIAN], no_shared_precision)
        if -non_gaussian.total(self.linear.dag).sum() < chdtri(2 * count, SIGNIFICANCE):
            assumed -= {NON_GAUSSIAN}
        scores = AssumptionScores(curved, assumed, no_shared_precision)
        spline_graph = self._spline_search(sample, curved) if NON_LINEAR in allowed else None
        rivals = {NON_LINEAR: spline_graph} if spline_graph else {}
        if NON_GAUSSIAN in assumed:
            # A line run backwards through such noise looks curved, so weigh both together.
            if sample.continuous.all():
                rivals[NON_GAUSSIAN] = graph_of(linear, least_gaussian_first(sample.columns))

            def energy(found: Found) -> float:
                fixed = reasons(found.dag, self.known, self.design.intervened) != ""
                dag, _ = best_in_class(found.dag, fixed, scores)
                return graph_energy(self.problem(sample), dag) + scores.total(dag).sum()

            energies = {name: energy(rival) for name, rival in rivals.items()}
            lowest = min([energy(self.linear) - self.penalty, *energies.values()])
            rivals = {name: rival for name, rival in rivals.items() if energies[name] == lowest}
        if rivals:
            name, rival = rivals.popitem()
            return rival, [name], scores
        if EQUAL_NOISE in allowed and (
            shared := search_with_equal_noise(
                self.design, linear, self.linear, self._restarts, self.rng
            )
        ):
            found, precision = shared
            return (
                found,
                [EQUAL_NOISE],
                AssumptionScores(curved, {*assumed, EQUAL_NOISE}, precision),
            )
        return self.linear, [], scores

    def problem(self, design: Design) -> Problem:
        return design.problem(self.penalty, self.known)

    def _spline_search(self, sample: Design, curved: Design) -> Found | None:
        """Return the best graph with curved effects, if it beats the best with straight ones."""
        start, restarts, rng = self.linear.order, self._restarts, self.rng
        margin = SPLINE_MARGIN * self.penalty
        linear_score = search(self.problem(sample), start, 0, rng).energy - margin
        ridge_problem = curved.problem(self.penalty, self.known, ridge=True)
        free_problem = self.problem(curved)
        ridge = search(ridge_problem, start, 0, rng)
        # Restarts are slow with splines, so run them only if the first search comes within one
        # edge's penalty of the linear score.
        if ridge.energy < linear_score + self.penalty:
            ridge = search(ridge_problem, ridge.order, 2 * restarts, rng)
        free = search(free_problem, ridge.order, 0, rng)
        if free.energy < min(ridge.energy, linear_score):
            return search(free_problem, free.order, restarts, rng)
        if ridge.energy >= linear_score:
            return None
        # Slight curves come from weak edges, so those now pay about half the penalty. The
        # curves say much about the order, but straight lines find the edges best.
        low_penalty = self.penalty - self._bic
        weak_problem = curved.problem(low_penalty, self.known, ridge=True)
        order = search(weak_problem, ridge.order, restarts, rng).order
        return graph_of(self.design.problem(low_penalty, self.known), order)
