"""The claims about injection on real data. A rule gets the runs of one protocol."""

from collections.abc import Callable
from functools import partial

import pandas as pd

from ...harness import margins
from ...harness.claims import BETTER, WORSE
from ...harness.results import Results, select
from ...harness.verdicts import Cell, Claim, Interval, Judgement, interval, part, with_only
from ...metrics.pooling import pooled
from .. import FAIR, OURS
from ..protocols import both_protocols
from .experiment import LARGE, NO_MASK
from .recipes import CASTLE
from .scores import (
    CELL,
    FIGURE_7,
    TABLE_1,
    TITLES,
    at_largest,
    by_run,
    gain,
    gains_between,
    in_words,
    measure_of,
    reported_gain,
    reported_gains,
)
from .stated import THEIRS, recipe
from .trial import HALF, INJECTED, PARTIAL, QUARTER, REFINED, ZERO

# The paper says that Injected is better at every N of these tables, but for this N of California.
GAINING, EXCEPTION = ("adult", "boston", "california"), 20000
HELOC_LOSS = 0.01
_CALLED_GAINS = {name: reported_gains(name, INJECTED).loc[lambda own: own > 0] for name in GAINING}
LEAST_GAIN = {
    measure: min(own.min() for name, own in _CALLED_GAINS.items() if measure_of(name) == measure)
    for measure in ("AUC", "MSE")
}
_EDGES = TABLE_1.groupby(["method", "dataset"]).edges.first()
REPORTED_KEPT = (_EDGES[INJECTED] / _EDGES[CASTLE]).mean()
_LARGEST_ADULT = select(TABLE_1, dataset="adult", train_rows=20000).set_index("method")
ADULT_GAIN = _LARGEST_ADULT["mean"][REFINED] - _LARGEST_ADULT["mean"][CASTLE]
MEASURES = {"AUC": "AUC gained", "MSE": "share of the MSE saved"}
COSTS = {"AUC": "AUC lost", "MSE": "rise in the MSE, as a share"}


def _where(runs: pd.DataFrame) -> str:
    sizes = ", ".join(f"{rows:,}" for rows in sorted(runs.rows.unique()))
    return f"{TITLES[runs.setting.iloc[0]]}, N = {sizes}"


def _kept(runs: pd.DataFrame, arm: str, of: str) -> Interval:
    kept, edges = by_run(runs, arm, "edges").align(by_run(runs, of, "edges"), join="inner")
    return pooled(kept / edges, CELL)


def _cause(adult: pd.DataFrame, arm: str) -> list[Cell]:
    """The control also trains again, with no mask. The fair CASTLE does that already."""
    control = CASTLE if adult.part.eq(FAIR).all() else NO_MASK
    lead = gain(adult, arm, control)
    cell = margins.gain(_where(adult), "AUC gained on the control", lead, ADULT_GAIN)
    return part("on Adult, the mask is the cause", cell)


def real(results: Results) -> Judgement:
    """Averaged over N, Injected gains at least half as much as in the paper on each table where the
    paper says that it is better. On HELOC it loses at most 0.01 of AUC, which is the paper's "at
    most 1%" and fits its table; a sentence before has 0.1. At the largest N it keeps as few edges
    as the paper's does. On Adult, the one table with a control that has no mask, it gains as much
    on that.
    """
    runs, cells, gains = results.trials, [], {}
    claimed = runs[runs.setting.ne("california") | runs.rows.ne(EXCEPTION)]
    for name in GAINING:
        own = select(claimed, setting=name)
        gains[name], theirs = gain(own, INJECTED), reported_gain(name, INJECTED, own.rows)
        cell = margins.gain(_where(own), MEASURES[measure_of(name)], gains[name], theirs)
        cells += part(f"better on {TITLES[name]}", cell)
    gains["heloc"] = gain(heloc := select(runs, setting="heloc"), INJECTED)
    lost = margins.bound(_where(heloc), "AUC lost", -gains["heloc"], HELOC_LOSS)
    kept = _kept(largest := runs.loc[at_largest], INJECTED, CASTLE)
    fewer = margins.figure("the largest N", "share of the edges kept", kept, REPORTED_KEPT)
    cells += part("at most 0.01 worse on HELOC", lost) + part("three quarters fewer edges", fewer)
    cells += _cause(select(largest, setting="adult"), INJECTED)
    return Judgement(cells, _real_words({name: own.mean for name, own in gains.items()}, kept.mean))


