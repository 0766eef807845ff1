"""The chapter's section of docs/results.md."""

import pandas as pd

from ...harness.results import Results
from .. import OURS
from .experiment import totals
from .recipes import PAIRS, SACHS, SIMULATED, TIERS


def summary(results: Results) -> list[str | pd.DataFrame]:
    tiers, pairs, simulated = (totals(results, part) for part in (TIERS, PAIRS, SIMULATED))
    sachs = results.select(part=SACHS).set_index("method")
    table = {
        "Arrows against an expert's tiers": tiers.apply(
            lambda row: f"{row.backwards:.0f} of {row.directed:.0f}", axis=1
        ),
        "Tübingen pairs directed": (pairs.directed / pairs.tables).map("{:.0%}".format),
        "Of those, rightly": (1 - pairs.share).map("{:.0%}".format),
        "SHD on Sachs, with interventions": sachs.shd.map("{:.0f}".format),
    }
    return [
        """These are five real tables whose columns an expert has put in tiers, which served our
        development, the Tübingen pairs of a cause and its effect, and Sachs's experiments.
        *No assumptions* is our search with `assumptions=[]`.""",
        pd.DataFrame(table, index=sachs.index).rename_axis("Method"),
        f"""Our figure on the Tübingen pairs is optimistic, since its rule was first tried on them:
        on simulated pairs, {1 - simulated.share[OURS]:.0%} of our arrows are right. On Sachs our
        graph has only {sachs.edges[OURS]:.0f} edges.""",
    ]
