"""The chapter's section of docs/results.md."""

import pandas as pd

from ...harness.results import Results
from .tables import beside_predictors


def summary(results: Results) -> list[str | pd.DataFrame]:
    return [
        """These are the scores under the fair protocol, at each table's largest N, as means ±
        standard deviations. pc-engine is the library's estimator with its defaults.""",
        beside_predictors(results),
    ]
