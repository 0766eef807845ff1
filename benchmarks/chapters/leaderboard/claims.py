"""The chapter judges no claim of a paper. These are our own findings."""

from ...harness.claims import BETTER, WORSE
from ...harness.results import Results
from .. import OURS


def findings(results: Results) -> dict[str, str]:
    wrong = results.select(part="main").groupby(["method", "setting"]).shd.mean()
    raw, scaled, sachs = (
        wrong.xs(regime, level="setting") for regime in ("raw", "standardised", "Sachs, pooled")
    )
    return {
        BETTER: f"On the first paper's random graphs our search gets a mean of {raw[OURS]:.2f} "
        f"edges wrong (SHD), and the rival FLOP gets {raw['FLOP']:.2f}. With standardised columns "
        f"ours gets {scaled[OURS]:.2f}, and FLOP {scaled['FLOP']:.2f}.",
        WORSE: f"On the pooled Sachs protein data our search gets {sachs[OURS]:.0f} edges wrong "
        f"(SHD), where a graph with no edges gets {sachs['Empty graph']:.0f} wrong.",
    }
