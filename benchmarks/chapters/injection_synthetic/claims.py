"""The claims about injection on synthetic data. A rule gets the runs of one protocol."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd

from ...harness import margins
from ...harness.results import Results, select
from ...harness.verdicts import Cell, Claim, Judgement, part, with_only
from ...metrics.pooling import paired
from .. import FAIR
from ..protocols import both_protocols
from .experiment import BASELINE, INJECTED, NO_MASK
from .grid import (
    ARMS,
    CELL,
    FIGURE_1,
    Estimate,
    as_run,
    by_run,
    change_with,
    few_rows,
    of_both_arms,
    over,
    relative_gain,
)
from .recipes import DEGREES, FEW_ROWS, MANY_ROWS, NODES, SAMPLES
from .reported import (
    BEYOND,
    FALL_IN_MSE,
    FEW,
    FEW_INJECTED,
    FEW_REBASED,
    LEAST_GAIN,
    MANY,
    MANY_ERROR,
    MSE_GAP,
    NOISE,
    RISE_IN_RECALL,
    SMALL,
    WITH_EDGES,
    WITH_NODES,
    WITH_NODES_INJECTED,
)
from .stated import recipe

BOTH_ARMS = {"recall": "both arms' recall", "mse": "both arms' MSE"}


def _cell(
    policy: Callable[..., Cell], where: str, measure: str, found: Estimate, *rest: Any
) -> Cell:
    cell = policy(f"{where}; {found.covered} nodes", measure, found.value, *rest)
    return replace(cell, smaller=found.lacking)


def _no_cost(*arguments: Any) -> Cell:
    return margins.no_difference(*arguments, cost=True)


def trained_again(runs: pd.DataFrame, known: float = 0.2) -> pd.Series:
    """Return the control that lacks only the knowledge. The fair CASTLE+ is that already."""
    if runs.part.eq(FAIR).all():
        return by_run(runs, BASELINE, "recall", known=known)
    return by_run(runs, NO_MASK, "recall", known=0)


def gains_with_few_rows(runs: pd.DataFrame) -> dict[str, Estimate]:
    """Return Injected's gain in recall on the graphs that have the control, and its two shares."""
    control = trained_again(runs)
    plain, injected = (by_run(runs, arm, "recall").reindex(control.index) for arm in ARMS)
    steps = {
        "whole": injected - plain,
        "training": control - plain,
        "knowledge": injected - control,
    }
    return {name: as_run(step, samples=few_rows(runs)) for name, step in steps.items()}


def adheres(results: Results) -> Judgement:
    """In every injected network, adding 10 to a variable changes no output that it may not feed."""
    leaks = results.trials.leak
    cell = margins.identity("every network", "largest change", leaks)
    words = f"largest change {leaks.max():g} in {len(leaks):,} networks"
    return Judgement(part("only parents matter", cell), words)


def acyclic(results: Results) -> Judgement:
    """No graph from Eq. 2, or from Eq. 3 at the chosen τ, has a cycle."""
    cells, shares = [], []
    for name, measure in {"Eq. 2": "on_cycles_eq_2", "Eq. 3": "on_cycles"}.items():
        edges = results.trials[measure]
        cells += part(f"{name} leaves no cycle", margins.identity(name, "edges on cycles", edges))
        shares.append(edges.dropna().gt(0).mean())
    words = "a cycle in {:.0%} of the graphs, and in {:.0%} after the threshold".format(*shares)
    return Judgement(cells, words)


def recovery(results: Results) -> Judgement:
    """At s ≥ 300 the arms' mean recall is as high as in the paper's runs, which reach 53% where its
    prose says 60%. It rises no further from s = 300 to 500. At s ≤ 100, CASTLE+'s is under 40%.
    """
    recall = of_both_arms(results.trials, "recall")
    many, rise = over(recall, MANY_ROWS), over(recall, {300: -1, 500: 1})
    few = over(by_run(results.trials, BASELINE, "recall"), FEW_ROWS)
    name = BOTH_ARMS["recall"]
    level = _cell(partial(margins.figure, score=True), "s ≥ 300", name, many, MANY, MANY_ERROR)
    flat = _cell(
        _no_cost, "s = 300 to 500", f"rise in {name}", rise, LEAST_GAIN["recall"], RISE_IN_RECALL
    )
    low = _cell(margins.bound, "s ≤ 100", "CASTLE+'s recall", few, 0.4)
    return Judgement(
        part("as many edges with many rows", level)
        + part("recall levels off", flat)
        + part("under 40% with few rows", low),
        f"finds {many.value.mean:.0%} of the edges, and {few.value.mean:.0%} with few rows",
    )


