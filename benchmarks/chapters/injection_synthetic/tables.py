"""Our means over the grid beside the paper's."""

from collections.abc import Sequence
from itertools import product
from typing import Any

import pandas as pd

from ...harness.pages.text import DASH, REPORTED, listing, signed
from ...harness.results import Results
from ...harness.verdicts import interval
from .. import PUBLISHED
from ..protocols import CHOICES, SHOWN
from .experiment import BASELINE, INJECTED, REPEATED
from .grid import ARMS, Levels, as_run, by_run, change_with, few_rows, of_both_arms
from .recipes import FEW_ROWS, SAMPLES
from .reported import BY_DEGREE, BY_NODES, BY_SAMPLES, NOISE, SMALL, comparable, reported

LINE, MEASURES = "re-based line", {"recall": "recall", "mse": "MSE"}
THEIR_NODES = "10, 20 and 50"
KNOWN = (0.1, 0.2, 0.5)
NETWORKS = {"large": "M=3", "small": "M=1"}
BANDS = {SAMPLES: "every s", FEW_ROWS: "s ≤ 100"}


def band(sizes: Sequence[int]) -> str:
    return BANDS.get(tuple(sizes), f"s = {listing(sizes)}")


def _bands(results: Results) -> dict[str, list[int]]:
    every = sorted(results.trials.samples.unique())
    return {band(sizes): sizes for sizes in (every, few_rows(results.trials))}


def _protocols(results: Results) -> dict[str, pd.DataFrame]:
    return {source: results.select(part=protocol) for protocol, source in SHOWN.items()}


def _table(rows: dict[Any, Any], index: list[str], results: Results) -> pd.DataFrame:
    """The paper's rows are left out if its grid lacks what was run."""
    keep = comparable(results.trials)
    table = pd.DataFrame({key: row for key, row in rows.items() if keep or REPORTED not in key})
    return table.T.rename_axis(index)


def by_samples(results: Results) -> pd.DataFrame:
    """Return Fig. 1's means from each source. Ours cover the `nodes` that were run at every s."""
    series = [(arm, arm, measure) for arm in ARMS for measure in MEASURES]
    rows, sizes = [], sorted(results.trials.samples.unique())
    for name, arm, measure in [*series, (LINE, BASELINE, "rebased")]:
        labels, means = {"series": name, "measure": MEASURES.get(measure, "recall")}, {}
        if comparable(results.trials):
            means[REPORTED] = THEIR_NODES, [reported(BY_SAMPLES, arm, measure, [s]) for s in sizes]
        for source, trials in _protocols(results).items():
            if measure != "rebased" or source == SHOWN[PUBLISHED]:
                whole = as_run(values := by_run(trials, arm, measure))
                means[source] = (
                    whole.covered,
                    [as_run(values, samples=[s], nodes=whole.nodes).value.mean for s in sizes],
                )
        for source, (nodes, own) in means.items():
            points = zip(sizes, own, strict=True)
            rows += [
                labels | {"source": source, "nodes": nodes, "s": s, "mean": x} for s, x in points
            ]
    return pd.DataFrame(rows).dropna(subset="mean")


def _text(mean: float, form: str = ".2f") -> str:
    return DASH if pd.isna(mean) else f"{mean:{form}}"


def _mean(values: pd.Series, **levels: Levels) -> str:
    return _text(as_run(values, **levels).value.mean)


def by_nodes(results: Results) -> pd.DataFrame:
    rows, columns = {}, {f"{name}, {arm}": (arm, x) for x, name in MEASURES.items() for arm in ARMS}
    for nodes in sorted(results.trials.nodes.unique()):
        rows[nodes, band(SAMPLES), REPORTED] = {
            title: f"{reported(BY_NODES, f'{arm} M=3', measure, [nodes]):.2f}"
            for title, (arm, measure) in columns.items()
        }
        for where, samples in _bands(results).items():
            for source, trials in _protocols(results).items():
                # A number of nodes that lacks some s has no mean over those.
                if nodes in as_run(by_run(trials, BASELINE, "recall"), samples=samples).nodes:
                    rows[nodes, where, source] = {
                        title: _mean(by_run(trials, *own), samples=samples, nodes=[nodes])
                        for title, own in columns.items()
                    }
    return _table(rows, ["nodes", "sizes", "source"], results)


