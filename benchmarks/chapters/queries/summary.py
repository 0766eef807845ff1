"""The chapter's section of docs/results.md."""

import pandas as pd

from ...harness.results import Results
from .claims import beside_dowhy
from .experiment import TRUTH, on_papers_graphs
from .recipes import Settings


def summary(results: Results) -> list[str | pd.DataFrame]:
    errors = on_papers_graphs(results).groupby(["method", "part"], sort=False).cf_mse.mean()
    fits, settings = beside_dowhy(results).drop(TRUTH), Settings.of(results)
    table = {
        "Linear": errors.xs("linear", level="part").map("{:.1f}".format),
        "Non-linear": errors.xs("non-linear", level="part").map("{:.1f}".format),
        "All": (100 * fits.error).map("{:.1f}".format),
        "Seconds to fit": fits.seconds.map("{:.2g}".format),
    }
    return [
        f"""These are the errors of counterfactuals, in percent of a standard deviation, on
        {len(settings.graphs)} graphs with {settings.seeds} seeds. The first two columns are means
        of the paper's score. The third is the geometric mean, over all those models, of the mean
        absolute error. The PC graph has our best reading. Our default
        fits by regression. The seconds are from different processors.""",
        pd.DataFrame(table).loc[fits.index].rename_axis("Method"),
    ]
