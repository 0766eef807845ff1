"""The metric check: a run's figures against the recorded ones."""

from collections.abc import Mapping
from typing import NamedTuple

import pandas as pd

from .results import Results


class Tolerance(NamedTuple):
    """A figure may move by `absolute` + `relative` × its recorded size."""

    absolute: float
    relative: float = 0.0
    higher_is_better: bool = False


# Another processor rounds differently, and a search near a tie then finds another edge or two.
_EDGES, _SHARE, _QUERY = Tolerance(1.5, 0.1), Tolerance(0.06), Tolerance(0.1, 0.1)
_ERROR = Tolerance(0.5, 0.1)  # In points of percent.
TOLERANCES = {
    "trials": Tolerance(0, higher_is_better=True),
    "f1": _SHARE._replace(higher_is_better=True),
    "aid": _SHARE,
    **dict.fromkeys(["error", "error_before_pruning"], _ERROR),
    **dict.fromkeys(["error_interventional", "error_conditional"], _ERROR),
    "mse_unseen": Tolerance(1e-4, 0.2),
    **dict.fromkeys(["recall", "precision"], Tolerance(0.08, higher_is_better=True)),
    "auc": Tolerance(0.03, higher_is_better=True),
    "mse": Tolerance(0.05, 0.3),
    "effect_error": Tolerance(0.05, 0.2),
    "pehe": Tolerance(0.1, 0.2),
    "covered": Tolerance(0.15, higher_is_better=True),
    "leak": Tolerance(0),
    "update_difference": Tolerance(0.005),
    **dict.fromkeys(["shd", "class_shd", "standardised_shd"], _EDGES),
    **dict.fromkeys(["obs_mmd", "do_mmd", "do_meane", "do_stde", "cf_mse", "noise_mae"], _QUERY),
}
# The last bits of the data decide these: FastICA does not converge on Gaussian noise, and training
# on unscaled columns is chaotic. FLOP takes no seed.
UNSTEADY = {"ICA-LiNGAM": 3, "FLOP": 3, "as published": 4, "ladder": 8}
FAILING = ("worse", "missing")


def figures(results: Results) -> dict[str, float]:
    """Return the headline metrics, and each method's mean scores and count of good trials."""
    found = dict(results.metrics)
    for (part, method), trials in results.trials.groupby(["part", "method"], sort=False):
        means = trials[trials.columns.intersection(list(TOLERANCES))].mean().dropna().to_dict()
        for measure, value in {"trials": trials.status.eq("ok").sum(), **means}.items():
            found[f"{part} / {method} / {measure}"] = round(float(value), 6)
    return found


def compare(recorded: Mapping[str, float], fresh: Mapping[str, float]) -> pd.DataFrame:
    """Return one row for each figure; its `status` is same, better, worse, missing or new."""
    rows = []
    for name in {**recorded, **fresh}:
        old, new, allowed = recorded.get(name), fresh.get(name), None
        if old is None or new is None:
            status = "new" if old is None else "missing"
        else:
            tolerance = TOLERANCES[name.rpartition(" / ")[2]]
            allowed = tolerance.absolute + tolerance.relative * abs(old)
            allowed *= max(UNSTEADY.get(label, 1) for label in name.split(" / "))
            gain = new - old if tolerance.higher_is_better else old - new
            status = "same" if abs(gain) <= allowed else "better" if gain > 0 else "worse"
        rows.append((name, old, new, allowed, status))
    return pd.DataFrame(rows, columns=["figure", "recorded", "fresh", "tolerance", "status"])
