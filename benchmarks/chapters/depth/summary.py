"""The chapter's section of docs/results.md."""

import pandas as pd

from ...harness.results import Results
from . import SETTLED
from .recipes import Settings


def summary(results: Results) -> list[str | pd.DataFrame]:
    settings = Settings.of(results)
    steps = results.select(part="settling").groupby("method", sort=False).steps.mean()
    trained = results.trials[results.trials.part.isin(settings.SIZED)]
    groups = trained.fillna({"options": ""}).groupby(["part", "method", "options"], sort=False)
    errors = groups.error.agg(["mean", "size"]).set_axis(["Test error, %", "Seeds"], axis=1)
    epochs = [
        f"{settings.planned(part=part)[0].options['epochs']:g} for *{part}*"
        for part in trained.part.unique()
    ]
    return [
        f"""A chain of {settings.layers} layers takes this mean number of steps to come within
        {SETTLED:.1%} of its least energy.""",
        steps.map("{:.0f}".format).rename("Steps").rename_axis("Descent").to_frame(),
        f"""The next table has mean errors on MNIST's test images. *Deep* trains that chain,
        *precisions* a small network with and without learned precisions, and *bfloat16* two large
        networks in both types of product. The epochs are {", ".join(epochs)}.""",
        errors.rename_axis(["Experiment", "Method or network", "Options"]),
    ]
