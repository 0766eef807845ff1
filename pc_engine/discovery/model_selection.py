"""A search under each form of the energy, and the choice between their graphs."""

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
from .orders import Found, graph_energy, graph_of, least_variance_first, search
from .orientation import orient, reasons
from .parents import Problem

# The level of the tests for a shared precision, and for Gaussian noise.
RARE = 1e-3
# Twice the logarithm of odds of 7 to 1.
SHOWN = 4.0
# Splines must beat lines by an edge's penalty divided by this, so that a near tie stays linear.
SPLINE_MARGIN_DIVISOR = 3


class ModelSelection:
    """Searches under the linear-Gaussian energy at once, and under the others on request.

    Attributes:
        linear: The best graph with one precision for each variable.
        penalty: What an edge must gain. So must a direction.
    """

    def __init__(
        self,
        design: Design,
        known: Constraints,
        restarts: int,
        rng: np.random.Generator,
        penalty_scale: float,
    ) -> None:
        self.design, self.known, self.restarts, self.rng = design, known, restarts, rng
        count, bic = len(design.widths), np.log(len(design.columns))
        # An extended BIC (Chen and Chen 2008), but no less than twice the plain one, as in FLOP.
        self._bic = penalty_scale * bic
        self.penalty = penalty_scale * max(2 * bic, bic + 1.5 * np.log(count))
        order = _first_order(design)
        if known.required.any() or known.allowed.sum() < count * (count - 1):
            # Knowledge puts walls in the search's way, so it starts from the best order without.
            free = Constraints(~np.eye(count, dtype=bool), np.zeros_like(known.required))
            order = search(design.problem(self.penalty, free), order, restarts, rng).order
        self.linear = search(self._problem(design), order, restarts, rng)

    def select_model(
        self, sample: Design, allowed: Collection[str]
    ) -> tuple[Found, list[str], AssumptionScores]:
        """Return the best graph, the assumptions behind it, and its energy's further terms."""
        curved, count = sample.curved(), len(sample.widths)
        linear, no_shared_precision = self._problem(self.design), np.zeros(count)
        assumed = set(allowed) - {EQUAL_NOISE}
        # Each Gaussian residual gains about a χ² of 2 degrees by chance.
        non_gaussian = AssumptionScores(curved, [NON_GAUSSIAN], no_shared_precision)
        gain = -non_gaussian.total(self.linear.dag).sum()
        if gain < chdtri(2 * count, RARE):
            assumed -= {NON_GAUSSIAN}
        scores = AssumptionScores(curved, assumed, no_shared_precision)
        spline_graph = self._curved(sample, curved) if NON_LINEAR in allowed else None
        rivals = {NON_LINEAR: spline_graph} if spline_graph else {}
        if NON_GAUSSIAN in assumed:
            # A line run backwards through such noise looks curved, so weigh both together.
            if sample.continuous.all():
                rivals[NON_GAUSSIAN] = graph_of(linear, least_gaussian_first(sample.columns))

            def energy(found: Found) -> float:
                dag, _ = self.oriented(found, scores)
                return graph_energy(self._problem(sample), dag) + scores.total(dag).sum()

            energies = {name: energy(rival) for name, rival in rivals.items()}
            bar = min([energy(self.linear) - self.penalty, *energies.values()])
            rivals = {name: rival for name, rival in rivals.items() if energies[name] == bar}
        if rivals:
            name, rival = rivals.popitem()
            return rival, [name], scores
        if EQUAL_NOISE in allowed:
            shared = _shared(self.design, linear, self.linear, self.restarts // 3, self.rng)
            if shared:
                found, precision = shared
                scores = AssumptionScores(curved, {*assumed, EQUAL_NOISE}, precision)
                return found, [EQUAL_NOISE], scores
        return self.linear, [], scores

    def _curved(self, sample: Design, curved: Design) -> Found | None:
        """Return the best graph with curved effects, if it beats the best with straight ones."""
        start, few, rng = self.linear.order, self.restarts // 3, self.rng
        margin = self.penalty / SPLINE_MARGIN_DIVISOR
        linear_score = search(self._problem(sample), start, 0, rng).energy - margin
        ridge_problem = curved.problem(self.penalty, self.known, ridge=True)
        free_problem = self._problem(curved)
        ridge = search(ridge_problem, start, 0, rng)
        # Restarts are slow with splines, so run them only if the first search comes within one
        # edge's penalty of the linear score.
        if ridge.energy < linear_score + self.penalty:
            ridge = search(ridge_problem, ridge.order, 2 * few, rng)
        free = search(free_problem, ridge.order, 0, rng)
        if free.energy < min(ridge.energy, linear_score):
            return search(free_problem, free.order, few, rng)
        if ridge.energy >= linear_score:
            return None
        # Slight curves come from weak edges, so those now pay about half the penalty. The
        # curves say much about the order, but straight lines find the edges best.
        low_penalty = self.penalty - self._bic
        order = search(curved.problem(low_penalty, self.known, True), ridge.order, few, rng).order
        return graph_of(self.design.problem(low_penalty, self.known), order)

    def oriented(
        self, found: Found, scores: AssumptionScores | None, shown: bool = False
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return the best DAG in the class of `found`, and why each edge is directed.

        Once an assumption is `shown` to hold over the whole graph, less evidence directs an edge.
        """
        why = reasons(found.dag, self.known, self.design.intervened)
        return orient(
            found.dag, why, scores, SHOWN if shown else self.penalty
        ) if scores else found.dag, why

    def _problem(self, design: Design) -> Problem:
        return design.problem(self.penalty, self.known)


def _plain_covariance(design: Design) -> np.ndarray:
    """Of each variable's first column, in the group with the most rows."""
    covariances, group, rows = design.statistics
    return covariances[group[rows.argmax()]][np.ix_(design.starts[:-1], design.starts[:-1])]


def _first_order(design: Design) -> np.ndarray:
    covariance = _plain_covariance(design)
    return least_variance_first(
        covariance, int(np.abs(np.triu(covariance, 1)).max(axis=1).argmax())
    )


def _shared(
    design: Design, linear: Problem, best: Found, restarts: int, rng: np.random.Generator
) -> tuple[Found, np.ndarray] | None:
    """Search with one precision. Return the result if the data do not deny it."""
    units, count = design.scales**2, len(best.order)
    # Standardising makes weakly linked columns look as if they shared their noise.
    if not design.continuous.all() or np.ptp(np.log(units)) < 0.02:
        return None

    def variances(found: Found) -> np.ndarray:
        pairs = (design.regress(v, np.flatnonzero(found.dag[:, v])) for v in range(count))
        return np.array([residual.item() for _, residual in pairs]) * units

    def pooled(found: Found) -> float:
        return np.average(variances(found), weights=linear.rows + 1e-9)

    covariance = _plain_covariance(design) * np.outer(design.scales, design.scales)
    found = graph_of(linear, least_variance_first(covariance, int(units.argmin())))
    for tries in (0, restarts):
        noise = variances(found)
        if np.ptp(np.log(noise + 1e-300)) > np.log(4) + 12 / np.sqrt(linear.rows.max()):
            return None
        found = search(linear._replace(precision=units / pooled(found)), found.order, tries, rng)
    # What sharing loses on its own graph must be chance. It must also beat the other by the BIC.
    loss = -linear.rows @ np.log(variances(found) / pooled(found))
    behind = graph_energy(linear, found.dag) + loss - best.energy
    if loss < chdtri(count - 1, RARE) and behind < (count - 1) * np.log(linear.rows.max()):
        return found, units / pooled(found)
    return None
