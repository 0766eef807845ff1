"""The chapter's section of docs/results.md."""

import pandas as pd

from ...harness.results import Results, select
from .. import OURS
from .figures import BAND, coverage_table, studies_table
from .recipes import BY_ROW, STUDIES, TIMING, Settings


def summary(results: Results) -> list[str | pd.DataFrame]:
    darfur = results.select(part=STUDIES, method=OURS, setting="Darfur: names").robustness.item()
    ours = select(coverage_table(results), method=OURS).set_index("setting").rename_axis("Design")
    coverage = {
        "Studies": ours.studies,
        "Refused": ours.refused,
        "Our intervals hold the truth": ours.covered.map("{:.1%}".format),
        "Width over DoubleML's": ours.ratio,
    }
    low = ", ".join(ours.index[ours.covered < BAND[0]])
    shape, by_row = Settings.of(results).by_row, results.select(part=BY_ROW)
    errors = by_row.groupby("method", sort=False).row_error.mean()
    rivals = ", ".join(f"the {name} by {x:.3f}" for name, x in errors.drop(OURS).items())
    timing = results.select(part=TIMING).set_index(["setting", "method"])
    times = {"Processor seconds": timing.time, "Peak GB": timing.gigabytes}
    times["Peak GB"] = times["Peak GB"].where(timing.index.get_level_values("method") == OURS)
    return [
        f"""These are estimates with 95% intervals, beside the textbook's own estimate. NHEFS is in
        kilograms, and its effect on death is a risk ratio. Darfur's robustness value is
        {darfur:.1%}, where Cinelli and Hazlett (2020) report 13.9%.""",
        studies_table(results).rename_axis("Study"),
        """The next table is of simulated studies, of designs on which our method was developed with
        other seeds. Widths are compared on the studies that both methods ran, where DoubleML had
        the true linear forms, or trees on the steps."""
        + (f" **Our intervals hold the truth too seldom on these designs: {low}.**" if low else ""),
        pd.DataFrame(coverage),
        f"""On steps with {shape.rows:,} rows and {shape.columns} covariates, our effects for
        single rows are off by {errors[OURS]:.3f}, as a mean over {by_row.seed.nunique()} studies.
        With tuned LightGBM, the rivals are off as follows: {rivals}. The last table times a fit and
        an estimate on that design. Its memory is the worker's peak so far, and so an upper bound.
        """,
        pd.DataFrame(times).rename_axis(["Rows × covariates", "Method"]),
    ]
