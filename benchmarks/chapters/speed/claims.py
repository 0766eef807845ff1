"""The chapter judges no claim of a paper. These are our own findings."""

from ...harness.claims import WORSE
from ...harness.results import Results
from . import PCX
from .experiment import medians


def findings(results: Results) -> dict[str, str]:
    speed = medians(results.trials).reset_index()
    if not len(pcx := speed[speed.method.str.startswith(PCX)].groupby("setting").times_ours.min()):
        return {}
    return {WORSE: f"Our engine has only {pcx.min():.1f} to {pcx.max():.1f} times pcx's speed."}
