"""The claims about finding graphs."""

from pathlib import Path

import pandas as pd

from ...harness.claims import FAILED
from ...harness.results import Results, select
from ...harness.verdicts import Cell, Claim, Judgement, against_published, excess
from ...metrics.convergence import keeps_falling
from ...tasks.discovery import SCALES
from .. import PAPER

# Salvatori et al. (2024), Table 2. Each `_mean` has its `_sd`.
TABLE_2 = pd.read_csv(Path(__file__).with_name("published.csv"))
TABLE_2["setting"] = TABLE_2.graph + "-" + TABLE_2.nodes.astype(str)
RIVALS = ("NOTEARS", "GES", "Peter-Clark", "ICA-LiNGAM")
# Table 2 says ten seeds, but most of its SHD means and deviations fit only five whole numbers.
PUBLISHED_RUNS = 5
F1_MARGIN = 0.05


def f1_shortfall(ours: pd.DataFrame, theirs: pd.Series) -> Cell:
    gap = against_published(-ours.f1, -theirs.f1_mean, theirs.f1_sd, PUBLISHED_RUNS)
    return Cell(theirs.name, "published F1 − ours", gap, F1_MARGIN)


def table_2(results: Results) -> Judgement:
    """In each setting, SHD is at most 2 edges (or a tenth of the published count of edges, if that
    is more) above the published mean, and F1 at most 0.05 below it. Welch's interval.
    """
    trials, cells = results.select(method=PAPER, part="raw"), []
    paper = select(TABLE_2, method=PAPER).set_index("setting")
    for setting, ours in trials[trials.setting.isin(paper.index)].groupby("setting", sort=False):
        theirs = paper.loc[setting]
        gap = against_published(ours.shd, theirs.shd_mean, theirs.shd_sd, PUBLISHED_RUNS)
        cells.append(Cell(setting, "our SHD − published", gap, max(2, theirs.nnz_mean / 10)))
        cells.append(f1_shortfall(ours, theirs))
    return Judgement(cells, f"mean SHD {trials.shd.mean():.1f}, F1 {trials.f1.mean():.2f}")


def weights(results: Results) -> Judgement:
    """On ER2 and SF4 graphs, the weights' MAE falls by a further tenth after the energy has made
    99% of its fall.
    """
    settings = results.select(method=PAPER, part="raw").setting.unique()
    cells = [
        keeps_falling(results, PAPER, setting, "raw", "weight_mae")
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


_OURS = select(TABLE_2, method=PAPER)
_BEST = TABLE_2.pivot(index="setting", columns="method", values="shd_mean").idxmin(axis=1)
CLAIMS = (
    Claim(
        "pc-discovery",
        "Table 2",
        "The PC graph finds random graphs with the published SHD and F1",
        f"mean SHD {_OURS.shd_mean.mean():.1f}, F1 {_OURS.f1_mean.mean():.2f}",
        table_2,
        PAPER,
    ),
    Claim(
        "pc-discovery-weights",
        "Figs. 22, 23",
        "The weights keep improving after the energy has flattened",
        "figures only",
        weights,
        PAPER,
    ),
    Claim(
        "pc-discovery-baselines",
        "Table 2",
        "The PC graph beats Peter-Clark, GES, ICA-LiNGAM and NOTEARS",
        f"lowest SHD in {_BEST.eq(PAPER).sum()} of {len(_OURS)} settings",
        baselines,
        PAPER,
    ),
)


def findings(results: Results) -> dict[str, str]:
    raw, scaled = (results.select(part=part).groupby("method").shd.mean() for part in SCALES)
    return {
        FAILED: f"The paper's discovery gets {raw[PAPER]:.1f} edges wrong where NOTEARS gets "
        f"{raw['NOTEARS']:.1f}, and {scaled[PAPER]:.1f} once columns are standardised."
    }
