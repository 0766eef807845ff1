"""The claims about injection on real data. Each rule takes a protocol."""

from pathlib import Path

import pandas as pd

from ...harness.claims import BETTER, WORSE
from ...harness.results import Results, select
from ...harness.verdicts import Cell, Judgement, interval
from .. import FAIR, OURS
from ..pooling import paired, pooled
from ..protocols import both_protocols
from .trial import CASTLE, HALF, INJECTED, PARTIAL, REFINED, ZERO

# Russo and Toni (2022), Table 1.
TABLE_1 = pd.read_csv(Path(__file__).with_name("published.csv"))
CELL = ["setting", "rows"]


def by_run(trials: pd.DataFrame, arm: str, measure: str = "error") -> pd.Series:
    """Return an arm's `measure` in each run. The `error` is 1 − AUC, or the MSE."""
    own = select(trials, method=arm).set_index([*CELL, "seed"])
    return (1 - own.auc).fillna(own.mse) if measure == "error" else own[measure]


def extra_error(trials: pd.DataFrame, arm: str, baseline: str = CASTLE) -> pd.Series:
    """Return how much larger the arm's error is in each run, as a share of the two errors' mean."""
    ours, theirs = by_run(trials, arm), by_run(trials, baseline)
    return 2 * paired(ours, theirs) / paired(ours, -theirs)


def auc_lost(trials: pd.DataFrame, arm: str, baseline: str = CASTLE) -> pd.Series:
    return paired(by_run(trials, baseline, "auc"), by_run(trials, arm, "auc"))


def at_largest(trials: pd.DataFrame) -> pd.Series:
    """Return which trials are at their table's largest N."""
    return trials.rows == trials.groupby("setting").rows.transform("max")


def _kept(trials: pd.DataFrame, arm: str) -> Cell:
    kept = by_run(trials, arm, "edges") / by_run(trials, CASTLE, "edges")
    return Cell("the largest N", "share of the edges kept", pooled(kept, CELL), 0.35)


def real(results: Results, protocol: str) -> Judgement:
    """Averaged over the cells where the paper says that Injected is better (Adult, Boston, and
    California below its largest N), its error is lower than CASTLE's. Averaged over HELOC's cells,
    it loses at most 0.02 of AUC. At the largest N it keeps at most 35% of the edges.
    """
    trials = results.select(part=protocol)
    heloc, largest = trials.setting.eq("heloc"), at_largest(trials)
    claimed = trials[~heloc & ~(trials.setting.eq("california") & largest)]
    extra = pooled(extra_error(claimed, INJECTED), CELL)
    cells = [
        Cell("Adult, Boston, California", "Injected's extra error, as a share", extra, 0),
        Cell("HELOC", "AUC lost", pooled(auc_lost(trials[heloc], INJECTED), CELL), 0.02),
        kept := _kept(trials[largest], INJECTED),
    ]
    change = f"{abs(extra.mean):.0%} {'less' if extra.mean < 0 else 'more'} error"
    return Judgement(cells, f"{change}, with {1 - kept.value.mean:.0%} fewer edges")


def partial(results: Results, protocol: str) -> Judgement:
    """The rules leave 116 edges. Averaged over N, they cost at most 0.02 of AUC."""
    trials = results.select(part=protocol, setting="adult")
    edges, lost = by_run(trials, PARTIAL, "edges"), pooled(auc_lost(trials, PARTIAL), CELL)
    cells = [
        Cell("every N", "AUC lost", lost, 0.02),
        Cell("every N", "distance from 116 edges", interval((edges - 116).abs()), 0),
    ]
    return Judgement(cells, f"{edges.mean():.0f} edges; the AUC moves by {-lost.mean:+.3f}")


