"""The chapter judges no claim of a paper. It has one finding for the front page."""

from ...harness.claims import BETTER
from ...harness.results import Results
from .experiment import INTERVENED
from .recipes import RIVAL, WHOLE_GRAPH


def findings(results: Results) -> dict[str, str]:
    errors = results.select(setting=INTERVENED).groupby("method", sort=False).mse.mean()
    ours, theirs = errors.reindex([WHOLE_GRAPH, RIVAL])
    if not ours < theirs:  # Or one of them did not run.
        return {}
    return {
        BETTER: "When the target's non-causes are tampered with, a network that was given the true "
        f"graph has an error of {ours:.2f}. Gradient boosting's is {theirs:.2f}."
    }
