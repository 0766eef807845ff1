"""The claims about injection on synthetic data. Each rule takes a protocol.

Figures that the paper only plots are from its authors' notebooks (their commit eae6ddc).
"""

from pathlib import Path

import numpy as np
import pandas as pd

from ...harness.results import Results
from ...harness.verdicts import Cell, Interval, Judgement, interval
from ..pooling import paired
from ..protocols import both_protocols
from .experiment import BASELINE, INJECTED, NODES
from .grid import (
    ARMS,
    EVERY_SIZE,
    FEW_ROWS,
    MANY_ROWS,
    Estimate,
    GridCell,
    by_graph,
    by_run,
    change_with,
    estimate,
    judged,
    of_both_arms,
    over,
    with_at_least,
)

# The recall of each of the authors' runs, and the means of their bars and re-based lines.
RECALLS = pd.read_csv(Path(__file__).with_name("published.csv"))
MEANS = pd.read_csv(Path(__file__).with_name("published_means.csv"))


def adheres(results: Results, protocol: str) -> Judgement:
    """In every injected network, adding 10 to a variable changes no output that it may not feed,
    at all. One counter-example refutes this at any size.
    """
    leaks = results.select(part=protocol, method=INJECTED).leak
    worst = interval(pd.Series([leaks.max(skipna=False)] * 2))
    words = f"largest change {leaks.max():g} in {len(leaks)} networks"
    return Judgement([Cell("every network", "largest change", worst, 0)], words, any_size=True)


def acyclic(results: Results, protocol: str) -> Judgement:
    """No graph from Eq. 2, or from Eq. 3 at the chosen τ, has a cycle. One counter-example refutes
    this at any size.
    """
    trials, cells, shares = results.select(part=protocol, known=0.2), [], []
    for name, measure in {"Eq. 2": "on_cycles_eq_2", "Eq. 3": "on_cycles"}.items():
        share = trials[measure].gt(0).where(trials.status == "ok").astype(float)
        cells.append(Cell(name, "share with a cycle", interval(share), 0))
        shares.append(share.mean())
    words = "a cycle in {:.0%} of the graphs, and in {:.0%} after the threshold".format(*shares)
    return Judgement(cells, words, any_size=True)


def recovery(results: Results, protocol: str) -> Judgement:
    """At s ≥ 300, the arms' mean recall is at least 0.4, and at most 0.1 above that at s = 200. At
    s ≤ 100, CASTLE+'s is at most 0.4.
    """
    recall = of_both_arms(results, protocol, "recall")
    short = over(0.6 - recall, MANY_ROWS)
    rise = estimate(paired(by_graph(recall, MANY_ROWS), by_graph(recall, [[200]])))
    few = over(by_run(results, protocol, BASELINE, "recall"), FEW_ROWS)
    cells = [
        short.cell("s ≥ 300", "0.6 − recall", 0.2),
        rise.cell("s ≥ 300", "rise in recall from s = 200", 0.1),
        few.cell("s ≤ 100", "CASTLE+'s recall", 0.4),
    ]
    words = (
        f"finds {0.6 - short.value.mean:.0%} of the edges, and {few.value.mean:.0%} with few rows"
    )
    return judged(results, cells, words)


def low_data(results: Results, protocol: str) -> Judgement:
    """Averaged over s = 50 and 100, Injected's recall is above the re-based line, and above 1.25
    times CASTLE+'s, which is half of the gain that the paper reports. The fair protocol does not
    count the known edges, so there the line is CASTLE+ itself.
    """
    plain, injected = (by_run(results, protocol, arm, "recall") for arm in ARMS)
    line = by_run(results, protocol, BASELINE, "rebased")
    cells = [
        over(line - injected, FEW_ROWS).cell("s ≤ 100", "re-based − Injected", 0),
        over(1.25 * plain - injected, FEW_ROWS).cell("s ≤ 100", "1.25 × CASTLE+ − Injected", 0),
    ]
    before, after = (over(recall, FEW_ROWS).value.mean for recall in (plain, injected))
    return judged(results, cells, f"edges found rise from {before:.0%} to {after:.0%}")


