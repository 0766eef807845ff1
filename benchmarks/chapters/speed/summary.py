"""The chapter's section of docs/results.md."""

import pandas as pd

from ...harness.results import Results
from .. import OURS
from . import AUTOGRAD, PCX
from .experiment import ratios
from .recipes import Settings


def summary(results: Results) -> list[str | pd.DataFrame]:
    settings, painting = Settings.of(results), results.select(part="painting")
    rounds = {PCX: ratios(results.trials, PCX), "plain autograd": ratios(painting, AUTOGRAD)}
    medians = pd.concat(rounds, names=["Rival"]).groupby(
        ["Rival", "setting", "products"], sort=False
    )
    table = medians.ratio.median().unstack(sort=False).add_prefix("Ours in ")
    epochs = results.select(part="speed", method=OURS).groupby("setting").epoch_seconds.median()
    table["Our epoch in float32, seconds"] = table.index.get_level_values("setting").map(epochs)
    fits = results.select(part="castle").groupby("method").fits_a_minute.mean()
    search, model = results.select(part="search"), results.select(part="model")
    size = search.graph + ", " + search.rows.map("{:,.0f} rows".format)
    search = search.assign(data=size.mask(search.setting == "paper", "the first paper's graphs"))
    times = search.groupby(["data", "method"], sort=False).seconds.mean().unstack(sort=False)
    whole = model.assign(rows=model.rows.map("{:,.0f}".format)).groupby(["setting", "rows"])
    whole = whole[["seconds", "peak_gb"]].mean().set_axis(["Seconds", "Peak GB"], axis=1)
    return [
        f"""`make speed` measures these. Each ratio is a rival's time over ours, as the median over
        {settings.runs} runs of {settings.rounds} rounds each. Each network is written for pcx
        in two or three ways, and the fastest counts. The rivals run in float32. The machine
        ({results.batches[0].origin.hardware}) was shared, and a single round's ratio can be off by
        a third.""",
        table.rename_axis(["Rival", "Network"]),
        f"""Our CASTLE makes a mean of {fits[OURS]:,.0f} fits a minute, and a plain torch loop makes
        {fits.drop(OURS).max():,.0f}. The next table has the mean seconds of a search for a graph.
        FLOP has 50 restarts on the first paper's graphs, and none on the others.""",
        times.rename_axis("Data"),
        "The last table has wall times of the library and the command, on all cores.",
        whole.rename_axis(["What", "Rows"]),
    ]
