"""Each contest is a trial that has the machine to itself, and returns its own rows."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from math import nan

import pandas as pd

from ...harness.experiment import Experiment, Job, Scores
from ...harness.rows import Row
from ...harness.trials import Outcome, Trial
from ...harness.workspace import Workspace
from .. import OURS
from . import BFLOAT16
from .engines.networks import Painter
from .recipes import CASTLE, MODEL, SEARCH, Settings

PRODUCTS = {OURS: "float32", BFLOAT16: "bfloat16"}


@dataclass(kw_only=True)
class SpeedRow(Row):
    """`part` is the contest, and `seed` its round. Each `run` starts the engines afresh.

    Times are no part of the metric check. An engine whose updates are not ours fails, which the
    check does see.
    """

    run: float = nan
    versions: str = ""
    instructions: str = ""
    batch_seconds: float = nan
    epoch_seconds: float = nan
    times_ours: float = nan
    share: float = nan
    product_gflops: float = nan
    compile_seconds: float = nan
    update_difference: float = nan
    fits_a_minute: float = nan
    weight_difference: float = nan
    graph: str = ""
    nodes: float = nan
    rows: float = nan
    peak_gb: float = nan
    class_errors: float = nan
    restarts: float = nan
    table: str = ""
    processor_seconds: float = nan


def plan(settings: Settings, workspace: Workspace) -> Iterator[Job]:
    def job(module: str, part: str, setting: str = "", run: int = 1, **arguments: object) -> Job:
        labels = {"part": part, "method": OURS, "setting": setting, "run": run}
        function = f"{__package__}.{module}:contest"
        return Job(Trial(function, arguments, labels, settings.limit, alone=True), score)

    for run in range(1, settings.runs + 1):
        rounds = {"rounds": settings.rounds, "seed": run}
        for name, network in settings.timed_networks.items():
            options = {k: v for k, v in asdict(network).items() if k != "seed" and v is not None}
            turns = {"pcx_ways": settings.pcx.get(name, []), "turn": settings.turn, **rounds}
            paints = isinstance(network, Painter)
            yield job("networks", "speed", name, run, options=options, paints=paints, **turns)
    if CASTLE in settings.contests:
        yield job(
            "castle", "castle", f"{settings.castle.fits} fits", plan=settings.castle.options()
        )
    if SEARCH in settings.contests:
        yield job("search", "search", plans=[search.options() for search in settings.search])
    for name, timed in settings.tables.items() if MODEL in settings.contests else ():
        labels = {"part": "model", "method": OURS, "setting": name, "table": name}
        function = f"{__package__}.calls:contest"
        yield Job(Trial(function, timed.options(), labels, settings.limit, alone=True), score)


def score(trial: Trial, outcome: Outcome) -> Scores:
    rows = outcome.table("rows").to_dict("records") or [{}]
    return Scores(SpeedRow(**trial.labels | row) for row in rows)


def ratios(trials: pd.DataFrame, rival: str) -> pd.DataFrame:
    """Return a rival's time over ours in each round, with ours in each type of `products`.

    Of a rival's ways to write a network, the one with the least median time in a run counts.
    """
    timed = trials[trials.part.eq("speed") & trials.status.eq("ok")]
    theirs = timed[timed.method.str.startswith(rival)]
    pace = theirs.groupby(["setting", "run", "method"]).times_ours.transform("median")
    theirs = theirs[pace == pace.groupby([theirs.setting, theirs.run]).transform("min")]
    keys = ["setting", "run", "seed"]
    # A processor without bfloat16 stays in float32, and so makes the very same updates.
    ours = timed[
        timed.method.eq(OURS) | (timed.method.eq(BFLOAT16) & timed.update_difference.gt(0))
    ]
    both = ours.merge(theirs[[*keys, "times_ours"]], on=keys, suffixes=("", "_rival"))
    ratio = both.times_ours_rival / both.times_ours
    return both[keys].assign(products=both.method.map(PRODUCTS), ratio=ratio)


EXPERIMENT = Experiment(row=SpeedRow, plan=plan, plotted=("times_ours",))
