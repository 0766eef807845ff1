"""The chapter judges no claim of a paper. These are our own findings."""

from ...harness.claims import WORSE
from ...harness.results import Results
from .. import OURS
from .experiment import TUNNEL


def findings(results: Results) -> dict[str, str]:
    errors = results.select(part=TUNNEL).groupby("method").effect_error.mean()
    return {
        WORSE: f"Far outside the light tunnel's data we are off by {errors[OURS]:.2f} deviations, "
        f"and plain regression by {errors['One regression']:.2f}."
    }
