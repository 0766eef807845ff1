"""The claims about causal queries. The paper publishes no numbers for them."""

import numpy as np
import pandas as pd

from ...harness.claims import BETTER, HELD
from ...harness.results import Results, select
from ...harness.verdicts import Cell, Claim, Interval, Judgement, excess, interval
from ...metrics.convergence import keeps_falling
from ...tasks.queries import MARGINS, NAMES
from .. import PAPER
from .experiment import DEFAULT, LINKS, TRUTH, on_papers_graphs

NOISE_MARGINS = {"noise_mae": 10.0, "noise_mse": 10.0, "noise_sse": 10.0}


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
    return results.settings["data"]["graphs"]


def linear(results: Results) -> Judgement:
    """On each graph, every score exceeds the true SCM's own by at most a tenth of a deviation."""
    return _above_floor(results, ["linear"], _graphs(results), MARGINS, "cf_mse")


def nonlinear(results: Results) -> Judgement:
    """The same margins, on the non-linear equations of Table 1."""
    return _above_floor(results, ["non-linear"], _graphs(results), MARGINS, "cf_mse")


def robust(results: Results) -> Judgement:
    """The same margins, on longer chains and under other noise, linear and non-linear."""
    settings = list(results.settings["data"]["robustness"])
    return _above_floor(results, list(LINKS), settings, MARGINS, "cf_mse")


def abduction(results: Results) -> Judgement:
    """On all the SCMs, the abduced noise is within a tenth of a deviation of the true noise."""
    found = _above_floor(results, list(LINKS), _graphs(results), NOISE_MARGINS, "noise_mae")
    return Judgement(found.cells, f"{found.measured}, if relaxed to the end")


def convergence(results: Results) -> Judgement:
    """On each linear SCM, the noise's MAE falls by a further tenth after the energy has made 99% of
    its fall. On every SCM, the stack of all seeds fits in 120 seconds.
    """
    falling = [
        keeps_falling(results, PAPER, graph, "linear", "noise_mae") for graph in _graphs(results)
    ]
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
    if "intervention" not in results.tables:
        return Judgement([], "its trial did not end well")
    runs, cells = results.tables["intervention"], []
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


CLAIMS = (
    Claim(
        "pc-intervention",
        "Prop. 3.1",
        "Zeroing a clamped node's error equals cutting its incoming edges, and is cheaper",
        "a proof; no times",
        intervention,
        PAPER,
    ),
    Claim(
        "pc-scm-linear",
        "§3.2, Apps. C, D",
        "All three kinds of query are accurate on seven linear causal models",
        "figures only",
        linear,
        PAPER,
    ),
    Claim(
        "pc-scm-nonlinear",
        "§3.2, Table 1",
        "The same holds on seven non-linear ones",
        "figures only",
        nonlinear,
        PAPER,
    ),
    Claim(
        "pc-scm-abduction",
        "App. C",
        "Abduction recovers the exogenous noise",
        "figures only",
        abduction,
        PAPER,
    ),
    Claim(
        "pc-scm-robust",
        "§3.2, App. D",
        "Accuracy holds on longer causal paths, and under other noise",
        "stated only",
        robust,
        PAPER,
    ),
    Claim(
        "pc-scm-convergence",
        "Figs. 14–19",
        "The error keeps falling after the energy has flattened, and a fit is quick",
        "figures; under 120 s",
        convergence,
        PAPER,
    ),
)


def beside_dowhy(results: Results) -> pd.DataFrame:
    """Return each method's counterfactual MAE (geometric mean) and fit time over the 14 SCMs."""
    scms = on_papers_graphs(results).groupby(["method", "part", "setting"], sort=False)
    errors = scms.cf_mae.mean(skipna=False).clip(lower=1e-12) / 100
    seconds = scms.fit_seconds.mean() / scms.size()  # A trial's time is that of all its seeds.
    return pd.DataFrame(
        {
            "error": np.exp(np.log(errors).groupby("method", sort=False).mean(skipna=False)),
            "seconds": seconds.groupby("method").mean(),
        }
    )


def findings(results: Results) -> dict[str, str]:
    wrong = select(on_papers_graphs(results), method=PAPER).groupby("part").cf_mse.mean()
    fits = beside_dowhy(results)
    return {
        HELD: f"Predictive coding answers counterfactuals to {wrong['linear']:.1f}% of a deviation "
        f"on linear models and {wrong['non-linear']:.1f}% on non-linear ones, if it relaxes to the "
        "end.",
        BETTER: f"Our counterfactuals are off by {fits.error[DEFAULT]:.3f} deviations, DoWhy's by "
        f"{fits.error['DoWhy']:.3f}.",
    }
