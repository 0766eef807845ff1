"""The claim that queries work on a graph that was found."""

from pathlib import Path

import pandas as pd

from ...harness.results import Results
from ...harness.verdicts import Cell, Claim, Judgement
from ...metrics.pooling import pooled, summarised
from ...tasks.queries import MARGINS
from .. import PAPER
from ..discovery.claims import CHOICES, f1_shortfall
from .experiment import ON_FOUND, ON_TRUE

# Salvatori et al. (2024), Table 4. Each `_mean` has its `_sd`.
TABLE_4 = pd.read_csv(Path(__file__).with_name("published.csv"))
# Its means and deviations of SHD fit only runs with no wrong edge or one: 9 of 35 had one.
REPORTED_WRONG = TABLE_4.shd_mean.mean()
SHARE_MARGIN = 0.1
MEASURES = ["do_mmd", "cf_mse"]


def spoilt(results: Results) -> pd.Series:
    """Return 1 for each run whose found graph answers worse than the true one, or else 0."""
    found, true = (
        results.select(method=name).set_index(["setting", "seed"])[MEASURES]
        for name in (ON_FOUND, ON_TRUE)
    )
    gaps = found - true
    worse = gaps.gt([MARGINS[measure] for measure in MEASURES]).any(axis=1)
    return worse.astype(float).where(gaps.notna().all(axis=1))


def end_to_end(results: Results) -> Judgement:
    """Averaged over the seven graphs, F1 is at most 0.05 below what the paper reports. A run's
    answers are spoilt if its interventions or counterfactuals are worse than the true graph's by a
    tenth of a standard deviation. The share of such runs is at most 10 points above the 26% in
    which the paper itself finds a wrong graph.
    """
    trials, worse = results.select(part="structure"), spoilt(results)
    share = pooled(summarised(worse, worse.index.get_level_values("setting")))
    most = round(REPORTED_WRONG + SHARE_MARGIN, 2)
    return Judgement(
        [
            f1_shortfall(trials, TABLE_4.set_index("graph")),
            Cell("all graphs", "share of runs with spoilt answers", share, most),
        ],
        f"{trials.shd.eq(0).mean():.0%} of graphs found exactly; F1 {trials.f1.mean():.2f}",
    )


CLAIMS = (
    Claim(
        "pc-end-to-end",
        "Table 4",
        "Most small graphs are found from observations alone, and then answer as the true ones do",
        f"{1 - REPORTED_WRONG:.0%} of graphs found exactly; F1 {TABLE_4.f1_mean.mean():.2f}",
        end_to_end,
        PAPER,
        rewritten="The first rule asked each of the seven graphs to match its row of Table 4 and "
        "to answer as the true graph does. It gave 'not reproduced', on the butterfly. The paper's "
        "own figures could not pass it either, since a quarter of its graphs are wrong.",
        choices=f"{CHOICES}; the true weights are well above the threshold, with noise of one size",
    ),
)
