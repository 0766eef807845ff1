"""The chapter judges no claim of a paper. It has one finding for the front page."""

from ...harness.claims import BETTER
from ...harness.results import Results
from .experiment import INTERVENED


def findings(results: Results) -> dict[str, str]:
    errors = results.select(setting=INTERVENED).groupby("method", sort=False).mse.mean()
    if (ours := errors.iloc[0]) >= errors["Boosting"]:
        return {}
    return {
        BETTER: "When the target's non-causes are tampered with, a network that was given the true "
        f"graph has an error of {ours:.2f}. Gradient boosting's is {errors['Boosting']:.2f}."
    }