def _real_words(gains: dict[str, float], kept: float) -> str:
    changes = (f"{in_words(name, own)} on {TITLES[name]}" for name, own in gains.items())
    return f"{', '.join(changes)}; {1 - kept:.0%} fewer edges"


def partial_knowledge(results: Results) -> Judgement:
    """The rules leave exactly 116 edges. Averaged over N, they cost no AUC."""
    runs = results.trials
    edges, lost = by_run(runs, PARTIAL, "edges"), -gain(runs, PARTIAL)
    theirs = -reported_gain("adult", PARTIAL, runs.rows)
    exact = margins.identity("every run", "distance from 116 edges", (edges - 116).abs())
    free = margins.no_difference(
        _where(runs), "AUC lost", lost, LEAST_GAIN["AUC"], theirs, cost=True
    )
    return Judgement(
        part("116 edges are left", exact) + part("they cost no accuracy", free),
        f"{edges.mean():.0f} edges; {in_words('adult', -lost.mean)}",
    )


def refined(results: Results) -> Judgement:
    """At the largest N, Refined has as few edges and as high an AUC as in the paper. It gains at
    least half as much as there, both on CASTLE and on a control that trains again with no mask.
    """
    runs, theirs = results.trials, _LARGEST_ADULT.loc[REFINED]
    edges, auc = (interval(by_run(runs, REFINED, measure)) for measure in ("edges", "auc"))
    where, lead = _where(runs), gain(runs, REFINED)
    return Judgement(
        part("30 edges", margins.figure(where, "edges", edges, theirs.edges))
        + part(
            "an AUC of 0.86",
            margins.figure(where, "AUC", auc, theirs["mean"], theirs.sd, score=True),
        )
        + part("far better than CASTLE", margins.gain(where, MEASURES["AUC"], lead, ADULT_GAIN))
        + _cause(runs, REFINED),
        f"{edges.mean:.0f} edges, AUC {auc.mean:.2f} against {auc.mean - lead.mean:.2f}",
    )


def _in_figure_7(name: str, threshold: float, baseline: float | None) -> float:
    """Return the gain at the τ nearest to `threshold`, on that at `baseline` or else on CASTLE."""
    own = select(FIGURE_7, dataset=name).set_index("threshold")["mean"]
    masked = own[own.index.notna()]
    nearest = masked.iloc[abs(masked.index - threshold).argmin()]
    return gains_between(name, nearest, own.iloc[0] if baseline is None else masked[baseline])


def _threshold_arms(runs: pd.DataFrame) -> tuple[str, str]:
    """Return the arms of the authors' τ and of a larger one, or those that stand for them."""
    return (HALF, QUARTER) if runs.part.eq(FAIR).all() else (INJECTED, LARGE)


def threshold(results: Results) -> Judgement:
    """At the largest N of Adult, HELOC and Boston, the authors' τ keeps under half of the edges of
    τ = 0, and costs nothing against it. On California, each τ loses to CASTLE by at least half as
    much as in the paper. The fair protocol picks the τ that keeps half, so it lacks that part.
    """
    runs, cells = results.trials, []
    (arm, larger), california = _threshold_arms(runs), select(runs, setting="california")
    for name in ("adult", "heloc", "boston"):
        own, measure = select(runs, setting=name), measure_of(name)
        cost, theirs = -gain(own, arm, ZERO), -_in_figure_7(name, THEIRS[name][0], 0)
        cell = margins.no_difference(
            _where(own), COSTS[measure], cost, LEAST_GAIN[measure], theirs, cost=True
        )
        cells += part(f"the score holds on {TITLES[name]}", cell)
    if arm == INJECTED:
        kept = _kept(runs.drop(california.index), arm, ZERO)
        cell = margins.bound("those three tables", "share of the edges kept", kept, 0.5)
        cells += part("most edges go", cell)
    for each, tau in {ZERO: 0, arm: THEIRS["california"][0], larger: 0.5}.items():
        loss, theirs = -gain(california, each), -_in_figure_7("california", tau, None)
        cell = margins.gain(f"{_where(california)}, {each}", COSTS["MSE"], loss, theirs)
        cells += part("injection always hurts on California", cell)
    costs = [cell.value.mean for cell in cells[:3]]
    return Judgement(cells, _threshold_words(*costs, -gain(california, arm).mean))


