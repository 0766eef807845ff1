"""The claims about counterfactual images."""

import pandas as pd

from ...harness.results import Results
from ...harness.verdicts import Cell, Claim, Judgement, interval
from .. import PAPER
from .experiment import BLIND


def _trials(results: Results, method: str = PAPER, sampling: str = "nearest") -> pd.DataFrame:
    return results.select(part="main", method=method, setting=sampling).set_index("seed")


def mse(results: Results) -> Judgement:
    """Under the original protocol the MSE is at most 0.001: the published mean plus its deviation,
    and CFQP's score. The paper names no sampling, so the one that suits it better counts.
    """
    errors = {
        name: _trials(results, sampling=name).mse_original for name in ("nearest", "bilinear")
    }
    sampling = min(errors, key=lambda name: errors[name].fillna(1).mean())
    cell = Cell(sampling, "counterfactual MSE", interval(errors[sampling]), 0.001)
    return Judgement([cell], ", ".join(f"{e.mean():.4f} ({name})" for name, e in errors.items()))


def robust(results: Results) -> Judgement:
    """On unseen digits, no d_h has over 1.25 times the error of the listed one. At 40°, and with
    colour and angle set together, the error is at most a quarter of a colour-blind model's.
    """
    trials, blind = _trials(results), _trials(results, BLIND)
    sweep = results.select(part="sweep", method=PAPER).set_index("seed")
    cells = [
        Cell(f"d_h = {size:g}", "MSE / listed", interval(own.mse_unseen / trials.mse_unseen), 1.25)
        for size, own in sweep[~sweep.hidden.isin(trials.hidden)].groupby("hidden")
    ]
    for name, measure in {"40°": "mse_40", "colour and angle": "mse_both"}.items():
        cells.append(Cell(name, "MSE / blind", interval(trials[measure] / blind[measure]), 0.25))
    sizes = sweep.groupby("hidden").mse_unseen.mean()
    return Judgement(
        cells,
        f"MSE {sizes.min():.4f} to {sizes.max():.4f} over d_h; {trials.mse_40.mean():.4f} at 40°; "
        f"{trials.mse_both.mean():.4f} for both",
    )


CLAIMS = (
    Claim(
        "pc-coloured",
        "Fig. 4c",
        "Counterfactuals on coloured MNIST are as good as CFQP's",
        "MSE 0.0008",
        mse,
        PAPER,
    ),
    Claim(
        "pc-coloured-robust",
        "Figs. 4c, 21",
        "They hold for any d_h, at an unseen 40°, and with colour and angle set together",
        "figures only",
        robust,
        PAPER,
    ),
)
