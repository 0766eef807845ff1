"""The evidence for an edge's direction that lies in the shape of the data."""

from collections.abc import Collection, Iterable

import networkx as nx
import numpy as np

from ..graphs.equivalence import consistent_extension
from .assumptions import CHANGING_SPREAD, NON_GAUSSIAN, NON_LINEAR, REGRESSION_ERROR
from .independence import SIGNIFICANCE
from .noise_models import COPULA, LINEAR, LOCATION_SCALE, POST_NONLINEAR, FitTests, NoiseModel

# A model fits if the usual level does not reject it, and fails if `SIGNIFICANCE` does.
FITS = 0.05
# Each assumption, the models of which one must fit, and those that must all fail the other way.
# The other way gets more freedom, so that no direction rests on a model's being too stiff.
CRITERIA = [
    (NON_GAUSSIAN, [LINEAR], [LINEAR, COPULA, *POST_NONLINEAR]),
    (NON_LINEAR, POST_NONLINEAR, [LINEAR, COPULA, *POST_NONLINEAR, *LOCATION_SCALE]),
    (CHANGING_SPREAD, LOCATION_SCALE, [LINEAR, COPULA, *POST_NONLINEAR, *LOCATION_SCALE]),
]
# One regression's error must be this many times the other's. A third of simulated pairs differ
# so much, and the comparison is known to do best in about that share of real ones.
ERROR_RATIO = 2
# Two labels are as spread out as can be, so a column with fewer values would always be the cause.
FEWEST_VALUES = 10
# The regressions are parabolas, as simple ones do best in Blöbaum et al. (2018).
DEGREE = 2


def direct_by_shape(
    dag: np.ndarray, why: np.ndarray, tests: FitTests, allowed: Collection[str]
) -> tuple[np.ndarray, np.ndarray]:
    """Direct what `why` leaves open, where the data allow. Return the new `dag` and `why`."""
    why, arrows, joined = why.copy(), nx.DiGraph(why != ""), dag | dag.T
    given, continuous = why != "", tests.sample.continuous
    for i, j in np.argwhere(dag & ~given):
        common = dag[:, i] & dag[:, j]
        others = {v: np.flatnonzero(given[:, v] | common) for v in (i, j)}
        verdicts = {
            edge: _by_independence(*edge, others, tests, allowed)
            if continuous[[i, j]].all()
            else ""
            for edge in ((i, j), (j, i))
        }
        if REGRESSION_ERROR in allowed and joined[[i, j]].sum() == 2:
            verdicts = _with_regression_error(verdicts, tests)
        for (source, target), reason in verdicts.items():
            if reason and not nx.has_path(arrows, target, source):
                why[source, target] = reason
                arrows.add_edge(source, target)
    return _extension(dag, why != ""), why


def error_ratio(cause: np.ndarray, effect: np.ndarray) -> float:
    """Return the error of regressing the `cause` on the `effect`, over that of the reverse.

    With both scaled to the range 0 to 1, it tends to be above 1 (Blöbaum et al. 2018). Each
    variable's least and greatest value is drawn in to the next, so that no one cell sets its range.
    """
    x, y = (np.clip(values, *np.sort(values)[[1, -2]]) for values in (cause, effect))
    if not (np.ptp(x) and np.ptp(y)):
        return 1.0
    x, y = ((values - values.min()) / np.ptp(values) for values in (x, y))

    def error(regressor: np.ndarray, response: np.ndarray) -> float:
        powers = np.vander(regressor, DEGREE + 1)
        return np.mean((response - powers @ np.linalg.lstsq(powers, response)[0]) ** 2) + 1e-300

    return error(y, x) / error(x, y)


def _by_independence(
    source: int,
    target: int,
    others: dict[int, np.ndarray],
    tests: FitTests,
    allowed: Collection[str],
) -> str:
    """Return the assumption whose residuals are independent this way round, and not the other."""

    def p_values(parent: int, child: int, models: Iterable[NoiseModel]) -> Iterable[float]:
        return (tests.p_value(child, [parent, *others[child]], model) for model in models)

    # The other way must be tested, and fail. In most Gaussian tables this is the only test.
    if not tests.p_value(source, [target, *others[source]], LINEAR) < SIGNIFICANCE:
        return ""
    for name, forward, backward in CRITERIA:
        if name in allowed and any(p > FITS for p in p_values(source, target, forward)):
            return (
                "" if any(p >= SIGNIFICANCE for p in p_values(target, source, backward)) else name
            )
    return ""


def _with_regression_error(
    verdicts: dict[tuple[int, int], str], tests: FitTests
) -> dict[tuple[int, int], str]:
    """For two columns with no other edge: either kind of evidence directs, unless they differ."""
    (i, j), sample = next(iter(verdicts)), tests.sample
    x, y = sample.columns[:, sample.starts[[i, j]]].T
    if sample.intervened[:, [i, j]].any() or not sample.numeric[[i, j]].all():
        return verdicts
    if min(len(np.unique(x)), len(np.unique(y))) < FEWEST_VALUES:
        return verdicts
    ratio = error_ratio(x, y)
    edge = (i, j) if ratio > 1 else (j, i)
    if verdicts[edge[::-1]]:
        return {}
    clear = max(ratio, 1 / ratio) > ERROR_RATIO
    return {edge: verdicts[edge] or (REGRESSION_ERROR if clear else "")}


def _extension(dag: np.ndarray, arrows: np.ndarray) -> np.ndarray:
    """Return a DAG with the edges of `dag` that keeps the `arrows`, and if it can their class."""
    if dag[arrows].all():
        return dag
    joined = dag | dag.T
    pairs = ([tuple(e) for e in np.argwhere(x)] for x in (arrows, dag & ~arrows & ~arrows.T))
    graph = nx.DiGraph(arrows)
    graph.add_edges_from(consistent_extension(*pairs) or [])
    before = np.argsort(list(nx.topological_sort(nx.DiGraph(dag))))
    rank = np.argsort(list(nx.lexicographical_topological_sort(graph, before.__getitem__)))
    return joined & (rank[:, None] < rank)
