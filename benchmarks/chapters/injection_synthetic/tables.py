"""Our means over the grid beside the paper's."""

from typing import Any

import pandas as pd

from ...harness.pages.text import DASH, REPORTED
from ...harness.results import Results, select
from ...harness.verdicts import interval
from .. import PUBLISHED
from ..pooling import signed
from ..protocols import CHOICES, SHOWN
from .claims import MEANS, RECALLS
from .experiment import BASELINE, DEGREES, INJECTED, REPEATED, SAMPLES
from .grid import (
    ARMS,
    EVERY_SIZE,
    FEW_ROWS,
    Estimate,
    by_run,
    change_with,
    of_both_arms,
    over,
)

LINE, MEASURES = "re-based line", {"recall": "recall", "mse": "MSE"}
KNOWN = (0.1, 0.2, 0.5)
NETWORKS = {"large": "M=3", "small": "M=1"}


def nodes_text(found: Estimate) -> str:
    *smaller, largest = map(str, found.nodes or [DASH])
    return f"{', '.join(smaller)} and {largest}" if smaller else largest


def _reported(by: str, value: int, series: str, measure: str) -> float:
    if measure == "recall":
        return select(RECALLS, by=by, value=value, series=series).recall.mean()
    return select(MEANS, by=by, value=value, series=series, measure=measure)["mean"].mean()


def by_samples(results: Results) -> pd.DataFrame:
    """Return Fig. 1's means from each source. Ours cover the `nodes` that were run at that s."""
    series = [(arm, arm, measure) for arm in ARMS for measure in MEASURES]
    rows = []
    for samples in SAMPLES:
        for name, arm, measure in [*series, (LINE, BASELINE, "rebased")]:
            labels = {"s": samples, "series": name, "measure": MEASURES.get(measure, "recall")}
            theirs = _reported("samples per node", samples, arm, measure)
            rows.append(labels | {"source": REPORTED, "nodes": "10, 20 and 50", "mean": theirs})
            for protocol, source in SHOWN.items():
                if measure != "rebased" or protocol == PUBLISHED:
                    found = over(by_run(results, protocol, arm, measure), [[samples]])
                    own = {"source": source, "nodes": nodes_text(found), "mean": found.value.mean}
                    rows.append(labels | own)
    return pd.DataFrame(rows).dropna(subset="mean")


def _mean(values: pd.Series, bands: Any) -> str:
    mean = over(values, bands).value.mean
    return DASH if pd.isna(mean) else f"{mean:.2f}"


def by_nodes(results: Results) -> pd.DataFrame:
    rows = {}
    for nodes in sorted(results.trials.nodes.unique()):
        rows[nodes, "every s", REPORTED] = {
            f"{name}, {arm}": f"{_reported('nodes', nodes, f'{arm} M=3', measure):.2f}"
            for measure, name in MEASURES.items()
            for arm in ARMS
        }
        for where, bands in {"every s": EVERY_SIZE, "s ≤ 100": FEW_ROWS}.items():
            for protocol, source in SHOWN.items():
                own = {
                    f"{name}, {arm}": _mean(by_run(results, protocol, arm, x, nodes=nodes), bands)
                    for x, name in MEASURES.items()
                    for arm in ARMS
                }
                if set(own.values()) != {DASH}:
                    rows[nodes, where, source] = own
    return pd.DataFrame(rows).T.rename_axis(["nodes", "sizes", "source"])


def by_degree(results: Results) -> pd.DataFrame:
    """Return Fig. 6's recalls. Each share's re-based line is in brackets."""
    rows = {}
    for degree in DEGREES:

        def theirs(series: str, measure: str = "recall", degree: int = degree) -> str:
            return f"{_reported('edges per node', degree, series, measure):.2f}"

        def ours(arm: str, measure: str, known: float, degree: int = degree) -> str:
            values = by_run(results, PUBLISHED, arm, measure, degree=degree, known=known)
            return _mean(values, EVERY_SIZE)

        rows[degree, REPORTED] = {BASELINE: theirs(BASELINE)} | {
            f"{x:.0%} known": f"{theirs(f'Injected {x:.0%}')} ({theirs(f'{x:.0%}', 'rebased')})"
            for x in KNOWN
        }
        rows[degree, SHOWN[PUBLISHED]] = {BASELINE: ours(BASELINE, "recall", 0.2)} | {
            f"{x:.0%} known": f"{ours(INJECTED, 'recall', x)} ({ours(BASELINE, 'rebased', x)})"
            for x in KNOWN
        }
    return pd.DataFrame(rows).T.rename_axis(["e", "source"])