def by_degree(results: Results) -> pd.DataFrame:
    """Return Fig. 6's recalls, each share's with its re-based line in brackets."""
    trials, rows = results.select(part=PUBLISHED), {}
    for known in KNOWN:
        injected = by_run(trials, INJECTED, "recall", known=known)
        line, whole = by_run(trials, BASELINE, "rebased", known=known), as_run(injected)
        share = f"{known:.0%}"
        rows[share, REPORTED] = {"nodes": THEIR_NODES}
        rows[share, SHOWN[PUBLISHED]] = {"nodes": whole.covered}
        for degree in sorted(trials.degree.unique()):
            theirs = (
                reported(BY_DEGREE, *own, [degree])
                for own in ((f"Injected {share}", "recall"), (share, "rebased"))
            )
            ours = (_mean(own, nodes=whole.nodes, degree=[degree]) for own in (injected, line))
            rows[share, REPORTED][f"e = {degree}"] = "{:.2f} ({:.2f})".format(*theirs)
            rows[share, SHOWN[PUBLISHED]][f"e = {degree}"] = "{} ({})".format(*ours)
    return _table(rows, ["known", "source"], results)


def changes(results: Results) -> pd.DataFrame:
    """Return what noise columns and the small network change, on the same graphs and rows."""
    rows = {}
    for name, labels, theirs in (
        ("noise columns", {"noise": 0.2}, NOISE),
        ("the small network", {"size": "small"}, SMALL),
    ):
        rows[name, REPORTED] = {"nodes": THEIR_NODES}
        for measure, title in MEASURES.items():
            rows[name, REPORTED][title] = f"{theirs[measure]:+.2f}"
            for source, trials in _protocols(results).items():
                found = as_run(change_with(trials, measure, **labels))
                rows.setdefault((name, source), {"nodes": found.covered})
                rows[name, source][title] = signed(found.value, 2)
    return _table(rows, ["with", "source"], results)


def on_whose_graphs(results: Results) -> pd.DataFrame:
    """Return each network's recall on random graphs, and where e = 1 and 5 repeat one graph."""

    def by_cell(part: str, size: str) -> pd.Series:
        recall = of_both_arms(results.select(part=part), "recall", size=size)
        return recall.groupby(["nodes", "degree", "samples"]).mean(skipna=False)

    drawn, repeated, rows = {}, {}, {}
    for size in NETWORKS:
        drawn[size], own = by_cell(PUBLISHED, size), by_cell(REPEATED, size)
        repeated[size] = pd.concat([own, drawn[size].drop(own.index, errors="ignore")])
    for nodes in sorted(results.select(part=REPEATED).nodes.unique()):
        rows[nodes, REPORTED] = {
            size: reported(BY_NODES, f"{{}} {name}", at=[nodes]) for size, name in NETWORKS.items()
        }
        for graphs, sources in {
            "repeated for the large, random for the small": (repeated, drawn),
            "repeated for both": (repeated, repeated),
            "random for both": (drawn, drawn),
        }.items():
            cells = {size: own[size][nodes] for size, own in zip(NETWORKS, sources, strict=True)}
            shared = pd.concat(cells, axis=1, join="inner")
            rows[nodes, graphs] = shared.mean(skipna=False).to_dict()
    table = _table(rows, ["nodes", "graphs"], results)
    return table.map(_text).assign(lead=(table.large - table.small).apply(_text, form="+.2f"))


def precisions(results: Results) -> pd.DataFrame:
    rows = {}
    for source, trials in _protocols(results).items():
        for (where, samples), arm in product(_bands(results).items(), ARMS):
            rows[source, where, arm] = {
                "nodes": as_run(by_run(trials, arm, "recall"), samples=samples).covered,
                **{
                    name: _mean(by_run(trials, arm, name), samples=samples)
                    for name in ("recall", "precision")
                },
            }
    return pd.DataFrame(rows).T.rename_axis(["source", "sizes", "arm"])


def choices(results: Results) -> pd.DataFrame:
    rows = {}
    for step, own in results.select(part=CHOICES).groupby("variant", sort=False):
        recall = own.pivot(index=["nodes", "seed"], columns="method", values="recall")
        rows[step] = {arm: _text(recall[arm].mean()) for arm in ARMS}
        rows[step]["gain"] = signed(interval(recall[INJECTED] - recall[BASELINE]), 2)
    return pd.DataFrame(rows).T.rename_axis("step")


def sample(results: Results) -> pd.DataFrame:
    """Return the number of graphs that were run at each size."""
    trials = results.select(method=INJECTED, known=0.2).loc[lambda own: own.part.isin(SHOWN)]
    kind = trials["size"].map({"large": "plain", "small": "small network"})
    named = trials.assign(runs=kind.mask(trials.noise > 0, "noise columns"))
    named = named.assign(source=named.part.map(SHOWN), s=named.samples.map("s = {}".format))
    counts = (
        named.groupby(["source", "runs", "nodes", "s"], sort=False).size().unstack(fill_value=0)
    )
    return counts.sort_index(ascending=[False, True, True])[
        list(named.sort_values("samples").s.unique())
    ]
