"""The findings of the recorded `full` run, as the front page and the README state them."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from .verdicts import INCONCLUSIVE, NOT_REPRODUCED, REPRODUCED
from ..chapters.speed.experiment import PCX, medians
from .results import Results
from .workspace import FAIR, OURS, PAPER

DEFAULT = f"{OURS} default"


def tally(claims: pd.DataFrame) -> str:
    counts = claims.verdict.value_counts()
    usual = [REPRODUCED, NOT_REPRODUCED, INCONCLUSIVE]
    counts = counts.reindex([*usual, *counts.index.difference(usual)], fill_value=0)
    return f"Of {len(claims)} claims: {', '.join(f'{n} {name}' for name, n in counts.items())}."


def beside_dowhy(queries: Results) -> pd.DataFrame:
    """Return each method's counterfactual MAE (geometric mean) and fit time over the 14 SCMs."""
    trials = queries.trials[queries.trials.setting.isin(queries.run["settings"]["data"]["graphs"])]
    scms = trials.groupby(["method", "part", "setting"], sort=False)
    errors = scms.cf_mae.mean(skipna=False).clip(lower=1e-12) / 100
    seconds = scms.fit_seconds.mean() / scms.size()  # A trial's time is that of all its seeds.
    return pd.DataFrame(
        {
            "error": np.exp(np.log(errors).groupby("method", sort=False).mean(skipna=False)),
            "seconds": seconds.groupby("method").mean(),
        }
    )


def headlines(record: Mapping[str, Results]) -> dict[str, dict[str, str]]:
    """Return, under each heading, the chapter and the sentence of each finding."""

    def means(experiment: str, measure: str, by: str = "method", **labels: object) -> pd.Series:
        return record[experiment].select(**labels).groupby(by)[measure].mean()

    queries = record["queries"].select(method=PAPER)
    queries = queries[queries.setting.isin(record["queries"].run["settings"]["data"]["graphs"])]
    wrong = queries.groupby("part").cf_mse.mean()
    raw, scaled = (means("discovery", "shd", part=part) for part in ("raw", "standardised"))
    board = means("leaderboard", "shd", "setting", part="main", method=OURS)
    sachs = means("leaderboard", "shd", part="main", setting="Sachs, pooled")
    images = means("architecture", "error", "setting", part="main", method=OURS)
    adult = record["injection_real"].select(part=FAIR, setting="adult")
    auc = adult[adult.rows == adult.rows.max()].groupby("method").auc.mean()
    tunnel = means("effects", "effect_error", part="light tunnel")
    fits = beside_dowhy(record["queries"])
    speed = medians(record["speed"].trials).reset_index()
    pcx = speed[speed.method.str.startswith(PCX)].groupby("setting").times_ours.min()
    return {
        "What held": {
            "queries": f"Predictive coding answers counterfactuals to {wrong['linear']:.1f}% of a "
            f"deviation on linear models and {wrong['non-linear']:.1f}% on non-linear ones, if it "
            "relaxes to the end.",
            "injection_synthetic": "An injected network obeys its graph exactly.",
        },
        "What did not": {
            "discovery": f"The paper's discovery gets {raw[PAPER]:.1f} edges wrong where NOTEARS "
            f"gets {raw['NOTEARS']:.1f}, and {scaled[PAPER]:.1f} once columns are standardised.",
            "injection_survival": "Under a fair protocol, injecting a network's own graph lowers "
            f"Adult's AUC from {auc['CASTLE']:.2f} to {auc['Injected']:.2f}.",
        },
        "Where we do better": {
            "leaderboard": f"On the paper's graphs our discovery gets {board['raw']:.2f} edges "
            f"wrong, and {board['standardised']:.2f} standardised.",
            "queries": f"Our counterfactuals are off by {fits.error[DEFAULT]:.3f} deviations, "
            f"DoWhy's by {fits.error['DoWhy']:.3f}, and ours fit "
            f"{fits.seconds['DoWhy'] / fits.seconds[DEFAULT]:.0f} times as fast.",
            "architecture": "From a fully connected start our recipe reaches "
            f"{images['mnist']:.1f}% error on MNIST and {images['fashion-mnist']:.1f}% on "
            "Fashion-MNIST.",
        },
        "Where we do not": {
            "leaderboard": f"On the pooled Sachs data our discovery gets {sachs[OURS]:.0f} edges "
            f"wrong, and the empty graph {sachs['Empty graph']:.0f}.",
            "effects": f"Far outside the light tunnel's data we are off by {tunnel[OURS]:.2f} "
            f"deviations, and plain regression by {tunnel['One regression']:.2f}.",
            "speed": f"Our engine has only {pcx.min():.1f} to {pcx.max():.1f} times pcx's speed.",
        },
    }
