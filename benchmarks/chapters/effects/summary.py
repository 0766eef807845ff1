"""The chapter's section of docs/results.md."""

import pandas as pd

from ...harness.results import Results
from .recipes import COVERAGE, IHDP, LALONDE, TUNNEL


def summary(results: Results) -> list[str | pd.DataFrame]:
    lalonde, ihdp = results.select(part=LALONDE), results.select(part=IHDP).groupby("method")
    dollars = lalonde.groupby(["method", "setting"], sort=False).estimate.first()
    table = dollars.map("{:,.0f}".format).unstack(sort=False).add_prefix("LaLonde, ")
    table["IHDP error"] = ihdp.effect_error.mean().map("{:.3f}".format)
    table["IHDP PEHE"] = ihdp.pehe.mean()
    table["Light tunnel"] = results.select(part=TUNNEL).groupby("method").effect_error.mean()
    covered = results.select(part=COVERAGE).groupby("setting", sort=False).covered
    shares = (f"{own.mean():.1%} of {len(own)} {link} studies" for link, own in covered)
    return [
        f"""LaLonde's experiment found ${lalonde.truth.mean():,.0f}. Its columns give each method's
        estimate in dollars, with the experiment's own controls and with those of two surveys. On
        IHDP the error is that of the average effect, as a mean over {ihdp.size().max()} files. On
        the light tunnel it is that of six real interventions far outside the data, in standard
        deviations.""",
        table.rename_axis("Method"),
        f"""Our figures are not blind: the method was
        [changed](../book/verdicts.md#every-look-at-test-data) after runs on all three. In
        simulations, our 95% intervals hold the truth in
        {" and in ".join(shares)}.""",
    ]
