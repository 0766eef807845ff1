"""The chapter's section of docs/results.md."""

import pandas as pd

from ...harness.results import Results, select
from .experiment import CAUSE
from .recipes import Settings
from .trial import ASKED, TRUE

# The share of 95% intervals below which we call them too narrow.
TOO_FEW = 0.9


def summary(results: Results) -> list[str | pd.DataFrame]:
    trials = results.trials.dropna(subset="covered")
    causes, asked = select(trials, part=CAUSE), select(trials, method=ASKED)
    every, real = (own.groupby("method", sort=False) for own in (trials, causes))
    table = {
        f"Holds the truth, of all {len(asked)}": every.covered.mean().map("{:.0%}".format),
        "Of those with an effect": real.covered.mean().map("{:.0%}".format),
        "Median width there": real.width.median(),
    }
    refused = results.select(method=ASKED, status="ok").covered.isna().sum()
    narrow, rows = real.covered.mean()[TRUE] < TOO_FEW, Settings.of(results).rows
    return [
        f"""These are [effects on found graphs](questions.md), in simulated tables of
        {rows:,} rows with skew, changing spread, floors, rounding and outliers.
        Each table gives one pair in which the treatment is a cause, and one in which it is only
        associated with the outcome. The expert answers from the true graph. Widths are in standard
        deviations of the outcome.""",
        pd.DataFrame(table).rename_axis("Analysis"),
        f"""The median number of questions that settles an effect is {asked.questions.median():g},
        and the most is {asked.questions.max():g}. We refused {refused} more of these cases."""
        + " **On such tables the 95% interval is too narrow even on the true graph.**"
        * int(narrow),
    ]
