"""The chapter's section of docs/results.md."""

import pandas as pd

from ...harness.results import Results, select
from .claims import REPORTED_WRONG
from .experiment import ON_FOUND, ON_TRUE, answers


def summary(results: Results) -> list[str | pd.DataFrame]:
    found, true = (select(answers(results), method=name) for name in (ON_FOUND, ON_TRUE))
    return [
        f"""At our best reading, the paper's method finds {found.exact.sum()} of {len(found)} small
        graphs exactly, where the paper's table implies {1 - REPORTED_WRONG:.0%}. On the true graph
        a counterfactual is off by {true.cf_mae.mean():.1f}% of a standard deviation. On a graph
        that was found wrongly it is off by {found[~found.exact].cf_mae.mean():.1f}%."""
    ]
