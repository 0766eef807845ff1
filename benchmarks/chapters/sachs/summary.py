"""The chapter's section of docs/results.md."""

import pandas as pd

from ...harness.results import Results
from .figures import consensus_of


def summary(results: Results) -> list[str | pd.DataFrame]:
    raw = results.select(part="raw")
    table = raw.pivot_table("shd", "method", "setting", sort=False).map("{:.1f}".format)
    return [
        f"""These are mean numbers of wrong edges (SHD) on the Sachs proteins, against the
        biologists' graph. The methods see the logarithms of the measurements, and nothing was tuned
        on them. A graph with no edges gets {len(consensus_of(results).edges)} wrong.""",
        table.rename(columns=lambda name: f"{name.capitalize()} cells").rename_axis("Method"),
    ]
