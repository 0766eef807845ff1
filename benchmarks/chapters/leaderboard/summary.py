"""The chapter's section of docs/results.md."""

import pandas as pd

from ...harness.results import Results
from .. import OURS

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
    messy = results.select(part="main", setting="messy").groupby("method").directed_f1.mean()
    return [
        """Ours is `pce.discover(table)`. Each rival is tuned in each regime, on other graphs, and
        each row compares methods on the same graphs. A cell has two measures of wrong edges: the
        mean SHD, in which an undirected edge is right either way, and then the mean class SHD. The
        book has more rivals. FLOP takes no seed, so its means move by up to two edges between
        runs.""",
        table.rename_axis("Data"),
        f"""The *messy* tables are simulated with skew, changing spread, floors, rounding and
        outliers, and our method was developed on their generator. Rivals may read their ranks. Ours
        leaves more edges undirected than FLOP. If such an edge counts as wrong, our F1 on the messy
        tables of 1,000 rows is {messy[OURS]:.2f}, and FLOP's is {messy["FLOP"]:.2f}.""",
    ]
