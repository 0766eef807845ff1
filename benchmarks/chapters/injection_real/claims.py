"""The claims about injection on real data. Each rule takes a protocol."""

from pathlib import Path

import pandas as pd

from ...harness.claims import FAILED
from ...harness.results import Results, select
from ...harness.verdicts import Cell, Judgement, interval
from .. import FAIR
from ..protocols import both_protocols
from .experiment import CASTLE, INJECTED, PARTIAL, REFINED

# Russo and Toni (2022), Table 1.
TABLE_1 = pd.read_csv(Path(__file__).with_name("published.csv"))


def by_fold(trials: pd.DataFrame, measure: str = "") -> pd.Series:
    """Return each outer fold's mean AUC or MSE. Its inner folds share their test rows."""
    measure = measure or ("auc" if trials.auc.notna().any() else "mse")
    return trials.groupby("seed")[measure].mean(skipna=False)


def shortfall(trials: pd.DataFrame, baseline: pd.DataFrame) -> pd.Series:
    """Return how much worse `trials` are in each fold: in AUC, or as a share of the mean MSE."""
    ours, theirs = by_fold(trials), by_fold(baseline)
    return theirs - ours if theirs.name == "auc" else (ours - theirs) / theirs.mean()


def against_castle(trials: pd.DataFrame, arm: str) -> pd.Series:
    return shortfall(select(trials, method=arm), select(trials, method=CASTLE))


def _largest(results: Results, protocol: str, data: str) -> pd.DataFrame:
    trials = results.select(part=protocol, setting=data)
    return trials[trials.rows == trials.rows.max()]


def real(results: Results, protocol: str) -> Judgement:
    """At each N, Injected is no worse than CASTLE on Adult, Boston, and California below 20,000
    rows, and at most 0.01 worse on HELOC. Over all tables it keeps at most 35% of the edges.
    """
    trials, cells = results.select(part=protocol), []
    for (data, rows), own in trials.groupby(["setting", "rows"]):
        if data != "california" or rows < 20_000:
            gap = interval(against_castle(own, INJECTED))
            cells.append(Cell(f"{data}, N = {rows}", "shortfall", gap, 0.01 * (data == "heloc")))
    wins = sum(cell.value.mean < 0 for cell in cells)
    edges = trials.pivot_table("edges", ["setting", "seed"], "method")
    kept = (edges[INJECTED] / edges[CASTLE]).groupby("seed").mean()
    words = f"better in {wins} of {len(cells)} cells, with {1 - kept.mean():.0%} fewer edges"
    return Judgement([*cells, Cell("all", "share of edges kept", interval(kept), 0.35)], words)


def partial(results: Results, protocol: str) -> Judgement:
    """The rules leave 116 edges, and at each N cost at most 0.02 of AUC."""
    trials = results.select(part=protocol, setting="adult")
    edges = by_fold(select(trials, method=PARTIAL), "edges")
    cells = [
        Cell(
            f"N = {rows}", "CASTLE's AUC − Partial's", interval(against_castle(own, PARTIAL)), 0.02
        )
        for rows, own in trials.groupby("rows")
    ]
    change = -pd.Series(cell.value.mean for cell in cells).mean()
    cells.append(Cell("all", "|edges − 116|", interval((edges - 116).abs()), 0))
    return Judgement(cells, f"{edges.mean():.0f} edges; AUC moves by {change:+.3f}")


def refined(results: Results, protocol: str) -> Judgement:
    """At the largest N, Refined has at most 40 edges and an AUC of at least 0.84, and leads CASTLE
    by at least 0.05, half the published gain.
    """
    trials = _largest(results, protocol, "adult")
    ours, theirs = (by_fold(select(trials, method=arm)) for arm in (REFINED, CASTLE))
    edges = by_fold(select(trials, method=REFINED), "edges")
    cells = [
        Cell("adult", "edges", interval(edges), 40),
        Cell("adult", "0.86 − AUC", interval(0.86 - ours), 0.02),
        Cell("adult", "CASTLE's AUC − Refined's", interval(theirs - ours), -0.05),
    ]
    words = f"{edges.mean():.0f} edges, AUC {ours.mean():.2f} against {theirs.mean():.2f}"
    return Judgement(cells, words)


def threshold(results: Results, protocol: str) -> Judgement:
    """At the largest N, keeping half of Eq. 2's edges (a quarter of all) costs at most 0.02 of AUC
    on Adult and HELOC, and a fifth of the MSE on Boston. On California every τ raises the MSE.
    """
    cells, words = [], []
    for data, curve in select(results.tables["curves"], part=protocol).groupby("setting"):
        castle = select(_largest(results, protocol, data), method=CASTLE)
        gaps = {share: shortfall(own, castle) for share, own in curve.groupby("share")}
        if data == "california":
            cells += [
                Cell(f"{data}, {s:.0%}", "gain", interval(-gap), 0) for s, gap in gaps.items()
            ]
        else:
            margin = 0.2 if data == "boston" else 0.02
            cells.append(Cell(data, "shortfall", interval(gaps[0.5]), margin))
        words.append(f"{data} {gaps[0.5].mean():+.2f}")
    return Judgement(cells, f"shortfall with a quarter of the edges: {', '.join(words)}")


CLAIMS = (
    both_protocols(
        "inj-real",
        "Table 1",
        "With three quarters fewer edges, Injected is better on real data, or hardly worse",
        "better in 15 of 21 cells",
        real,
    ),
    both_protocols(
        "inj-partial",
        "Table 1",
        "Three rules of common sense halve Adult's edges at the same AUC",
        "116 edges; AUC moves by +0.003",
        partial,
    ),
    both_protocols(
        "inj-refined",
        "Table 1",
        "Adult's refined graph is far better than CASTLE",
        "30 edges, AUC 0.86 against 0.76",
        refined,
    ),
    both_protocols(
        "inj-threshold",
        "Fig. 7",
        "The score holds while τ removes most edges, except on California",
        "figures only",
        threshold,
    ),
)


def findings(results: Results) -> dict[str, str]:
    auc = _largest(results, FAIR, "adult").groupby("method").auc.mean()
    return {
        FAILED: "Under a fair protocol, injecting a network's own graph lowers Adult's AUC from "
        f"{auc[CASTLE]:.2f} to {auc[INJECTED]:.2f}."
    }
