"""Two causes that matter only together, as when a drug helps one group and harms another."""

from itertools import combinations

import networkx as nx
import numpy as np
from scipy.special import chdtri

from ..graphs.graph import KNOWLEDGE
from ..graphs.knowledge import Constraints
from ..regression.ridge import residuals
from .design import Design
from .independence import SIGNIFICANCE, orthonormal
from .orientation import COLLIDER

# These bound the time: a factor's indicators, and all the pairs' products.
MOST_INDICATORS, MOST_PRODUCTS = 5, 2000
# Each pair of labels needs this many rows, or a few odd ones would decide.
FEWEST_ROWS = 10


def with_interactions(
    dag: np.ndarray, why: np.ndarray, design: Design, known: Constraints
) -> tuple[np.ndarray, np.ndarray]:
    """Join two factors to a number whose residuals differ between their cells, as no sum does."""
    firsts = design.columns[:, design.starts[:-1]]
    two_valued = ((firsts == firsts.min(axis=0)) | (firsts == firsts.max(axis=0))).all(axis=0)
    factors = np.flatnonzero(two_valued & (design.widths <= MOST_INDICATORS)).tolist()
    if len(factors) < 2 or design.widths[factors].sum() ** 2 > 2 * MOST_PRODUCTS:
        return dag, why
    products = {pair: x for pair in combinations(factors, 2) if (x := _product(design, pair)).size}
    children, dag, why = np.flatnonzero(~two_valued), dag.copy(), why.copy()
    for child in children if products else ():
        observed, ones = ~design.intervened[:, child], np.ones(len(firsts))
        parents = np.column_stack(
            [ones, design.columns[:, design.own(np.flatnonzero(dag[:, child]))]]
        )
        errors = residuals(parents, firsts[:, child], observed * 1.0) * observed
        allowed = known.allowed[:, child].copy()
        allowed[list(nx.descendants(nx.DiGraph(dag), child))] = False
        for pair, product in products.items():
            if allowed[[*pair]].all() and not dag[pair, child].all():
                scores = product * errors[:, None]
                total = scores.sum(axis=0)
                critical = chdtri(len(total), SIGNIFICANCE / (len(products) * len(children)))
                if total @ np.linalg.pinv(scores.T @ scores) @ total > critical:
                    for factor in (factor for factor in pair if not dag[factor, child]):
                        dag[factor, child] = True
                        why[factor, child] = COLLIDER if known.allowed[child, factor] else KNOWLEDGE
    return dag, why


def _product(design: Design, pair: tuple[int, int]) -> np.ndarray:
    """Return the two factors' interaction, less what each explains alone: maybe no columns."""
    one, other = (design.columns[:, design.own([factor])] for factor in pair)
    if ((one > 0).T.astype(float) @ (other > 0)).min() < FEWEST_ROWS:
        return one[:, :0]
    product, ones = (one[:, :, None] * other[:, None]).reshape(len(one), -1), np.ones(len(one))
    return orthonormal(residuals(np.column_stack([ones, one, other]), product, ones))
