"""The chapter judges no claim of a paper. These are our own findings."""

from ...harness.claims import BETTER
from ...harness.results import Results
from . import PCX
from .experiment import ratios


def findings(results: Results) -> dict[str, str]:
    if (rounds := ratios(results.trials, PCX)).empty:
        return {}
    medians = rounds.groupby(["products", "setting"]).ratio.median()
    spans = {kind: f"{x.min():.1f} to {x.max():.1f}" for kind, x in medians.groupby("products")}
    rounded = f", and {spans['bfloat16']} times with bfloat16 products" if len(spans) > 1 else ""
    return {
        BETTER: f"Our engine trains {spans['float32']} times as fast as the library pcx{rounded}."
    }