def _threshold_words(*costs: float) -> str:
    changes = (
        f"{in_words(n, -cost)} on {TITLES[n]}" for n, cost in zip(TITLES, costs, strict=True)
    )
    return ", ".join(changes)


def _arms(*names: str) -> Callable[[pd.DataFrame], pd.Series]:
    return lambda trials: trials.method.isin(names)


def _thresholded(trials: pd.DataFrame) -> pd.Series:
    arm, larger = _threshold_arms(trials)
    on_california = trials.method.eq(larger) & trials.setting.eq("california")
    return trials.method.isin([CASTLE, ZERO, arm]) | on_california


def _claim(
    about: tuple[str, str, str, str],
    rule: Callable[[Results], Judgement],
    arms: Callable[[pd.DataFrame], pd.Series],
    tables: tuple[str, ...] = tuple(TITLES),
    largest: bool = False,
) -> Claim:
    """The rule reads these `arms` on these `tables`, perhaps at the `largest` N alone."""

    def runs(results: Results, protocol: str) -> pd.DataFrame:
        trials = results.select(part=protocol)
        chosen = arms(trials) & trials.setting.isin(tables)
        trials = trials[chosen & at_largest(trials)] if largest else trials[chosen]
        return with_only(trials, "rows", "auc", "mse", "edges")

    return both_protocols(about, rule, runs, partial(recipe, tables=tables))


CLAIMS = (
    _claim(
        (
            "inj-real",
            "Table 1",
            "With three quarters of its edges removed, a network predicts real data better, or "
            "nearly as well",
            _real_words(
                {name: own.mean() for name, own in _CALLED_GAINS.items()}
                | {"heloc": reported_gains("heloc", INJECTED).mean()},
                REPORTED_KEPT,
            ),
        ),
        real,
        _arms(CASTLE, INJECTED, NO_MASK),
    ),
    _claim(
        (
            "inj-partial",
            "Table 1",
            "Three rules of common sense halve the edges on census data, and cost no accuracy",
            f"116 edges; {in_words('adult', reported_gains('adult', PARTIAL).mean())}",
        ),
        partial_knowledge,
        _arms(CASTLE, PARTIAL),
        ("adult",),
    ),
    _claim(
        (
            "inj-refined",
            "Table 1",
            "On census data, common sense prunes the graph to 30 edges, which predict far better",
            "30 edges, AUC 0.86 against 0.76",
        ),
        refined,
        _arms(CASTLE, REFINED, NO_MASK),
        ("adult",),
        largest=True,
    ),
    _claim(
        (
            "inj-threshold",
            "Fig. 7",
            "Cutting most of the weak edges costs little accuracy, except on California's prices",
            _threshold_words(
                *(-_in_figure_7(n, THEIRS[n][0], None if n == "california" else 0) for n in TITLES)
            ),
        ),
        threshold,
        _thresholded,
        largest=True,
    ),
)


def findings(results: Results) -> dict[str, str]:
    tables = [own for _, own in results.select(part=FAIR).loc[at_largest].groupby("setting")]
    ahead = sum(gain(own, OURS, INJECTED).mean > 0 for own in tables)
    found = {}
    if ahead > len(tables) / 2:
        found[BETTER] = (
            "Under a fair protocol, our CASTLE estimators predict better than the second paper's "
            f"injected network on {ahead} of {len(tables)} real tables."
        )
    if behind := sum(gain(own, OURS, "Boosting").mean < 0 for own in tables):
        found[WORSE] = (
            f"Gradient boosting predicts better than our CASTLE estimators on {behind} of "
            f"{len(tables)} real tables."
        )
    return found
