"""The papers' own tables."""

from pathlib import Path

import pandas as pd


def published(name: str) -> pd.DataFrame:
    """Return one of them, with a `setting` column like that of our trials."""
    table = pd.read_csv(Path(__file__).parent.parent / "published" / f"{name}.csv")
    if "dataset" in table:
        return table.assign(setting=table.dataset)
    sized = name == "discovery"
    return table.assign(
        setting=table.graph + "-" + table.nodes.astype(str) if sized else table.graph
    )
