"""The chapter's section of docs/results.md."""

import pandas as pd

from ...harness.pages.text import FAIR, REPORTED, RERUN
from ...harness.results import Results, select
from ...harness.verdicts import AS_STATED
from .. import PAPER
from .claims import REPORTED_SHD
from .experiment import judged, shared


def summary(results: Results) -> list[str | pd.DataFrame]:
    rerun, ours = shared(judged(results)), select(judged(results), method=PAPER)
    raw, scaled = (results.select(part=part) for part in ("raw", "standardised"))
    untuned = shared(judged(results, AS_STATED))
    table = {
        REPORTED.capitalize(): REPORTED_SHD,
        RERUN.capitalize(): rerun.groupby("method").shd.mean(),
        "The same, as stated": select(untuned, method=PAPER).groupby("method").shd.mean(),
        FAIR.capitalize(): raw.groupby("method").shd.mean(),
        "The same, standardised": scaled.groupby("method").shd.mean(),
    }
    means = pd.DataFrame(table).loc[raw.method.unique()].rename_axis("Method")
    return [
        f"""These are mean numbers of wrong edges (SHD) over the paper's {raw.setting.nunique()}
        kinds of random graph. In our rerun the PC graph has our best reading, and *as stated*
        its open settings follow its authors.
        The rivals keep their default options, and all methods
        share {rerun.seed.nunique()} graphs of each kind. Under the fair protocol every method is
        tuned on other graphs, and they share another {raw.seed.nunique()} of each kind. The
        verdict on the PC graph's own accuracy rests on more graphs: {len(ours)} in all.""",
        means.map("{:.1f}".format, na_action="ignore"),
    ]
