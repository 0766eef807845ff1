"""The claims about injection on synthetic data. Each rule takes a protocol.

Figures that the paper only plots are from its authors' notebooks.
"""

from typing import Any

import pandas as pd

from ...harness.claims import HELD
from ...harness.results import Results
from ...harness.verdicts import Cell, Judgement, interval
from ..protocols import both_protocols
from .experiment import AXES, BASELINE, INJECTED, means

ARMS = (BASELINE, INJECTED)
FIGURE_1 = {"link": "released", "noise": 0, "size": "large", "known": 0.2}


def comparable(results: Results, protocol: str, axis: str, **labels: Any) -> Results:
    """Keep the cells of Figure 1's kind that were run at every value of `axis`."""
    trials = results.select(
        part=protocol, **{n: v for n, v in (FIGURE_1 | labels).items() if n != axis}
    )
    others = trials.groupby([name for name in [*AXES, "known"] if name != axis])[axis]
    return Results(trials[others.transform("nunique") == trials[axis].nunique()])


def _by(results: Results, protocol: str, axis: str, method: str) -> dict[Any, pd.DataFrame]:
    kept = comparable(results, protocol, axis)
    values = sorted(kept.trials[axis].unique())
    return {value: means(kept, protocol, method=method, **{axis: value}) for value in values}


def _paired(first: pd.Series, second: pd.Series) -> pd.Series:
    """The difference, on the seeds that both were run with."""
    return first.sub(second).loc[first.index.intersection(second.index)]


def adheres(results: Results, protocol: str) -> Judgement:
    """In every cell, adding 10 to a variable changes no output that it may not feed, at all."""
    trials = results.select(part=protocol, method=INJECTED)
    cells = [
        Cell(name, "largest change", interval(own.leak), 0)
        for name, own in trials.groupby("setting", sort=False)
    ]
    return Judgement(cells, f"largest change {trials.leak.max():g} in {len(trials)} networks")


def acyclic(results: Results, protocol: str) -> Judgement:
    """No graph from Eq. 2, or from Eq. 3 at the chosen τ, has a cycle. One counter-example refutes
    this at any size.
    """
    trials, cells, words = results.select(part=protocol, known=0.2), [], []
    for name, measure in {"Eq. 2": "on_cycles_eq_2", "Eq. 3": "on_cycles"}.items():
        share = trials[measure].gt(0).where(trials.status == "ok").astype(float)
        cells.append(Cell(name, "share with a cycle", interval(share), 0))
        words.append(f"{share.mean():.0%} of the graphs of {name}")
    return Judgement(cells, f"a cycle in {' and '.join(words)}", any_size=True)


def recovery(results: Results, protocol: str) -> Judgement:
    """At the largest s, each arm's recall is at least 0.5 and at most 0.1 above that at the next s.
    CASTLE+'s is at most 0.4 at s ≤ 100.
    """
    cells, words = [], []
    for arm in ARMS:
        sizes = _by(results, protocol, "samples", arm)
        *_, before, last = (scores.recall for scores in sizes.values())
        cells.append(Cell(arm, "0.6 − recall at the largest s", interval(0.6 - last), 0.1))
        cells.append(Cell(arm, "last rise in recall", interval(last - before), 0.1))
        words.append(f"{last.mean():.2f} ({arm})")
    for size, scores in _by(results, protocol, "samples", BASELINE).items():
        if size <= 100:
            cells.append(Cell(f"{BASELINE}, s = {size}", "recall", interval(scores.recall), 0.4))
    return Judgement(cells, f"recall ends at {' and '.join(words)}")


def low_data(results: Results, protocol: str) -> Judgement:
    """At each s ≤ 100, Injected's recall is at least 1.5 times CASTLE+'s, and above the re-based
    line. The fair protocol does not count the known edges, so there the line is CASTLE+ itself.
    """
    plain, injected = (_by(results, protocol, "samples", arm) for arm in ARMS)
    cells, words = [], []
    for size in (size for size in plain if size <= 100):
        base, ours = plain[size], injected[size].recall
        cells.append(
            Cell(f"s = {size}", "1.5 × CASTLE+ − Injected", interval(1.5 * base.recall - ours), 0)
        )
        cells.append(Cell(f"s = {size}", "re-based − Injected", interval(base.rebased - ours), 0))
        words.append(f"{base.recall.mean():.2f} → {ours.mean():.2f} at s = {size}")
    return Judgement(cells, f"recall {', '.join(words)}")


def mse(results: Results, protocol: str) -> Judgement:
    """Each arm's MSE at s = 200 is at most 0.05 above that at the largest s. At each s the arms
    differ by at most 0.05, a twentieth of the target's variance, either way.
    """
    arms = {arm: _by(results, protocol, "samples", arm) for arm in ARMS}
    cells, gaps = [], []
    for arm, sizes in arms.items():
        fall = sizes[200].mse - sizes[max(sizes)].mse
        cells.append(Cell(arm, "MSE at s = 200 − at the largest", interval(fall), 0.05))
    for size, base in arms[BASELINE].items():
        gaps.append(gap := arms[INJECTED][size].mse - base.mse)
        cells += _no_change(f"s = {size}", "MSE", gap, 0.05)
    largest = max(abs(gap.mean()) for gap in gaps)
    return Judgement(cells, f"the arms' MSEs differ by at most {largest:.2f}")


