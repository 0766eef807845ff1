"""Rules for the claims about causal queries.

The paper publishes no numbers for these. The margin is an error of a tenth of a column's standard
deviation: 10 for a distance and 1 for a squared distance, since scores are multiplied by 100.
"""

import pandas as pd

from .experiment import LINKS, TRUTH
from ...harness.results import Results
from ...harness.workspace import PAPER
from ...metrics.convergence import keeps_falling
from ...harness.verdicts import Cell, Interval, Judgement, interval

MARGINS = {"obs_mmd": 1.0, "do_mmd": 1.0, "do_meane": 1.0, "do_stde": 1.0, "cf_mse": 10.0}
NOISE_MARGINS = {"noise_mae": 10.0, "noise_mse": 10.0, "noise_sse": 10.0}
NAMES = {
    "obs_mmd": "observational MMD",
    "do_mae": "interventional MAE",
    "do_mmd": "interventional MMD",
    "do_meane": "interventional MeanE",
    "do_stde": "interventional StdE",
    "cf_mae": "counterfactual MAE",
    "cf_mse": "counterfactual MSE",
    "cf_sse": "counterfactual SSE",
    "noise_mae": "noise MAE",
    "noise_mse": "noise MSE",
    "noise_sse": "noise SSE",
}


def excess(results: Results, measure: str, method: str, baseline: str, **labels: str) -> Interval:
    """The interval of `method` minus `baseline`, paired over seeds."""
    ours, theirs = (
        results.select(method=name, **labels).set_index("seed").reindex(columns=[measure])[measure]
        for name in (method, baseline)
    )
    return interval(ours - theirs)


def _above_floor(
    results: Results, links: list[str], settings: list[str], margins: dict[str, float], quoted: str
) -> Judgement:
    cells = [
        Cell(
            f"{setting}, {link}",
            f"{NAMES[measure]} above the true SCM's",
            excess(results, measure, PAPER, TRUTH, part=link, setting=setting),
            margin,
        )
        for link in links
        for setting in settings
        for measure, margin in margins.items()
    ]
    means = pd.Series(cell.value.mean for cell in cells if cell.measure.startswith(NAMES[quoted]))
    return Judgement(
        cells, f"{NAMES[quoted]} {means.min():.1f} to {means.max():.1f}% of a deviation"
    )


def _graphs(results: Results) -> list[str]:
    return results.run["settings"]["data"]["graphs"]


def linear(results: Results) -> Judgement:
    """On each graph, every score exceeds the true SCM's own by at most a tenth of a deviation."""
    return _above_floor(results, ["linear"], _graphs(results), MARGINS, "cf_mse")


def nonlinear(results: Results) -> Judgement:
    """The same margins, on the non-linear equations of Table 1."""
    return _above_floor(results, ["non-linear"], _graphs(results), MARGINS, "cf_mse")


def robust(results: Results) -> Judgement:
    """The same margins, on longer chains and under other noise, linear and non-linear."""
    settings = list(results.run["settings"]["data"]["robustness"])
    return _above_floor(results, list(LINKS), settings, MARGINS, "cf_mse")


def abduction(results: Results) -> Judgement:
    """On all the SCMs, the abduced noise is within a tenth of a deviation of the true noise."""
    found = _above_floor(results, list(LINKS), _graphs(results), NOISE_MARGINS, "noise_mae")
    return Judgement(found.cells, f"{found.measured}, if relaxed to the end")


def convergence(results: Results) -> Judgement:
    """On each linear SCM, the noise's MAE falls by a further tenth after the energy has made 99% of
    its fall. On every SCM, the stack of all seeds fits in 120 seconds.
    """
    falling = [keeps_falling(results, graph, "linear", "noise_mae") for graph in _graphs(results)]
    times = []
    for link in LINKS:
        for graph in _graphs(results):
            fits = results.select(method=PAPER, part=link, setting=graph)
            times.append(
                Cell(f"{graph}, {link}", "seconds to fit", interval(fits.fit_seconds), 120)
            )
    left = pd.Series(cell.value.mean for cell in falling).mean()
    slowest = max(cell.value.mean for cell in times)
    return Judgement(
        falling + times, f"MAE ends at {left:.2f} × its value then; {slowest:.0f} s at most"
    )


def intervention(results: Results) -> Judgement:
    """At each size, the two answers differ by at most 1e-5 on every graph, and intervening takes at
    most 95% of the time of building the cut graph and conditioning on it.
    """
    runs, cells = results.figures["intervention"], []
    runs = runs.assign(ratio=runs.intervene_seconds / runs.cut_and_condition_seconds)
    for nodes, graphs in runs.groupby("nodes"):
        worst = graphs.difference.max(skipna=False)
        cells += [
            Cell(f"{nodes} nodes", "largest difference", Interval(worst, worst, worst), 1e-5),
            Cell(
                f"{nodes} nodes", "time / time to cut and condition", interval(graphs.ratio), 0.95
            ),
        ]
    return Judgement(
        cells, f"differ by {runs.difference.max():.1g}; {runs.ratio.mean():.2f} × the time"
    )
