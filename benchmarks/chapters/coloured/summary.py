"""The chapter's section of docs/results.md."""

import pandas as pd

from ...harness.results import Results
from .. import PAPER
from .recipes import Settings


def summary(results: Results) -> list[str | pd.DataFrame]:
    main = results.select(part="main").rename(columns={"method": "Model"})
    options = Settings.of(results).planned(part="main", method=PAPER)[0].options
    table = main.groupby(["Model", "setting"], sort=False).mse_unseen.mean().unstack(sort=False)
    return [
        f"""The mean squared error of counterfactual images of unseen digits, for two ways to turn
        them. The paper reports 0.0008. Its network is {options["edge"]["width"]} wide here, where
        the paper's is 1,024, and trains for {options["epochs"]:g} of its 128 epochs. Our model
        assumes that the angle moves pixels, and that the hidden cause scales the channels.""",
        table.map("{:.5f}".format),
    ]
