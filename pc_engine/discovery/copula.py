"""The search on ranks, for a table that no model of additive noise fits.

Its model, the Gaussian copula (Liu et al. 2009), is wrong for such a table too, only less so. So
nothing that it finds stands until a model with curved effects agrees.
"""

from functools import cache

import numpy as np
from scipy.special import chdtri

from ..graphs.graph import INTERVENTION, KNOWLEDGE
from ..graphs.knowledge import Constraints
from .design import Design
from .held_out import HeldOut
from .independence import SIGNIFICANCE
from .model_selection import edge_penalty, linear_search
from .orientation import implied, reasons
from .reversals import reversal_costs

# Under a wrong model, an edge must explain this share of the variance that its child has left:
# a partial correlation of 0.1, which is the least that Cohen (1988) calls a small effect.
SMALL_EFFECT = 0.01
# A line may see only part of a curved effect, so the search itself asks for this share of that.
STRAIGHT_SHARE = 0.5
# A missed edge is the best of four tries (two forms, two directions) for each pair of variables,
# so it pays this many penalties.
MISSED_EDGE_PENALTIES = 2
# An arrow stands if turning it costs this share of an edge's penalty. At 2,000 rows that is 3.8,
# which is what a likelihood-ratio test asks at 5%.
SUPPORT = 0.25


def search_on_ranks(
    observed: Design, known: Constraints, scale: float, restarts: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Return a DAG, and why each edge is directed. `scale` multiplies every penalty."""
    design, rows = observed.ranked_within_experiments().imputed(rng), len(observed.columns)
    bic, least = scale * edge_penalty(rows, len(design.widths)), scale * SMALL_EFFECT
    penalty = max(bic, STRAIGHT_SHARE * least * rows)
    found, held_out = (
        linear_search(design, known, penalty, restarts, rng),
        HeldOut(design, by_experiment=True),
    )
    dag = held_out.pruned(found.dag, ~known.required, least)
    dag = held_out.completed(dag, found.order, known, MISSED_EDGE_PENALTIES * bic / rows, least)

    why = reasons(dag, known, design.intervened)
    apart = _shown_apart(dag, design, SUPPORT * penalty)
    trusted = dag & (apart @ dag) | (why == KNOWLEDGE) | (why == INTERVENTION)
    why[~implied(dag, trusted, apart)] = ""
    guessed = (why != "") & (why != KNOWLEDGE)
    straight = reversal_costs(design.problem(penalty, known), dag, guessed & found.dag, rng)
    splines = held_out.design.problem(penalty, known, ridge=True)
    curved = reversal_costs(splines, dag, straight > SUPPORT * penalty, rng)
    why[guessed & (curved <= SUPPORT * penalty)] = ""
    # An arrow that counts as known must be worth a whole edge.
    why[(why == INTERVENTION) & (np.minimum(straight, curved) <= penalty)] = ""
    return dag, why


def _shown_apart(dag: np.ndarray, design: Design, least: float) -> np.ndarray:
    """Return the pairs whose lack of an edge may direct other edges (Ramsey et al. 2006).

    The search also leaves two apart whose link is merely weak, or has a hidden cause. So they must
    be independent given their parents, and dependent once a shared neighbour is added or removed.
    """
    covariance = np.cov(design.columns.T) + 1e-9 * np.eye(design.columns.shape[1])

    @cache
    def entropy(*variables: int) -> float:
        own = design.own(variables)
        return np.linalg.slogdet(covariance[own[:, None], own])[1]

    def dependence(a: int, b: int, *given: int) -> float:
        """The likelihood-ratio statistic."""
        apart = entropy(a, *given) + entropy(b, *given) - entropy(*given)
        return len(design.columns) * (apart - entropy(a, b, *given))

    joined, apart = dag | dag.T, np.zeros_like(dag)
    for a, b in np.argwhere(np.triu(joined @ joined & ~joined, 1)).tolist():
        given = {*np.flatnonzero(dag[:, a] | dag[:, b]).tolist()}
        left = dependence(a, b, *given)
        independent = left < chdtri(design.widths[a] * design.widths[b], SIGNIFICANCE)
        shared = np.flatnonzero(joined[a] & joined[b]).tolist()
        apart[a, b] = independent and all(
            dependence(a, b, *given ^ {c}) > left + least for c in shared
        )
    return apart | apart.T


def off_target(observed: Design, dag: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Return which variables an experiment moved neither as its target nor through parents."""
    held_out = HeldOut(observed.ranked().imputed(rng))
    indicators = held_out.design.experiment_indicators()
    gains = [held_out.gain(v, np.flatnonzero(dag[:, v]), indicators) for v in range(len(dag))]
    return np.greater(gains, SMALL_EFFECT)
