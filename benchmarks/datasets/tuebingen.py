"""Pairs of real columns of which one is known to cause the other (Mooij et al. 2016)."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd


def pairs(folder: Path) -> Iterator[tuple[int, pd.DataFrame, bool, float]]:
    """Yield each pair's number, its two columns, whether the first is the cause, and its weight.

    Weights keep near-copies from counting many times. Pairs of several columns are left out.
    """
    for line in (folder / "pairmeta.txt").read_text(encoding="utf-8").splitlines():
        *numbers, weight = line.split()
        pair, cause, last_cause, effect, last_effect = map(int, numbers)
        if (cause, effect) == (last_cause, last_effect):
            table = pd.read_table(folder / f"pair.{pair}.txt", na_values="*", index_col=False)
            yield pair, table.iloc[:, :2].astype(float), cause < effect, float(weight)