def _no_change(change: Estimate, where: str, measure: str, margin: float) -> list[GridCell]:
    mean, low, high = change.value
    fall = change._replace(value=Interval(-mean, -high, -low))
    sides = {"rise": change, "fall": fall}
    return [own.cell(where, f"{side} in {measure}", margin) for side, own in sides.items()]


def mse(results: Results, protocol: str) -> Judgement:
    """The arms' mean MSE at s = 200 is at most 0.05 above that at s ≥ 300. Averaged over s, the
    arms differ by at most 0.1, a tenth of the target's variance, either way.
    """
    both = of_both_arms(results, protocol, "mse")
    fall = estimate(paired(by_graph(both, [[200]]), by_graph(both, MANY_ROWS)))
    plain, injected = (by_run(results, protocol, arm, "mse") for arm in ARMS)
    gap = over(injected - plain, EVERY_SIZE)
    cells = [
        fall.cell("s = 200", "MSE above that at s ≥ 300", 0.05),
        *_no_change(gap, "every s", "MSE with injection", 0.1),
    ]
    return judged(results, cells, f"injection moves the error by {gap.value.mean:+.2f}")


def noise(results: Results, protocol: str) -> Judgement:
    """On the same graphs and rows, noise columns change the arms' mean recall by at most 0.1, and
    their mean MSE by at most 0.1, either way.
    """
    cells, changes = [], []
    for measure, name in {"recall": "recall", "mse": "MSE"}.items():
        change = change_with(results, protocol, measure, noise=0.2)
        cells += _no_change(change, "sampled s", name, 0.1)
        changes.append(change.value.mean)
    return judged(results, cells, "recall moves by {:+.2f}, error by {:+.2f}".format(*changes))


def rise_along(values: pd.Series, axis: str) -> Estimate:
    """Return the mean at the axis's last value less that at its first, from a value a graph."""
    level = values.index.get_level_values(axis)
    signs = np.select([level == level.min(), level == level.max()], [-2, 2], 0)
    ends = (values * signs)[signs != 0]
    if axis == "degree":  # The two ends must each show their own spread.
        return estimate(with_at_least(ends, 4))
    found = estimate(ends)
    if len(found.nodes) < 2:
        return estimate(ends[:0])
    return found._replace(nodes=tuple(sorted(level.unique())))


def size(results: Results, protocol: str) -> Judgement:
    """CASTLE+'s recall falls from the fewest nodes to the most, and from 1 edge a node to 5.
    Injection gains more on the most nodes than on the fewest. The nodes are compared at s ≤ 100,
    unless the largest graphs were run at every s. The large network has the higher recall, and its
    MSE is not the lower by more than 0.05.
    """
    plain, injected = (by_run(results, protocol, arm, "recall") for arm in ARMS)
    everywhere = over(plain, EVERY_SIZE).nodes == over(plain, FEW_ROWS).nodes
    bands, where = (EVERY_SIZE, "every s") if everywhere else (FEW_ROWS, "s ≤ 100")
    with_nodes = rise_along(by_graph(plain, bands), "nodes")
    with_edges = rise_along(by_graph(plain, EVERY_SIZE), "degree")
    gain = rise_along(by_graph(plain - injected, bands), "nodes")
    cells = [
        with_nodes.cell(where, "rise in CASTLE+'s recall with nodes", 0),
        with_edges.cell("every s", "rise in CASTLE+'s recall with edges", 0),
        gain.cell(where, "fall in injection's gain with nodes", 0),
    ]
    if not everywhere:  # A slice of the grid cannot refute what the paper says of all of it.
        cells = [
            cell._replace(nodes=tuple(n for n in cell.nodes if n < NODES[-1])) for cell in cells
        ]
    recall, mse = (change_with(results, protocol, m, size="small") for m in ("recall", "mse"))
    cells += [
        recall.cell("sampled s", "recall, small network − large", 0),
        mse.cell("sampled s", "MSE, small network − large", 0.05),
    ]
    words = (
        f"recall moves by {-recall.value.mean:+.2f} with depth; by {with_nodes.value.mean:+.2f} "
        f"with nodes and {with_edges.value.mean:+.2f} with edges"
    )
    return judged(results, cells, words)


