"""The chapter judges no claim of a paper. These are our own findings."""

from ...harness.claims import BETTER, WORSE
from ...harness.results import Results
from .. import OURS


def findings(results: Results) -> dict[str, str]:
    wrong = results.select(part="main").groupby(["method", "setting"]).shd.mean()
    sachs = wrong.xs("Sachs, pooled", level="setting")
    return {
        BETTER: "On the first paper's random graphs our search gets a mean of "
        f"{wrong[OURS, 'raw']:.2f} edges wrong (SHD). With standardised columns it gets "
        f"{wrong[OURS, 'standardised']:.2f} wrong.",
        WORSE: f"On the pooled Sachs protein data our search gets {sachs[OURS]:.0f} edges wrong "
        f"(SHD), where a graph with no edges gets {sachs['Empty graph']:.0f} wrong.",
    }