def refined(results: Results, protocol: str) -> Judgement:
    """At the largest N, Refined has at most 40 edges and an AUC of at least 0.84, and leads CASTLE
    by at least 0.05, half of the gain that the paper reports.
    """
    trials = results.select(part=protocol, setting="adult").loc[at_largest]
    ours, theirs = (by_run(trials, arm, "auc") for arm in (REFINED, CASTLE))
    edges = by_run(trials, REFINED, "edges")
    cells = [
        Cell("Adult", "edges", interval(edges), 40),
        Cell("Adult", "0.86 − AUC", interval(0.86 - ours), 0.02),
        Cell("Adult", "CASTLE's AUC − Refined's", interval(theirs - ours), -0.05),
    ]
    words = f"{edges.mean():.0f} edges, AUC {ours.mean():.2f} against {theirs.mean():.2f}"
    return Judgement(cells, f"{words}; its median AUC is {ours.median():.2f}")


def threshold(results: Results, protocol: str) -> Judgement:
    """At the largest N, averaged over Adult, HELOC and Boston, the authors' τ keeps at most 35% of
    the edges, and its error is at most 15% above that of τ = 0. On California it has a larger error
    than CASTLE. Under the fair protocol, that τ is the one that keeps a quarter of all edges.
    """
    trials = results.select(part=protocol).loc[at_largest]
    arm, california = HALF if protocol == FAIR else INJECTED, trials.setting.eq("california")
    extra = pooled(extra_error(trials[~california], arm, ZERO), CELL)
    saved = pooled(-extra_error(trials[california], arm), CELL)
    cells = [
        Cell("Adult, HELOC, Boston", "extra error over τ = 0, as a share", extra, 0.15),
        _kept(trials[~california], arm),
        Cell("California", "error saved over CASTLE, as a share", saved, 0),
    ]
    return Judgement(
        cells, f"error moves by {extra.mean:+.0%}; by {-saved.mean:+.0%} on California"
    )


CODE = (
    "The authors' code: a smaller network than the paper describes, a learning rate for each table "
    "and size, their first weights, and a head start for Injected."
)
CLAIMS = (
    both_protocols(
        "inj-real",
        "Table 1",
        "With three quarters of its edges removed, a network predicts real data as well or better",
        "36% less error, with 73% fewer edges",
        real,
        rewritten="The first rule needed each of 21 cells to hold, and the paper's own Table 1 "
        "passes at most 7. This one pools them. It allows HELOC 0.02 for the paper's 0.01, since "
        "the paper's own mean loss there is 0.007.",
        choices=CODE,
    ),
    both_protocols(
        "inj-partial",
        "Table 1",
        "Three rules of common sense halve the edges on census data, and cost no accuracy",
        "116 edges; the AUC moves by +0.003",
        partial,
        rewritten="The first rule needed each of 7 sizes to hold, and the paper's own Table 1 "
        "passes 4. This one pools them, with the same margin.",
        choices=CODE,
    ),
    both_protocols(
        "inj-refined",
        "Table 1",
        "On census data, a network predicts far better with a graph pruned by common sense",
        "30 edges, AUC 0.86 against 0.76",
        refined,
        choices=f"{CODE} The gain needs the columns to be left unscaled.",
    ),
    both_protocols(
        "inj-threshold",
        "Fig. 7",
        "Cutting most of the weak edges costs little accuracy, except on California's house prices",
        "error moves by +5%; by +42% on California",
        threshold,
        rewritten="The first rule tried our own thresholds, one table at a time, against CASTLE. "
        "This one tries the authors' own, pooled. It compares with τ = 0, so that Adult's gain "
        "over CASTLE cannot hide a loss.",
        choices=CODE,
    ),
)


def findings(results: Results) -> dict[str, str]:
    trials = results.select(part=FAIR).loc[at_largest]
    extra = extra_error(trials, OURS, "Boosting").groupby("setting").mean()
    ahead = (extra_error(trials, OURS, INJECTED).groupby("setting").mean() < 0).sum()
    found = {}
    if ahead > len(extra) / 2:
        found[BETTER] = (
            "Under a fair protocol, our CASTLE estimators predict better than the second paper's "
            f"injected network on {ahead} of {len(extra)} real tables."
        )
    if behind := (extra > 0).sum():
        found[WORSE] = (
            f"Gradient boosting predicts better than our CASTLE estimators on {behind} of "
            f"{len(extra)} real tables."
        )
    return found