def _no_change(setting: str, measure: str, gap: pd.Series, margin: float) -> list[Cell]:
    sides = {"rise": gap, "fall": -gap}
    return [Cell(setting, f"{side} in {measure}", interval(x), margin) for side, x in sides.items()]


def noise(results: Results, protocol: str) -> Judgement:
    """On the same graphs, noise columns change each arm's recall by at most 0.1, and its MSE by at
    most 0.05, either way.
    """
    cells = []
    for arm in ARMS:
        clean, noisy = _by(results, protocol, "noise", arm).values()
        cells += _no_change(arm, "recall", noisy.recall - clean.recall, 0.1)
        cells += _no_change(arm, "MSE", noisy.mse - clean.mse, 0.05)
    change = (noisy - clean).mean()
    return Judgement(
        cells, f"Injected's recall moves by {change.recall:+.2f}, its MSE by {change.mse:+.2f}"
    )


def size(results: Results, protocol: str) -> Judgement:
    """From the fewest nodes to the most, and the same for edges: CASTLE+'s recall falls, and
    Injected's falls less. Injected has the lower MSE in the small network, and the higher recall in
    the large one.
    """
    cells, words = [], []
    for axis in ("nodes", "degree"):
        falls = {}
        for arm in ARMS:
            first, *_, last = _by(results, protocol, axis, arm).values()
            falls[arm] = _paired(first.recall, last.recall)
        cells.append(Cell(axis, "rise in CASTLE+'s recall", interval(-falls[BASELINE]), 0))
        extra = falls[INJECTED] - falls[BASELINE]
        cells.append(Cell(axis, "Injected's fall − CASTLE+'s", interval(extra), 0))
        words.append(f"by {falls[BASELINE].mean():.2f} with {axis}")
    large, small = _by(results, protocol, "size", INJECTED).values()
    cells.append(Cell("network", "MSE, small − large", interval(small.mse - large.mse), 0))
    cells.append(Cell("network", "recall, small − large", interval(small.recall - large.recall), 0))
    return Judgement(cells, f"CASTLE+'s recall falls {' and '.join(words)}")


def share(results: Results, protocol: str) -> Judgement:
    """Injected's recall is above the re-based line with 10% of edges known, and below with 50%."""
    plain, injected = (_by(results, protocol, "known", arm) for arm in ARMS)
    few, many = (injected[known].recall - plain[known].rebased for known in (0.1, 0.5))
    cells = [
        Cell("10% known", "re-based − Injected", interval(-few), 0),
        Cell("50% known", "Injected − re-based", interval(many), 0),
    ]
    return Judgement(cells, f"{few.mean():+.2f} on the line at 10%, {many.mean():+.2f} at 50%")


CLAIMS = (
    both_protocols(
        "inj-adheres",
        "Alg. 1",
        "After injection each output depends on its parents alone",
        "by construction",
        adheres,
    ),
    both_protocols(
        "inj-acyclic",
        "Eqs. 2, 3",
        "Keeping the stronger of each pair of opposite edges gives a DAG",
        "stated only",
        acyclic,
    ),
    both_protocols(
        "inj-recovery",
        "Fig. 1",
        "Recall levels off near 60%, and CASTLE+ is under 40% with few rows",
        "recall ends at 0.56 and 0.57",
        recovery,
    ),
    both_protocols(
        "inj-low-data",
        "Fig. 1",
        "With few rows, knowing 20% of the edges gains more than 1.5 times",
        "0.15 → 0.26 at s = 50, 0.34 → 0.49 at 100",
        low_data,
    ),
    both_protocols(
        "inj-mse",
        "Fig. 1",
        "The target's MSE levels off at s = 200, and hardly differs between the arms",
        "differ by at most 0.14",
        mse,
    ),
    both_protocols(
        "inj-noise",
        "Fig. 1",
        "20% extra noise columns change neither recall nor MSE",
        "figures only",
        noise,
    ),
    both_protocols(
        "inj-size",
        "Figs. 5, 6",
        "Recall falls on larger graphs, less so with injection; the large network finds more",
        "falls by 0.37 with degree",
        size,
    ),
    both_protocols(
        "inj-share",
        "Fig. 6",
        "10% known edges pay off more than in proportion, and 50% less",
        "figures only",
        share,
    ),
)


def findings(results: Results) -> dict[str, str]:
    obeys = results.select(method=INJECTED).leak.eq(0).all()
    return {HELD: "An injected network obeys its graph exactly."} if obeys else {}