def low_data(results: Results) -> Judgement:
    """At s ≤ 100, Injected gains on CASTLE+, and on the re-based line, at least half as much as in
    the paper. If the knowledge is the cause, it gains as much on a control that also trains again,
    but with no mask. The paper's gain grows with the nodes, so that margin is strict for small
    graphs. The fair protocol does not count the known edges, so its line is CASTLE+.
    """
    runs, where = results.trials, "s ≤ 100"
    plain, injected = (by_run(runs, arm, "recall") for arm in ARMS)
    gain, on_control = (relative_gain(injected, x, FEW_ROWS) for x in (plain, trained_again(runs)))
    beyond = over(injected - by_run(runs, BASELINE, "rebased"), FEW_ROWS)
    theirs = FEW_INJECTED / FEW - 1
    parts = {
        "it finds more edges": ("Injected / CASTLE+ − 1", gain, theirs),
        "more than it was given": ("Injected − re-based", beyond, FEW_INJECTED - FEW_REBASED),
        "the knowledge is the cause": ("Injected / control − 1", on_control, theirs),
    }
    cells = [c for text, own in parts.items() for c in part(text, _cell(margins.gain, where, *own))]
    before, after = (over(recall, FEW_ROWS).value.mean for recall in (plain, injected))
    return Judgement(cells, f"edges found go from {before:.0%} to {after:.0%}")


def mse(results: Results) -> Judgement:
    """The arms' mean MSE is no higher at s = 200 than at s ≥ 300. Over all s, the arms have the
    same MSE.
    """
    runs, least = results.trials, LEAST_GAIN["mse"]
    fall = over(of_both_arms(runs, "mse"), {200: 1, 300: -1, 500: -1})
    gap = over(by_run(runs, INJECTED, "mse") - by_run(runs, BASELINE, "mse"))
    flat = _cell(
        _no_cost, "s = 200 to 500", f"fall in {BOTH_ARMS['mse']}", fall, least, FALL_IN_MSE
    )
    same = _cell(
        margins.no_difference, "every s", "Injected's MSE − CASTLE+'s", gap, least, MSE_GAP
    )
    return Judgement(
        part("the error levels off", flat) + part("injection does not change it", same),
        f"injection moves the error by {gap.value.mean:+.2f}",
    )


def noise(results: Results) -> Judgement:
    """On the same graphs and rows, noise columns change neither the arms' mean recall nor their
    mean MSE.
    """
    cells, changes = [], []
    for measure, text in {"recall": "the same edges are found", "mse": "the same error"}.items():
        change = over(change_with(results.trials, measure, noise=0.2))
        own = f"change in {BOTH_ARMS[measure]}", change, LEAST_GAIN[measure], NOISE[measure]
        cells += part(text, _cell(margins.no_difference, "every s", *own))
        changes.append(change.value.mean)
    return Judgement(cells, _noise_words(*changes))


def _noise_words(recall: float, error: float) -> str:
    return f"recall moves by {recall:+.2f}, error by {error:+.2f}"


def size(results: Results) -> Judgement:
    """Each of five differences is at least half of the paper's. CASTLE+'s recall falls from 10
    nodes to 50, and from 1 edge a node to 5. Injected's falls less with the nodes. The small
    network has the lower MSE, and the large one the higher recall.
    """
    runs = results.trials
    plain, injected = (by_run(runs, arm, "recall") for arm in ARMS)
    nodes, edges = ({axis[0]: 1, axis[-1]: -1} for axis in (NODES, DEGREES))
    parts = {
        "more nodes are harder": ("fall in CASTLE+'s recall", over(plain, nodes=nodes), WITH_NODES),
        "more edges are harder": (
            "fall in CASTLE+'s recall",
            over(plain, degree=edges),
            WITH_EDGES,
        ),
        "injection suffers less": (
            "CASTLE+'s fall − Injected's",
            over(plain - injected, nodes=nodes),
            WITH_NODES - WITH_NODES_INJECTED,
        ),
        "the small network predicts better": (
            "MSE, large network − small",
            over(-change_with(runs, "mse", size="small")),
            -SMALL["mse"],
        ),
        "the large one finds more": (
            "recall, large network − small",
            over(-change_with(runs, "recall", size="small")),
            -SMALL["recall"],
        ),
    }
    cells = [
        cell
        for text, own in parts.items()
        for cell in part(text, _cell(margins.gain, "every s", *own))
    ]
    return Judgement(cells, _size_words(*(cells[i].value.mean for i in (0, 1, 4))))


def _size_words(nodes: float, edges: float, depth: float) -> str:
    trends = f"{-nodes:+.2f} with nodes, {-edges:+.2f} with edges"
    return f"recall moves by {trends}, {depth:+.2f} with depth"


