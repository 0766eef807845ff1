"""The chapter judges no claim of a paper. These are our own findings."""

import pandas as pd

from ...harness.claims import BETTER, WORSE
from ...harness.results import Results
from . import AUTOGRAD, PCX
from .experiment import ratios

# A smaller ratio rounds to 1.0, and is a tie.
AHEAD = 1.05


def findings(results: Results) -> dict[str, str]:
    if (medians := _medians(results, PCX)).empty:
        return {}
    spans = {kind: f"{x.min():.1f} to {x.max():.1f}" for kind, x in medians.groupby("products")}
    rounded = f", and {spans['bfloat16']} times with bfloat16 products" if len(spans) > 1 else ""
    plain = medians["float32"]
    instructions = results.select(part="speed", status="ok").instructions.iloc[0]
    found = {
        BETTER: f"Our engine is faster than the library pcx in {(plain >= AHEAD).sum()} of "
        f"{len(plain)} contests, on a processor with {instructions}. Over all, it has "
        f"{spans['float32']} times pcx's speed{rounded}."
    }
    behind = [
        f"{speed:.1f} times {rival}'s speed on “{network}”"
        for rival, speeds in {PCX: medians, AUTOGRAD: _medians(results, AUTOGRAD)}.items()
        for (products, network), speed in speeds.items()
        if products == "float32" and speed < 1 / AHEAD
    ]
    if behind:
        found[WORSE] = f"Our engine has only {', and '.join(behind)}."
    return found


def _medians(results: Results, rival: str) -> pd.Series:
    return ratios(results.trials, rival).groupby(["products", "setting"], sort=False).ratio.median()
