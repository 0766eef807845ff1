"""The chapter's section of docs/results.md."""

import pandas as pd

from ...harness.results import Results, select
from .tables import agreement, beside_predictors


def summary(results: Results) -> list[str | pd.DataFrame]:
    cells = agreement(results)
    adult = select(cells, setting="adult").loc[lambda own: own.rows == own.rows.max()]
    names = {"ours": "Our rerun of their protocol", "theirs": "The paper reports"}
    return [
        f"""Under the authors' protocol, {cells.close.sum()} of the {len(cells)} means of their
        Table 1 come back to within the paper's own standard deviation. These are the AUCs on Adult
        at N = {adult.rows.max():,}.""",
        adult.set_index("method")[list(names)].rename(columns=names).T.rename_axis("Source"),
        """These are the scores under the fair protocol, at each table's largest N, as means ±
        standard deviations. pc-engine is the library's estimator with its defaults.""",
        beside_predictors(results),
    ]
