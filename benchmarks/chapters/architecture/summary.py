"""The chapter's section of docs/results.md."""

import pandas as pd

from ...harness.results import Results
from . import tables
from .experiment import ACYCLIC


def summary(results: Results) -> list[str | pd.DataFrame]:
    return [
        """Test error in percent, from a fully connected start. A stand-in has a tenth of the
        paper's updates, at ten times its learning rates. Our recipe's options were chosen on
        validation images, and frozen before these seeds ran. Earlier versions of it were scored on
        the same test images, so its figures on digits may be a little optimistic.""",
        tables.errors(results).drop(columns="shapes"),
        "This is what each choice that the paper leaves open is worth, in one stand-in each.",
        tables.choices(results, ACYCLIC).loc["mnist", ["validation error"]],
    ]
