"""Rules for the claims about finding graphs."""

import pandas as pd

from ..end_to_end.experiment import ON_FOUND, ON_TRUE
from ...harness.results import Results
from ...harness.workspace import PAPER
from ...metrics.convergence import keeps_falling
from ...claims.published import published
from ..queries.claims import MARGINS, NAMES, excess
from ...harness.verdicts import FAILS, Cell, Judgement, against_published

RIVALS = ("NOTEARS", "GES", "Peter-Clark", "ICA-LiNGAM")
# Table 2 says ten seeds, but most of its SHD means and deviations fit only five whole numbers.
PUBLISHED_RUNS = 5
F1_MARGIN = 0.05


def _f1_shortfall(ours: pd.DataFrame, theirs: pd.Series) -> Cell:
    gap = against_published(-ours.f1, -theirs.f1_mean, theirs.f1_sd, PUBLISHED_RUNS)
    return Cell(theirs.name, "published F1 − ours", gap, F1_MARGIN)


def table_2(results: Results) -> Judgement:
    """In each setting, SHD is at most 2 edges (or a tenth of the published count of edges, if that
    is more) above the published mean, and F1 at most 0.05 below it. Welch's interval.
    """
    trials, cells = results.select(method=PAPER, part="raw"), []
    paper = published("discovery").query("method == @PAPER").set_index("setting")
    for setting, ours in trials[trials.setting.isin(paper.index)].groupby("setting", sort=False):
        theirs = paper.loc[setting]
        gap = against_published(ours.shd, theirs.shd_mean, theirs.shd_sd, PUBLISHED_RUNS)
        cells.append(Cell(setting, "our SHD − published", gap, max(2, theirs.nnz_mean / 10)))
        cells.append(_f1_shortfall(ours, theirs))
    return Judgement(cells, f"mean SHD {trials.shd.mean():.1f}, F1 {trials.f1.mean():.2f}")


def weights(results: Results) -> Judgement:
    """On ER2 and SF4 graphs, the weights' MAE falls by a further tenth after the energy has made
    99% of its fall.
    """
    settings = results.select(method=PAPER, part="raw").setting.unique()
    cells = [
        keeps_falling(results, setting, "raw", "weight_mae")
        for setting in settings
        if setting.startswith(("ER2", "SF4"))
    ]
    left = pd.Series(cell.value.mean for cell in cells).mean()
    return Judgement(cells, f"MAE ends at {left:.2f} × its value then")


def baselines(results: Results) -> Judgement:
    """In each setting, the PC graph's SHD is lower than each rival's on the same data, by at least
    0.1 edges, so that a tie is not a win.
    """
    cells, wins = [], []
    for rival in RIVALS:
        own = [
            Cell(
                s,
                f"SHD − {rival}'s",
                excess(results, "shd", PAPER, rival, part="raw", setting=s),
                -0.1,
            )
            for s in results.select(method=rival, part="raw").setting.unique()
        ]
        cells += own
        wins.append(f"{rival} in {sum(cell.value.mean < 0 for cell in own)} of {len(own)}")
    return Judgement(cells, f"lower SHD than {', '.join(wins)}")


def end_to_end(results: Results) -> Judgement:
    """On each graph, F1 is at most 0.05 below the published mean (Welch's interval), and queries on
    the found graph are within a tenth of a deviation of those on the true one.
    """
    trials, paper = results.select(part="structure"), published("end_to_end").set_index("setting")
    cells = []
    for graph, ours in trials.groupby("setting", sort=False):
        cells.append(_f1_shortfall(ours, paper.loc[graph]))
        for measure in ("do_mmd", "cf_mse"):
            gap = excess(results, measure, ON_FOUND, ON_TRUE, setting=graph)
            cells.append(
                Cell(graph, f"{NAMES[measure]}, found − true graph", gap, MARGINS[measure])
            )
    exact = trials.shd.eq(0).mean()
    measured = f"mean F1 {trials.f1.mean():.2f}; {exact:.0%} of graphs exact"
    if failing := dict.fromkeys(cell.setting for cell in cells if cell.outcome == FAILS):
        measured += f"; fails on the {', '.join(failing)}"
    return Judgement(cells, measured)
