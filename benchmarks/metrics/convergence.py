"""The one rule for "the error keeps falling after the energy has flattened"."""

import pandas as pd

from ..harness.margins import pictured
from ..harness.verdicts import Cell, interval

FLAT, FALLEN = 0.01, 0.9
RUN = ["part", "setting", "seed"]
ERRORS = ["error_when_flat", "error_at_end"]


def with_late_errors(trials: pd.DataFrame, curves: pd.DataFrame, error: str) -> pd.DataFrame:
    """Add each run's `ERRORS`: where its energy has 1% of its fall left, and at its end."""
    left = curves.energy - curves.groupby(RUN).energy.transform("min")
    flat = left <= FLAT * left.groupby([curves[label] for label in RUN]).transform("first")
    errors = curves[flat].groupby(RUN)[error].first(), curves.groupby(RUN)[error].last()
    return trials.join(pd.concat(errors, axis=1, keys=ERRORS), on=RUN)


def keeps_falling(runs: pd.DataFrame) -> list[Cell]:
    """In each setting, the error falls by a further tenth."""
    left, measure = runs.error_at_end / runs.error_when_flat, "last error / error when flat"
    return [
        pictured(str(setting), measure, interval(own), at_most=FALLEN)
        for setting, own in left.groupby(runs.setting, sort=False)
    ]
