"""The chapter judges no claim of a paper. These are our own findings."""

from ...harness.claims import BETTER, WORSE
from ...harness.results import Results
from .. import OURS


def findings(results: Results) -> dict[str, str]:
    wrong = results.select(part="main").groupby(["method", "setting"]).shd.mean()
    return {
        BETTER: f"On the paper's graphs our discovery gets {wrong[OURS, 'raw']:.2f} edges wrong, "
        f"and {wrong[OURS, 'standardised']:.2f} standardised.",
        WORSE: f"On the pooled Sachs data our discovery gets {wrong[OURS, 'Sachs, pooled']:.0f} "
        f"edges wrong, and the empty graph {wrong['Empty graph', 'Sachs, pooled']:.0f}.",
    }
