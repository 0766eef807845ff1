"""The chapter's section of docs/results.md."""

import pandas as pd

from ...harness.results import Results
from .. import OURS
from .protocol import tuning_table
from .recipes import EQUAL_NOISE, Settings

SHOWN = [OURS, "FLOP", "CAM", "SCORE", "Empty graph"]


def summary(results: Results) -> list[str | pd.DataFrame]:
    main = results.select(part="main")
    groups = main[main.method.isin(SHOWN)].groupby(["setting", "method"], sort=False)
    means, counts = groups[["shd", "class_shd"]].mean(), groups.shd.count()
    cells = means.apply(lambda row: f"{row.shd:.2f} / {row.class_shd:.2f}", axis=1)
    # A mean over fewer graphs than ours could not be compared with ours.
    complete = counts == counts.groupby("setting").transform("max")
    table = cells.where(complete).unstack(sort=False).reindex(columns=SHOWN)
    table.insert(0, "Graphs", counts.groupby("setting").max())
    tuning = tuning_table(Settings.of(results)).drop(columns="seeds")
    told = main.shd[(main.setting == "raw") & (main.method == EQUAL_NOISE)].mean()
    return [
        f"""Ours is `pce.discover(table)`, which was developed on the generator of the *messy*
        tables. A cell has the mean SHD, in which an undirected edge is right either way, and then
        the mean class SHD, on the same graphs along a row. FLOP takes no seed, so its means move by
        up to two edges between runs. The second table says which of the book's rivals are tuned,
        for each regime and on simulated tables that are not reported. Asked to assume
        `equal noise`, which is true there but depends on the units, ours gets {told:.2f} on *raw*.
        """,
        table.rename_axis("Data"),
        tuning.rename(columns=str.capitalize).rename_axis("Method"),
    ]
