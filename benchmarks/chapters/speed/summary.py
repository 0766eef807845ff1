"""The chapter's section of docs/results.md."""

import pandas as pd

from ...harness.results import Results
from .. import OURS
from . import AUTOGRAD, PCX, figures
from .experiment import ratios
from .recipes import REPORT, Settings


def summary(results: Results) -> list[str | pd.DataFrame]:
    settings, timed = Settings.of(results), results.select(part="speed", status="ok")
    rounds = {rival: ratios(results.trials, rival) for rival in (PCX, AUTOGRAD)}
    medians = pd.concat(rounds, names=["rival"]).groupby(
        ["setting", "rival", "products"], sort=False
    )
    table = medians.ratio.median().unstack(["rival", "products"], sort=False)
    table.columns = pd.Index(f"{rival} over ours in {products}" for rival, products in table)
    ours = timed[timed.method == OURS].groupby("setting").batch_seconds.median()
    table["Our batch in float32, ms"] = 1000 * ours
    hardware, instructions = results.batches[0].origin.hardware, timed.instructions.iloc[0]
    fits = results.select(part="castle").groupby("method").fits_a_minute.mean()
    search, model = results.select(part="search"), results.select(part="model")
    size = search.graph + ", " + search.rows.map("{:,.0f} rows".format)
    search = search.assign(data=size.mask(search.setting == "paper", "the first paper's graphs"))
    times = search.groupby(["data", "method"], sort=False).seconds.mean().unstack(sort=False)
    restarts = search.groupby("data").restarts.max()
    times["FLOP's restarts, at most"] = restarts.map("{:.0f}".format)
    peak = model[model.setting == REPORT].peak_gb.max()
    others = set(results.trials.commit[results.trials.part != "speed"])
    machines = {str(b.origin.hardware) for b in results.batches if b.origin.commit in others}
    return [
        f"""`make speed` measures these. Each ratio is a rival's time over ours, as the median over
        the recorded runs ({timed.run.nunique()} of {settings.runs}), of {settings.rounds} rounds
        each. Each network is written for pcx in two or three ways, and the fastest counts.
        The rivals run in float32. The machine
        ({hardware}, {instructions}) was shared, and a single round's ratio can be off by
        a third.""",
        table.rename_axis("Network"),
        f"""The other contests ran on {" and ".join(sorted(machines))}.
        Our CASTLE makes a mean of {fits[OURS]:,.0f} fits a minute, and a plain torch loop makes
        {fits.drop(OURS).max():,.0f}: a ratio of {fits[OURS] / fits.drop(OURS).max():.0f}.
        The next table has the mean seconds of a search for a graph,
        on one thread. FLOP has the fewest restarts with which it is as accurate, up to
        {max(settings.search[0].restarts)}.""",
        times.rename_axis("Data"),
        f"""The last two tables have the seconds of each call, on all cores. Brackets hold a peer's.
        FLOP has no restarts there, and fits only lines. A command's time includes
        starting Python, and the largest report takes {peak:.1f} GB.""",
        figures.calls(model),
        figures.hard_cases(model),
    ]