def share(results: Results, protocol: str) -> Judgement:
    """Averaged over s, with 10% of the edges known, Injected's recall is above the re-based line,
    or at most 0.02 below. With 50% it is at least 0.05 below.
    """
    few, many = (
        by_run(results, protocol, INJECTED, "recall", known=known)
        - by_run(results, protocol, BASELINE, "rebased", known=known)
        for known in (0.1, 0.5)
    )
    short, lead = over(-few, EVERY_SIZE), over(many, EVERY_SIZE)
    cells = [
        short.cell("10% known", "re-based − Injected", 0.02),
        lead.cell("50% known", "Injected − re-based", -0.05),
    ]
    words = f"{-short.value.mean:+.2f} beyond proportion at 10%, {lead.value.mean:+.2f} at 50%"
    return judged(results, cells, words)


CODE = "The authors' code: its link, four hidden layers, its first weights, and a head start."
POOLED = "This one pools the grid as the paper does"
CLAIMS = (
    both_protocols(
        "inj-adheres",
        "Alg. 1",
        "Once a graph is injected, each prediction depends on that variable's parents alone",
        "no change, by construction",
        adheres,
    ),
    both_protocols(
        "inj-acyclic",
        "Eqs. 2, 3",
        "Keeping the stronger of each pair of opposite edges gives a graph without cycles",
        "no cycle; stated, not measured",
        acyclic,
    ),
    both_protocols(
        "inj-recovery",
        "Fig. 1",
        "The network finds about 60% of the true edges with many rows, and under 40% with few",
        "finds 53% of the edges, and 24% with few rows",
        recovery,
        rewritten="The first rule asked each arm for a recall of 0.5, which the paper's own runs "
        f"straddle: they level off at 0.53, not 0.6. {POOLED}, and asks for 0.4.",
        choices=CODE,
    ),
    both_protocols(
        "inj-low-data",
        "Fig. 1",
        "With few rows, knowing a fifth of the edges makes the network find 1.5 times as many",
        "edges found rise from 24% to 36%",
        low_data,
        rewritten="The first rule asked for 1.5 times at each s, and the paper's own runs give "
        f"1.46 at s = 100. {POOLED}, asks for half of the gain, and uses the authors' line.",
        choices=CODE,
    ),
    both_protocols(
        "inj-mse",
        "Fig. 1",
        "The prediction error levels off at 200 rows a variable, and injection hardly changes it",
        "injection moves the error by -0.04",
        mse,
        rewritten="The first rule allowed 0.05 at each s, and the paper's own arms differ by 0.16 "
        f"at s = 50. {POOLED}, and allows 0.1.",
        choices=CODE,
    ),
    both_protocols(
        "inj-noise",
        "Fig. 1",
        "Extra columns of pure noise change neither the edges found nor the prediction error",
        "recall moves by +0.02, error by +0.10",
        noise,
        rewritten="The first rule allowed each arm's MSE 0.05, and the paper's own two series "
        "differ by 0.10. This one pools the arms, and allows 0.1.",
        choices=CODE,
    ),
    both_protocols(
        "inj-size",
        "Figs. 5, 6",
        "Big or dense graphs are harder, less so with injection, and a deeper network finds more",
        "recall moves by +0.06 with depth; by -0.22 with nodes and -0.37 with edges",
        size,
        rewritten="The first rule looked at one slice of a grid that the paper pools, and one of "
        f"its cells held as 0 − 0 on two seeds. {POOLED}, as far as the runs reach.",
        choices=CODE,
    ),
    both_protocols(
        "inj-share",
        "Fig. 6",
        "Knowing a tenth of the edges pays off more than in proportion, and knowing half pays less",
        "+0.03 beyond proportion at 10%, -0.15 at 50%",
        share,
        rewritten="The first rule looked at one slice of the grid, against a line that was not the "
        f"authors'. {POOLED}, against their line.",
        choices=CODE,
    ),
)
