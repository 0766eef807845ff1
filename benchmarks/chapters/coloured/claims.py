"""The claims about counterfactual images."""

import pandas as pd

from ...harness import margins
from ...harness.results import Results
from ...harness.sources import Field, Setting, compare, over_grid
from ...harness.verdicts import Claim, Judgement, interval, part, with_only
from .. import PAPER
from .recipes import BLIND, Settings

# Salvatori et al. (2024), Figure 4c and §3.2.
REPORTED, DEVIATION, CFQP = 0.0008, 0.0002, 0.001
# 336,000 steps of iPC, at the pace that the chapter on speed measures in bfloat16.
HOURS_A_RUN = 6
APP_F = "App. F"
PAINTER = {
    "edge.kind": Field("the edge", "encoder-decoder", APP_F),
    "edge.width": Field("width", 1024, APP_F, size=True),
    "epochs": Field("epochs", 128, APP_F, size=True),
    "batch": Field("batch size", 256, APP_F),
    "incremental": Field("learning", True, APP_F, words={True: "iPC", False: "plain PC"}),
    "steps": Field("steps of relaxation, T", 16, APP_F),
    "rate": Field("size of a step, γ", 0.005, APP_F),
    "learning_rate": Field("learning rate, α", 5e-5, APP_F),
    "start": Field("start of the hidden node", 0, APP_F, default=0),
    "outcome": Field(
        "values of an outcome",
        (784, 3 * 784),
        f"{APP_F} says 784, which cannot hold the colours of its pictures",
        default=3 * 784,
    ),
    "scored": Field("scored digits", "test", "§3.2", default="test"),
    "train": Field("training digits", note="The data set's split", code=42000, default=42000),
    "count": Field("number of scored digits", note="As in the data set's code", code=1000),
    "sampling": Field(
        "turning", note="The data set's code takes the nearest pixel", code="nearest"
    ),
    "hidden": Field("size of the hidden node, d_h"),
    "edge.side_by_side": Field(
        "the three codes", default=False, words={True: "side by side", False: "added"}
    ),
    "degrees": Field("degrees in a unit of the angle's node", default=35),
    "weight_decay": Field("weight decay", default=0.01),
    "products": Field("type of the products", default="float32"),
    "prefer_gpu": Field("on a GPU, if there is one"),
}


def _recipe(results: Results, *parts: str) -> list[Setting]:
    settings = Settings.of(results)
    data = {"sampling": settings.judged_sampling, "count": settings.scored, "train": settings.rows}
    return over_grid(
        compare(trial.options | data, PAINTER)
        for trial in settings.planned(method=PAPER, setting=settings.judged_sampling)
        if trial.part in parts
    )


def paintings(results: Results) -> pd.DataFrame:
    trials = results.select(part="main", method=PAPER, setting=Settings.of(results).judged_sampling)
    return with_only(trials, "mse_unseen")


def mse(results: Results) -> Judgement:
    """On unseen digits, the squared error is as low as the paper's. It is under CFQP's by at least
    half as much as the paper's is: App. F calls the two comparable, but §3.2 claims that lead.
    """
    where = results.trials.setting.iloc[0]
    ours = margins.errors_of_seeds(results.trials.mse_unseen, DEVIATION)
    lead = -margins.errors_of_seeds(results.trials.mse_unseen - CFQP, DEVIATION)
    cells = part("as low an error", margins.figure(where, "MSE", ours, REPORTED, DEVIATION))
    cells += part("ahead of CFQP", margins.gain(where, "CFQP's MSE − ours", lead, CFQP - REPORTED))
    return Judgement(cells, f"a squared error of {ours.mean:.4f}")


def variations(results: Results) -> pd.DataFrame:
    trials = results.select(setting=Settings.of(results).judged_sampling)
    main = trials[trials.part.eq("main") & trials.method.isin([PAPER, BLIND])]
    others = trials[trials.part.eq("sweep") & trials.method.eq(PAPER)]
    trials = pd.concat([main, others[~others.hidden.isin(main.hidden)]])
    return with_only(trials, "hidden", "mse_unseen", "mse_40", "mse_both")


def robust(results: Results) -> Judgement:
    """On unseen digits, the mean MSE over the other values of d_h is that of the listed one. At
    40°, and with colour and angle set together, the error is at most a quarter of that of a model
    which is blind to colour.
    """
    ours, blind = (results.select(part="main", method=m).set_index("seed") for m in (PAPER, BLIND))
    others = results.select(part="sweep").groupby("seed").mse_unseen.mean(skipna=False)
    change = interval(others - ours.mse_unseen)
    cells = part(
        "any hidden size will do",
        margins.no_difference("other d_h", "change in MSE", change, CFQP - REPORTED, 0),
    )
    for text, where, measure in (
        ("an unseen angle works", "40°", "mse_40"),
        ("a new colour and angle work together", "colour and angle", "mse_both"),
    ):
        share = interval(ours[measure] / blind[measure])
        cells += part(text, margins.pictured(where, "MSE / blind", share, at_most=0.25))
    share = ours.mse_40.mean(skipna=False) / blind.mse_40.mean()
    return Judgement(cells, f"at 40°, {share:.0%} of a colour-blind model's error")


CLAIMS = (
    Claim(
        "pc-coloured",
        "§3.2, Fig. 4c",
        "A PC graph redraws a coloured digit at another angle better than the best earlier method",
        f"a squared error of {REPORTED}, against {CFQP}",
        mse,
        PAPER,
        paintings,
        lambda results: _recipe(results, "main"),
        lambda results: HOURS_A_RUN * len(paintings(results)),
    ),
    Claim(
        "pc-coloured-robust",
        "Figs. 4c, 21",
        "The redrawing works for any hidden size, at an unseen angle, and with a new colour too",
        "pictures, with no numbers",
        robust,
        PAPER,
        variations,
        lambda results: _recipe(results, "main", "sweep"),
        lambda results: HOURS_A_RUN * variations(results).method.eq(PAPER).sum(),
    ),
)
