"""Where the published gains come from, by the runs of the two chapters before this one."""

import pandas as pd

from ...harness.results import Results
from ...harness.verdicts import interval
from ...metrics.pooling import paired
from .. import FAIR, PUBLISHED
from ..injection_real import scores as real
from ..injection_real.experiment import NO_MASK, ONE_EDGE
from ..injection_real.recipes import CASTLE
from ..injection_real.trial import INJECTED, ZERO
from ..injection_synthetic.claims import gains_with_few_rows
from ..injection_synthetic.grid import Estimate
from ..protocols import SHOWN

ALL_RUNS, WHOLE = "Injected, in all its runs", "Injected"
TRAINING = "The head start and second training, with no mask"
COLUMN, KNOWLEDGE = "Those, with only fnlwgt → income masked", "What the known edges add to that"
FAIRLY = "Injected, under the fair protocol"


def adults_gains(table_1: Results) -> pd.DataFrame:
    """Return each arm's AUC and its gain over CASTLE. Only some runs have every arm.

    An arm with no score is left out.
    """
    every, fair = (
        table_1.select(part=protocol, setting="adult").loc[real.at_largest]
        for protocol in (PUBLISHED, FAIR)
    )
    rerun = every[every.seed.isin(every.seed[every.method == NO_MASK])]
    arms = {
        ALL_RUNS: (every, INJECTED, "auc"),
        WHOLE: (rerun, INJECTED, "auc"),
        TRAINING: (rerun, NO_MASK, "auc"),
        COLUMN: (rerun, ONE_EDGE, "auc"),
        "Injected at τ = 0, which no test score chose": (rerun, ZERO, "auc"),
        "Injected, on test rows that have no copy in training": (rerun, INJECTED, "auc_unseen"),
        FAIRLY: (fair, INJECTED, "auc"),
    }
    rows = {}
    for name, (trials, arm, measure) in arms.items():
        ours, theirs = (real.by_run(trials, x, measure) for x in (arm, CASTLE))
        if pd.notna((gain := interval(paired(ours, theirs))).mean):
            rows[name] = {CASTLE: theirs.mean(), "this arm": ours.mean(), "runs": len(ours)}
            rows[name]["gain"] = gain
    return pd.DataFrame(rows).T.rename_axis("arm")


def synthetic_gains(graphs: Results) -> dict[str, Estimate]:
    """Return the gains in recall with few rows, on the graphs that have the control."""
    rerun, fair = (gains_with_few_rows(graphs.select(part=own)) for own in (PUBLISHED, FAIR))
    return {
        WHOLE: rerun["whole"],
        TRAINING: rerun["training"],
        KNOWLEDGE: rerun["knowledge"],
        FAIRLY: fair["whole"],
    }


def error_ratios(table_1: Results) -> pd.DataFrame:
    """Return Injected's mean error over CASTLE's in each cell of Table 1, and the runs' range."""
    parts = []
    for protocol, source in SHOWN.items():
        ours, theirs = (real.by_run(table_1.select(part=protocol), x) for x in (INJECTED, CASTLE))
        own = (ours / theirs).groupby(real.CELL, sort=False).agg(lowest="min", highest="max")
        own["mean"] = ours.groupby(real.CELL).mean() / theirs.groupby(real.CELL).mean()
        parts.append(own.dropna().reset_index().assign(source=source))
    table = pd.concat(parts)
    sizes = table.pop("rows").map("{:,}".format)
    return table.assign(setting=table.setting.map(real.TITLES), N=sizes)