def share(results: Results) -> Judgement:
    """Over all s, Injected's recall is above the re-based line with 10% of the edges known, and
    below it with 50%, each by at least half as much as in the paper. If the knowledge is the cause,
    10% also beats a control that trains again with no mask. That ran at s ≤ 100, where the paper
    gives no number for 10%.
    """
    runs = results.trials
    few, many = (
        by_run(runs, INJECTED, "recall", known=known)
        - by_run(runs, BASELINE, "rebased", known=known)
        for known in BEYOND
    )
    lead, lag = over(few), over(-many)
    cause = over(
        paired(by_run(runs, INJECTED, "recall", known=0.1), trained_again(runs, 0.1)), FEW_ROWS
    )
    parts: dict[str, tuple[Any, ...]] = {
        "a tenth pays more": ("10% known", "Injected − re-based", lead, BEYOND[0.1]),
        "half pays less": ("50% known", "re-based − Injected", lag, -BEYOND[0.5]),
        "the knowledge is the cause": ("10% known, s ≤ 100", "Injected − control", cause),
    }
    cells = [c for text, own in parts.items() for c in part(text, _cell(margins.gain, *own))]
    return Judgement(cells, _share_words(lead.value.mean, -lag.value.mean))


def _share_words(tenth: float, half: float) -> str:
    return f"{tenth:+.2f} beyond proportion at 10%, {half:+.2f} at 50%"


def _claim(
    about: tuple[str, str, str, str],
    rule: Callable[[Results], Judgement],
    measures: list[str],
    *kinds: dict[str, Any],
    paired_on: str = "",
) -> Claim:
    """The rule reads these `measures`, of the runs that have the labels of one of these `kinds`.

    With `paired_on`, a run counts only beside another that differs in that label.
    """

    def runs(results: Results, protocol: str) -> pd.DataFrame:
        trials = results.select(part=protocol)
        trials = pd.concat(select(trials, **kind) for kind in kinds).sort_index()
        if paired_on:
            trials = trials[trials.groupby([*CELL, "seed"])[paired_on].transform("nunique") > 1]
        return with_only(trials[~trials.index.duplicated()], *CELL, *FIGURE_1, *measures)

    return both_protocols(about, rule, runs, recipe, hours_on_the_largest_graphs)


def hours_on_the_largest_graphs(results: Results, protocol: str) -> float:
    """Return the cost of two runs in each cell of 50 nodes, at the pace of the recorded ones."""
    seconds = results.select(nodes=NODES[-1], size="large").groupby("trial").seconds.sum()
    return seconds.mean() * 2 * len(DEGREES) * len(SAMPLES) / 3600


def _at(samples: tuple[int, ...], **labels: Any) -> list[dict[str, Any]]:
    return [FIGURE_1 | labels | {"samples": size} for size in samples]


CONTROL = _at(FEW_ROWS, known=0)
CLAIMS = (
    _claim(
        (
            "inj-adheres",
            "Alg. 1",
            "Once a graph is injected, each prediction depends on that variable's parents alone",
            "no change, by construction",
        ),
        adheres,
        ["leak"],
        {"method": INJECTED},
    ),
    _claim(
        (
            "inj-acyclic",
            "Eqs. 2, 3",
            "Keeping the stronger of each pair of opposite edges gives a graph without cycles",
            "no cycle; stated, not measured",
        ),
        acyclic,
        ["on_cycles_eq_2", "on_cycles"],
        {"known": 0.2},
    ),
    _claim(
        (
            "inj-recovery",
            "Fig. 1",
            "The network finds about 60% of the true edges with many rows, and under 40% with few",
            f"finds {MANY:.0%} of the edges, and {FEW:.0%} with few rows",
        ),
        recovery,
        ["recall"],
        *_at(MANY_ROWS),
        *_at(FEW_ROWS, method=BASELINE),
    ),
    _claim(
        (
            "inj-low-data",
            "Fig. 1",
            "With few rows, knowing a fifth of the edges makes the network find 1.5 times as many",
            f"edges found go from {FEW:.0%} to {FEW_INJECTED:.0%}",
        ),
        low_data,
        ["recall", "rebased"],
        *_at(FEW_ROWS),
        *CONTROL,
    ),
    _claim(
        (
            "inj-mse",
            "Fig. 1",
            "The prediction error levels off at 200 rows a variable, and injection hardly moves it",
            f"injection moves the error by {MSE_GAP:+.2f}",
        ),
        mse,
        ["mse"],
        FIGURE_1,
    ),
    _claim(
        (
            "inj-noise",
            "Fig. 1",
            "Extra columns of pure noise change neither the edges found nor the prediction error",
            _noise_words(*NOISE.values()),
        ),
        noise,
        ["recall", "mse"],
        FIGURE_1,
        FIGURE_1 | {"noise": 0.2},
        paired_on="noise",
    ),
    _claim(
        (
            "inj-size",
            "Figs. 5, 6",
            "Big or dense graphs are harder, and injection helps on big ones. A small network "
            "predicts better, and a deep one finds more edges",
            _size_words(WITH_NODES, WITH_EDGES, -SMALL["recall"]),
        ),
        size,
        ["recall", "mse"],
        FIGURE_1,
        FIGURE_1 | {"size": "small"},
    ),
    _claim(
        (
            "inj-share",
            "Fig. 6",
            "Knowing a tenth of the edges pays off more than in proportion, and half pays less",
            _share_words(*BEYOND.values()),
        ),
        share,
        ["recall", "rebased"],
        *(FIGURE_1 | {"known": known} for known in BEYOND),
        *CONTROL,
    ),
)
