"""The chapter's section of docs/results.md."""

import pandas as pd

from ...harness.results import Results


def summary(results: Results) -> list[str | pd.DataFrame]:
    errors = results.trials.groupby(["method", "setting"], sort=False).mse.mean()
    return [
        f"""These are mean squared errors on {results.trials.seed.nunique()} simulated graphs, when
        the target's non-parents change at test time. The target's variance is 1. The first three
        rows are `CastleRegressor`.""",
        errors.unstack(sort=False).rename_axis("Model"),
    ]
