"""The claims about finding graphs."""

from pathlib import Path

import pandas as pd

from ...harness import margins
from ...harness.results import Results, select
from ...harness.verdicts import (
    BEST_READING,
    Cell,
    Claim,
    Interval,
    Judgement,
    part,
    twice,
    with_only,
)
from ...metrics.convergence import ERRORS, keeps_falling
from ...metrics.pooling import pooled
from .. import PAPER
from . import stated
from .experiment import is_watched, judged, late_errors
from .recipes import Settings
from .stated import RIVALS

# Salvatori et al. (2024), Table 2. Each `_mean` has its `_sd`.
TABLE_2 = pd.read_csv(Path(__file__).with_name("published.csv"))
TABLE_2["setting"] = TABLE_2.graph + "-" + TABLE_2.nodes.astype(str)
REPORTED_SHD = TABLE_2.groupby("method").shd_mean.mean()
REPORTED_LEADS = REPORTED_SHD.drop(PAPER) - REPORTED_SHD[PAPER]
REPORTED = select(TABLE_2, method=PAPER).set_index("setting")
MEASURES = {
    "shd": "as few wrong edges",
    "f1": "as high an F1",
    "fdr": "as few of the found edges are false",
    "tpr": "as many of the true edges are found",
    "fpr": "as few of the absent edges are drawn",
}


def reported(results: Results) -> pd.DataFrame:
    """Return the rows of Table 2 for the settings that ran. They hold only for its 2,000 rows."""
    alike = Settings.of(results).rows == stated.DATA["rows"].text
    return TABLE_2[TABLE_2.setting.isin(results.trials.setting) & alike]


def against_table(runs: pd.DataFrame, table: pd.DataFrame, measure: str, where: str) -> Cell:
    """Compare the mean over the runs' settings with that of a `table` indexed by setting."""
    theirs = table.loc[runs.setting.unique()]
    return margins.figure(
        where,
        measure.upper(),
        pooled(runs[measure], runs.setting),
        theirs[f"{measure}_mean"].mean(),
        margins.pooled_deviation(theirs[f"{measure}_sd"]),
        score=measure in ("f1", "tpr"),
    )


def searches(results: Results, reading: str = BEST_READING) -> pd.DataFrame:
    trials = select(judged(results, reading), method=PAPER)
    return with_only(trials[trials.setting.isin(REPORTED.index)], *MEASURES)


def table_2(results: Results) -> Judgement:
    """Averaged over the settings of Table 2, each of five scores is as good as the paper's."""
    runs = results.trials
    cells = [
        cell
        for measure, text in MEASURES.items()
        for cell in part(text, against_table(runs, REPORTED, measure, "all graphs"))
    ]
    return Judgement(
        cells, f"{runs.shd.mean():.1f} wrong edges in a graph; F1 {runs.f1.mean():.2f}"
    )


def trainings(results: Results, reading: str = BEST_READING) -> pd.DataFrame:
    trials, settings = late_errors(results, judged(results, reading)), Settings.of(results)
    graphs = zip(trials.setting, trials.seed, strict=True)
    return with_only(trials.loc[[is_watched(settings, *graph) for graph in graphs]], *ERRORS)


def weights(results: Results) -> Judgement:
    """On ER2 and SF4 graphs, the weights' MAE falls by a further tenth after the energy has made
    99% of its fall.
    """
    cells = keeps_falling(results.trials)
    left = pd.Series(cell.value.mean for cell in cells).mean()
    measured = f"the weights' error falls by a further {1 - left:.0%}"
    return Judgement(part("the error keeps falling", *cells), measured)


def lead_over(trials: pd.DataFrame, rival: str) -> Interval:
    """Return a rival's SHD minus the PC graph's, graph by graph, on those that the rival ran."""
    ours, theirs = (
        select(trials, method=name).set_index(["setting", "seed"]).shd for name in (PAPER, rival)
    )
    return pooled(theirs - ours.reindex(theirs.index), ["setting"])


def contests(results: Results, reading: str = BEST_READING) -> pd.DataFrame:
    """Return the runs of the five methods of Table 2, on the graphs that a rival ran."""
    trials = judged(results, reading).loc[lambda own: own.method.isin([PAPER, *RIVALS])]
    contested = trials.method.ne(PAPER).groupby([trials.setting, trials.seed]).transform("any")
    return with_only(trials[contested], "shd")


def baselines(results: Results) -> Judgement:
    """Averaged over the settings, and on the same data, the PC graph leads each rival by at least
    half of the wrong edges by which it leads in Table 2.
    """
    leads = {rival: lead_over(results.trials, rival) for rival in RIVALS}
    cells = [
        margins.gain(
            "all graphs", f"lead over {rival}, in wrong edges", lead, REPORTED_LEADS[rival]
        )
        for rival, lead in leads.items()
    ]
    means = pd.Series({rival: lead.mean for rival, lead in leads.items()})
    measured = _lead(means) if means.notna().all() else "not every rival has run"
    return Judgement(part("ahead of all four", *cells), measured)


def _lead(leads: pd.Series) -> str:
    return (
        f"ahead of {leads.gt(0).sum()} of {len(leads)}; {abs(leads.min()):.1f} "
        f"{'more' if leads.min() < 0 else 'fewer'} wrong edges than {leads.idxmin()}"
    )


ACCURACY = Claim(
    "pc-discovery",
    "Table 2",
    "Predictive coding finds random causal graphs about as well as the paper reports",
    f"{REPORTED_SHD[PAPER]:.1f} wrong edges in a graph; F1 {REPORTED.f1_mean.mean():.2f}",
    table_2,
    PAPER,
)
WEIGHTS = Claim(
    "pc-discovery-weights",
    "Figs. 22, 23",
    "The found graph's weights keep improving after the energy has flattened",
    "curves, with no numbers",
    weights,
    PAPER,
)
LEAD = Claim(
    "pc-discovery-baselines",
    "Table 2",
    "Predictive coding finds random graphs better than four standard methods do",
    _lead(REPORTED_LEADS),
    baselines,
    PAPER,
)
CLAIMS = (
    twice(ACCURACY, searches, stated.of_table_2),
    twice(WEIGHTS, trainings, stated.of_weights),
    twice(LEAD, contests, stated.of_comparison),
)