def changes(results: Results) -> pd.DataFrame:
    """Return what noise columns and the small network change, on the same graphs and rows."""
    rows = {}
    for name, labels, by, series in (
        ("noise columns", {"noise": 0.2}, "samples per node", ("{} w/noise", "{}")),
        ("the small network", {"size": "small"}, "nodes", ("{} M=1", "{} M=3")),
    ):
        means = {"recall": select(RECALLS, by=by).groupby("series").recall.mean()}
        means["mse"] = select(MEANS, by=by, measure="mse").groupby("series")["mean"].mean()
        rows[name, REPORTED] = {"nodes": "10, 20 and 50"}
        for measure, title in MEASURES.items():
            new, old = (means[measure][[x.format(arm) for arm in ARMS]].mean() for x in series)
            rows[name, REPORTED][title] = f"{new - old:+.2f}"
            for protocol, source in SHOWN.items():
                found = change_with(results, protocol, measure, **labels)
                rows.setdefault((name, source), {"nodes": nodes_text(found)})
                rows[name, source][title] = signed(found.value, 2)
    return pd.DataFrame(rows).T.rename_axis(["with", "source"])


def on_whose_graphs(results: Results) -> pd.DataFrame:
    """Return each network's recall on random graphs, and where e = 1 and 5 repeat one graph."""

    def by_cell(part: str, size: str) -> pd.Series:
        recall = of_both_arms(results, part, "recall", size=size)
        return recall.groupby(["nodes", "degree", "samples"]).mean(skipna=False)

    drawn, repeated, rows = {}, {}, {}
    for size in NETWORKS:
        drawn[size], own = by_cell(PUBLISHED, size), by_cell(REPEATED, size)
        repeated[size] = pd.concat([own, drawn[size].drop(own.index, errors="ignore")])
    for nodes in sorted(results.select(part=REPEATED).nodes.unique()):
        rows[nodes, REPORTED] = {
            size: sum(_reported("nodes", nodes, f"{arm} {name}", "recall") for arm in ARMS) / 2
            for size, name in NETWORKS.items()
        }
        for graphs, sources in {
            "repeated for the large, random for the small": (repeated, drawn),
            "repeated for both": (repeated, repeated),
            "random for both": (drawn, drawn),
        }.items():
            cells = {size: own[size][nodes] for size, own in zip(NETWORKS, sources, strict=True)}
            shared = pd.concat(cells, axis=1, join="inner")
            rows[nodes, graphs] = shared.mean(skipna=False).to_dict()
    table = pd.DataFrame(rows).T.rename_axis(["nodes", "graphs"])
    lead = (table.large - table.small).map("{:+.2f}".format)
    return table.map("{:.2f}".format).assign(lead=lead)


def precisions(results: Results) -> pd.DataFrame:
    rows = {}
    for protocol, source in SHOWN.items():
        for arm in ARMS:
            rows[source, arm] = {
                f"{measure}, {where}": _mean(by_run(results, protocol, arm, measure), bands)
                for where, bands in {"s ≤ 100": FEW_ROWS, "every s": EVERY_SIZE}.items()
                for measure in ("recall", "precision")
            }
    return pd.DataFrame(rows).T.rename_axis(["source", "arm"])


def choices(results: Results) -> pd.DataFrame:
    rows = {}
    for step, own in results.select(part=CHOICES).groupby("variant", sort=False):
        recall = own.pivot(index="seed", columns="method", values="recall")
        rows[step] = {arm: f"{recall[arm].mean():.2f}" for arm in ARMS}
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
