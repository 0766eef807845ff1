"""Where the published gains come from, by the runs of the two chapters before this one."""

import pandas as pd

from ...harness.results import Results
from ...harness.verdicts import interval
from .. import FAIR, PUBLISHED
from ..injection_real import claims as real
from ..injection_real.experiment import NO_MASK, ONE_EDGE
from ..injection_real.tables import TITLES
from ..injection_real.trial import CASTLE, INJECTED, ZERO
from ..injection_synthetic import experiment as synthetic
from ..injection_synthetic.grid import FEW_ROWS, Estimate, by_run, of_both_arms, over
from ..pooling import paired
from ..protocols import SHOWN

WHOLE, TRAINING = "Injected", "The head start and second training, with no mask"
COLUMN, KNOWLEDGE = "Those, with only fnlwgt → income masked", "What the known edges add to that"
FAIRLY = "Injected, under the fair protocol"


def adults_gains(table_1: Results) -> pd.DataFrame:
    """Return each arm's AUC and its gain over CASTLE, on the runs that have every arm."""
    rerun, fair = (
        table_1.select(part=protocol, setting="adult").loc[real.at_largest]
        for protocol in (PUBLISHED, FAIR)
    )
    rerun = rerun[rerun.seed.isin(rerun.seed[rerun.method == NO_MASK])]
    arms = {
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
        rows[name] = {CASTLE: theirs.mean(), "this arm": ours.mean(), "runs": len(ours)}
        rows[name]["gain"] = interval(paired(ours, theirs))
    return pd.DataFrame(rows).T.rename_axis("arm")


def synthetic_gains(graphs: Results) -> dict[str, Estimate]:
    """Return the gains in recall at s ≤ 100, on the graphs that have the arm with no mask."""
    unmasked = by_run(graphs, PUBLISHED, synthetic.NO_MASK, "recall", known=0)
    plain, injected, fair_plain, fair_injected = (
        by_run(graphs, protocol, arm, "recall")
        for protocol in (PUBLISHED, FAIR)
        for arm in (synthetic.BASELINE, synthetic.INJECTED)
    )
    gains = {
        WHOLE: (injected - plain).reindex(unmasked.index),
        TRAINING: paired(unmasked, plain),
        KNOWLEDGE: paired(injected, unmasked),
        FAIRLY: fair_injected - fair_plain,
    }
    return {name: over(gain, FEW_ROWS) for name, gain in gains.items()}


def training_less_knowledge(graphs: Results) -> Estimate:
    """Return how much more of the gain comes from the second training than from the known edges."""
    unmasked = by_run(graphs, PUBLISHED, synthetic.NO_MASK, "recall", known=0)
    return over(2 * paired(unmasked, of_both_arms(graphs, PUBLISHED, "recall")), FEW_ROWS)


def cell_gains(table_1: Results) -> pd.DataFrame:
    """Return the share of error that Injected saves in each cell of Table 1, with its range."""
    parts = []
    for protocol, source in SHOWN.items():
        saved = -real.extra_error(table_1.select(part=protocol), INJECTED).dropna()
        own = saved.groupby(real.CELL, sort=False).agg(mean="mean", lowest="min", highest="max")
        parts.append(own.reset_index().assign(source=source))
    table = pd.concat(parts)
    return table.assign(setting=table.setting.map(TITLES), N=table.pop("rows").map("{:,}".format))
